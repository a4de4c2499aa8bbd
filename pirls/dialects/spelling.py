"""Types and attributes as text: Paddle's print, or the exact style that adds what that print loses."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

from pirls.base.caches import content_cache
from pirls.dialects.builtin import spell_bool, spell_float, spell_string
from pirls.dialects.descriptors import Shape
from pirls.dialects.pd_dist import REDUCTIONS, default_dim_names
from pirls.dialects.pd_op import DTYPES, LAYOUTS, place_named, spell_ints, spell_place
from pirls.dialects.registry import ATTRIBUTE_KINDS, TYPE_KINDS
from pirls.ir.attributes import Attribute, to_f32
from pirls.ir.types import (
    DenseTensor,
    DistTensor,
    OpaqueType,
    ShapedType,
    SparseCsrTensor,
    TensorArray,
    Type,
    Vector,
    spell_types_with,
)

_PLAIN_PLACE = re.compile(r"Place\((\w*)(?::(-?[0-9]+))?\)", re.ASCII)


def exact_string(text: str) -> str:
    """A string literal that stays on one line and reads back as this text."""
    if text.isprintable() and "\\" not in text and '"' not in text:
        return f'"{text}"'
    escaped = (json.dumps(c)[1:-1] if c in '"\\' or not c.isprintable() else c for c in text)
    return f'e"{"".join(escaped)}"'


def exact_float(number: float, single: bool = False) -> str:
    """Paddle's print where that is exact, else the fewest digits that read back the same."""
    if not math.isfinite(number):
        return spell_float(number)
    texts = (f"{number:.{digits}g}" for digits in range(6, 18))
    return next(text for text in texts if (to_f32(float(text)) if single else float(text)) == number)


def extras(entries: Iterable[tuple[str, str]]) -> str:
    """The `@{…}` that adds these entries to a print. Empty if there are none."""
    listed = ",".join(f"{name}:{text}" for name, text in entries)
    return f"@{{{listed}}}" if listed else ""


def _field(shape: Shape, value: Any) -> str:
    match shape:
        case "ints":
            return spell_ints(value)
        case "int_lists":
            return f"[{','.join(map(spell_ints, value))}]"
        case "str":
            return value if value in LAYOUTS else exact_string(value)
        case "strs":
            return f"[{','.join(map(exact_string, value))}]"
        case "type" | "dense_tensor":
            return spell_type(value, exact=True)
    return str(value)


def _differences(fields: Any, actual: tuple[Any, ...], assumed: tuple[Any, ...]) -> str:
    """The `@{…}` with the fields that are not what the print alone would give."""
    return extras(
        (name, _field(shape, value))
        for (name, shape), value, default in zip(fields, actual, assumed, strict=True)
        if value != default
    )


def _shape(type: ShapedType, exact: bool) -> str:
    return "".join(f"{dim}x" for dim in type.dims) + spell_type(type.dtype, exact)


@content_cache(8192)
def spell_type(type: Type, exact: bool = False) -> str:
    if isinstance(type, OpaqueType):
        return type.text or "unknown" + extras([("json", exact_string(type.json))])
    kind = TYPE_KINDS[type.kind]
    assumed: Type
    if isinstance(type, Vector):
        return f"vec[{','.join(spell_type(element, exact) for element in type.elements)}]"
    if isinstance(type, SparseCsrTensor):
        text, assumed = kind.keyword, SparseCsrTensor()
    elif isinstance(type, TensorArray):
        text, assumed = f"{kind.keyword}<{spell_type(type.dtype, exact)}>", TensorArray(type.dtype)
    elif isinstance(type, DistTensor):
        text = f"{kind.keyword}<{_shape(type.tensor, exact)}, {spell_attribute(type.dist, exact)}>"
        assumed = DistTensor(DenseTensor(type.tensor.dtype, type.tensor.dims), type.dist)
    elif isinstance(type, ShapedType) and kind.build:
        text, assumed = f"{kind.keyword}<{_shape(type, exact)}>", kind.build(type.dtype, type.dims)
    else:
        return kind.keyword
    return text + _differences(kind.payload, type._values(), assumed._values()) if exact else text


spell_types_with(spell_type)


def _dim_names(mesh: Attribute, exact: bool) -> str:
    shape, _, names = mesh.value
    return (
        extras([("dim_names", _field("strs", names))]) if exact and names != default_dim_names(shape) else ""
    )


