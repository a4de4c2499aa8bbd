"""The types that an op gives when it runs, which are often more exact than those that Paddle declares."""

from collections.abc import Sequence

from pirls.analysis.constants import Constant, Number
from pirls.analysis.facts import Facts
from pirls.analysis.shapes.functions.creation import arange
from pirls.analysis.shapes.inference import infer
from pirls.analysis.shapes.tensors import UNKNOWN
from pirls.base.caches import content_cache
from pirls.dialects.op_table import OpTable
from pirls.dialects.registry import ELEMENT_TYPES
from pirls.ir.attributes import Attribute, from_plain
from pirls.ir.types import NULL_TYPE, DenseTensor, Dims, Type, Vector

Types = Sequence[Type | None]
UNTOLD = (-2,)  # the dims of a result until a shape function tells them
_EXACT_PARTS = 1024  # every precision computes alike with fractions such as 1/2 and 3/8


def results_of(facts: Facts, table: OpTable) -> Types:
    """The results' types. What cannot be told is None, or as in `facts.results`. Raises `Conflict`."""
    match facts.name, facts.operands:
        case "builtin.combine", operands if all(operands):
            return [Vector(tuple(filter(None, operands)))]
        case "builtin.split", (Vector(elements=elements),) if len(elements) == len(facts.results):
            return elements
        case "builtin.slice", (Vector(elements=elements),):
            index = getattr(facts.attributes.get("index"), "value", -1)
            return [type for at, type in enumerate(elements) if at == index]
    signature = table.signature(facts.name)
    if not signature or not signature.described or len(signature.operands) != len(facts.operands):
        return [None] * len(facts.results)
    found = list(infer(_as_run(facts), signature))
    match facts.name, facts.operands, facts.results:
        case "pd_op.arange", (_, _, _), (DenseTensor() as blank,):
            dtype = getattr(facts.attributes.get("dtype"), "value", "")
            dims = _arange_dims([*map(_number, facts.constants)], dtype)
            found[0] = blank._replace(dtype=ELEMENT_TYPES.get(dtype, blank.dtype), dims=dims)
        case "pd_op.multiclass_nms3", (_, DenseTensor(dims=(batch, _, _)), _), (_, _, _):
            if isinstance(counts := found[2], DenseTensor):
                found[2] = counts._replace(dims=(batch,))
    if found and isinstance(found[0], DenseTensor) and (dims := _dims_read_when_run(facts)):
        found[0] = found[0]._replace(dims=dims)
    return found


@content_cache(4096)
def with_dims(type: Type | None, dims: tuple[int, ...] | None) -> Type | None:
    """The type with these dims in each tensor. None makes them unknown, and keeps the rank."""
    if isinstance(type, Vector):
        return Vector(tuple(with_dims(each, dims) or each for each in type.elements))
    if isinstance(type, DenseTensor):
        return type._replace(dims=dims or (UNKNOWN,) * len(type.dims))
    return type


def _arange_dims(bounds: list[Number | None], dtype: str) -> Dims:
    if dtype in ("float32", "float64") and any(n % 1 for n in bounds if n):
        bounds = [n and n * _EXACT_PARTS for n in bounds]
    start, end, step = bounds
    return tuple(arange(start, end, step, "int64").dims or ())


def _dims_read_when_run(facts: Facts) -> Dims:
    """The first result's dims, for a kernel that takes them from an operand. Empty for any other."""
    match facts.name, facts.operands:
        case "pd_op.linspace" | "pd_op.logspace", (_, _, _, *_):
            count = _number(facts.constants[2])
            return (count,) if type(count) is int and count > 0 else ()
        case "pd_op.affine_grid", (DenseTensor(dims=(batch, rows, _)), _):
            size = facts.constants[1]
            unknown = (None,) * rows if rows in (2, 3) else ()
            sides = size[2:] if isinstance(size, tuple) and len(size) in (4, 5) else unknown
            return (batch, *(int(side or UNKNOWN) for side in sides), len(sides)) if sides else ()
        case "pd_op.expand_as", (_, DenseTensor(dims=dims)):
            target = facts.attributes.get("target_shape")
            sizes = target.plain() if target else None
            return dims if isinstance(sizes, tuple) and UNKNOWN in sizes else ()
    return ()


def _number(constant: Constant | None) -> Number | None:
    if isinstance(constant, tuple):
        return constant[0] if len(constant) == 1 else None
    return constant


def _as_run(facts: Facts) -> Facts:
    """Shape functions give up where Paddle's do, on operands that Paddle reads only when it runs."""
    if facts.name == "pd_op.slice":
        return _with_bounds_read(facts)
    if not facts.name.endswith("_interp") or len(facts.operands) != 4:
        return facts
    x, out_size, size_tensors, _ = facts.operands
    if out_size is size_tensors is NULL_TYPE:
        return _with_constant_scale(facts)
    sizes = facts.constants[1 if size_tensors is NULL_TYPE else 2]
    if not isinstance(x, DenseTensor) or not isinstance(sizes, tuple) or len(sizes) != len(x.dims) - 2:
        return facts
    named = zip(("out_w", "out_h", "out_d"), reversed(sizes), strict=False)
    sides = {name: Attribute("i32", UNKNOWN if size is None else int(size)) for name, size in named}
    listed = Vector((out_size,)) if size_tensors is NULL_TYPE and out_size else size_tensors
    return _with_attributes(facts, sides)._replace(
        operands=(x, NULL_TYPE, listed, NULL_TYPE), constants=(None,) * 4
    )


def _with_bounds_read(facts: Facts) -> Facts:
    """A `slice` without the flags that hide its bounds, except on -1 to 0, which is empty without."""
    starts, ends = (each if isinstance(each, tuple) else (each,) for each in facts.constants[1:])
    flags = facts.attributes["infer_flags"].plain() if "infer_flags" in facts.attribute_names else ()
    bounds = zip(starts, ends, flags if isinstance(flags, tuple) else (), strict=False)
    kept = [-1 if each == (-1, 0, -1) else 1 for each in bounds]
    return _with_attributes(facts, {"infer_flags": from_plain("i64[]", kept)})


def _with_constant_scale(facts: Facts) -> Facts:
    """An interpolation whose `scale_tensor` has become its `scale`."""
    x, given = facts.operands[0], facts.constants[3]
    if not isinstance(x, DenseTensor) or given is None:
        return facts
    factors = given if isinstance(given, tuple) else (given,)
    factors *= len(x.dims) - 2 if len(factors) == 1 else 1
    exact = [float(n) for n in factors if n and 0 < n <= _EXACT_PARTS and n * _EXACT_PARTS % 1 == 0]
    if not len(exact) == len(factors) == len(x.dims) - 2:
        return facts
    return _with_attributes(facts, {"scale": from_plain("f32[]", exact)})._replace(
        operands=(x, *[NULL_TYPE] * 3), constants=(None,) * 4
    )


def _with_attributes(facts: Facts, changed: dict[str, Attribute]) -> Facts:
    return facts._replace(attribute_values=tuple(changed.get(n, v) for n, v in facts.attributes.items()))