def _tensor_dist(attribute: Attribute, exact: bool) -> str:
    mesh, dims_mapping, partial = attribute.value
    placements = ["Replicate()"] * len(mesh.value[0])
    shards = [(mesh_axis, f"Shard(dim={axis})") for axis, mesh_axis in enumerate(dims_mapping)]
    partials = [(mesh_axis, f"Partial(reduce_type={REDUCTIONS[how]})") for mesh_axis, how in partial]
    for mesh_axis, placement in partials + shards:
        if 0 <= mesh_axis < len(placements):
            placements[mesh_axis] = placement
    pieces = (
        f"{spell_attribute(mesh, exact)},dims_mappings:{spell_ints(dims_mapping)}",
        ",".join(f"partial({mesh_axis},{REDUCTIONS[how]})" for mesh_axis, how in partial),
        f"placements:[{', '.join(placements)}]",
    )
    return ", ".join(filter(None, pieces))


def _op_dist(attribute: Attribute, exact: bool) -> str:
    mesh, operands, results, chunk = attribute.value
    shape, ids, _ = mesh.value
    pieces = [f"mesh:{{shape:{spell_ints(shape)},process_ids:{spell_ints(ids)}}}{_dim_names(mesh, exact)}"]
    for role, entries in (("operand", operands), ("result", results)):
        pieces += [f"{role}({i}):{{{spell_attribute(entry, exact)}}}" for i, entry in enumerate(entries)]
    return f"{{{','.join(pieces)},chunk_id:{chunk}}}"


def _exact_number(number: complex, single: bool) -> str:
    if isinstance(number, bool):
        return spell_bool(number)
    if isinstance(number, int):
        return str(number)
    if isinstance(number, float):
        return exact_float(number, single)
    return f"real:{exact_float(number.real, single)} imag:{exact_float(number.imag, single)}"


def _exact_place(place: tuple[int, int, str]) -> str:
    match = _PLAIN_PLACE.fullmatch(spell_place(place))
    text, assumed = (
        (match[0], place_named(match[1] or "undefined", int(match[2] or 0)))
        if match
        else ("Place(cpu)", (1, 0, ""))
    )
    return text + _differences(ATTRIBUTE_KINDS["place"].payload, place, assumed)


def _exact_leaf(attribute: Attribute, expected: str) -> str | None:
    """The exact spelling of a leaf, where it may differ from Paddle's."""
    kind, value = attribute.kind, attribute.value
    tag = f"({ATTRIBUTE_KINDS[kind].tag})"
    unless_expected = "" if kind == expected else tag
    match kind:
        case "i32" | "i64" | "index" | "f32" | "f64" | "c64" | "c128":
            return unless_expected + _exact_number(value, kind in ("f32", "c64"))
        case "intarray":
            return unless_expected + spell_ints(value)
        case "tensorname":
            return unless_expected + exact_string(value)
        case "str":
            return (tag if expected == "tensorname" else "") + exact_string(value)
        case "scalar":
            number = _exact_number(value[1], value[0] in ("float32", "complex64"))
            if value[0].endswith("float16") and isinstance(value[1], float):  # JSON may hold an integer here
                number = repr(value[1])
            return tag + number + extras([("dtype", value[0])])
        case "place":
            return _exact_place(value)
        case "dtype" | "layout" if value not in (DTYPES if kind == "dtype" else LAYOUTS):
            return tag + exact_string(value)
    return None


@content_cache(16384)
def spell_attribute(attribute: Attribute, exact: bool = False, expected: str = "") -> str:
    """An attribute as text. The exact style leaves out the tag of `expected`, the signature's kind."""
    value = attribute.value
    match attribute.kind:
        case "array":
            inner = expected.removesuffix("[]") if expected.endswith("[]") else ""
            tag = "(Array)" if exact and expected == "intarray" and not value else ""
            return f"{tag}[{','.join(spell_attribute(element, exact, inner) for element in value)}]"
        case "type":
            return ("(Type)" if exact and isinstance(value, OpaqueType) else "") + spell_type(value, exact)
        case "process_mesh":
            text = f"mesh_shape:{spell_ints(value[0])},process_ids:{spell_ints(value[1])}"
            return text + _dim_names(attribute, exact)
        case "tensor_dist":
            return _tensor_dist(attribute, exact)
        case "op_dist":
            return _op_dist(attribute, exact)
        case "opaque":
            return str(value[0] or "unknown" + extras([("json", exact_string(value[1]))]))
    spell = ATTRIBUTE_KINDS[attribute.kind].spell
    assert spell
    return (exact and _exact_leaf(attribute, expected)) or spell(value)


def spell_entries(entries: Iterable[tuple[str, Attribute]]) -> str:
    return ", ".join(f"{name}:{spell_attribute(value)}" for name, value in entries)


def spell_name(name: str, exact: bool) -> str:
    """An attribute's name, which JSON does not limit to an identifier."""
    return name if not exact or re.fullmatch(r"[A-Za-z_][\w.@]*", name, re.ASCII) else exact_string(name)


def spell_op_name(name: str, exact: bool) -> str:
    return exact_string(name) if exact else spell_string(name)
