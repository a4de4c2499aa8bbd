"""Makes ops from Python's values: constants for numbers, kinds for attributes, and types for results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from pirls.analysis.contents import LARGEST_EXACT
from pirls.analysis.facts import facts_of
from pirls.analysis.propagation import result_types
from pirls.base.findings import Error
from pirls.base.suggestions import suggest
from pirls.base.wording import shortened
from pirls.dialects.defaults import default_of
from pirls.dialects.op_table import PARAMETER_FLAGS, PARAMETER_RESULT_FLAGS, OpTable
from pirls.dialects.plain_values import Unfit, attribute_from, is_list, without_numpy
from pirls.dialects.registry import DTYPE_NAMES, ELEMENT_TYPES
from pirls.dialects.roles import FETCH, PARAMETER
from pirls.dialects.signatures import Port, Signature
from pirls.dialects.undescribed import port_counts
from pirls.ir.attributes import Attribute, fits
from pirls.ir.operations import Attributes, Operation, Value, best_type
from pirls.ir.types import DenseTensor, ShapedType, Type, Vector
from pirls.lint.rules.attributes import UNKNOWN_ATTRIBUTE, check_attributes
from pirls.lint.rules.signatures import check_signature

Peers = Sequence[tuple[Port, object]]  # all the operands of an op
# Operands that count or point, and so do not share the dtype of the data.
_INDEX_WORDS = ("index", "indices", "label", "length", "repeats", "shape", "size")
_MADE_ELSEWHERE = {
    "builtin.parameter": "use `add_parameter`",
    "cf.yield": "each region has its own, which `set_operand` changes",
    **dict.fromkeys(("pd_op.if", "pd_op.while", "pd_op.pylayer"), "it needs regions"),
}
# Ops whose tensors must have one shape, so a constant among them is expanded to it.
_WITHOUT_BROADCAST = ("pd_op.where", "pd_op.isclose", "pd_op.allclose")
# The Python API's defaults for constant operands, which the catalog lacks.
_OPERAND_DEFAULTS: dict[tuple[str, str], object] = {
    ("pd_op.scale", "scale"): 1.0,
    ("pd_op.concat", "axis"): 0,
    ("pd_op.gather", "axis"): 0,
    ("pd_op.pad", "pad_value"): 0.0,
    **{(f"pd_op.{name}", "axis"): [] for name in ("max", "mean", "min", "squeeze", "sum")},
}


def typed_attribute(op_name: str, name: object, value: object, table: OpTable) -> Attribute:
    kinds = table.attribute_kinds(op_name)
    signature = table.signature(op_name)
    if not isinstance(name, str):
        raise Error(f"an attribute's name must be a string, not {shortened(repr(name))}")
    if name not in kinds and signature and (signature.described or op_name.startswith("builtin.")):
        if any(port.name == name for port in signature.operands):
            raise Error(f"`{name}` is an operand of `{op_name}`, not an attribute")
        own = [spec.name for spec in signature.attributes]
        advice = suggest(name, kinds).advice() or (f"; it has {', '.join(own)}" if own else "")
        raise Error(f"`{op_name}` has no attribute `{shortened(name)}`{advice}")
    try:
        attribute = attribute_from(value, kinds.get(name, ""))
        if (op_name, name) == ("pd_op.data", "shape") and min(attribute.value, default=0) < -1:
            raise Unfit("a list of sizes, with -1 for a dynamic dim")
        return attribute
    except Unfit as unfit:
        raise Error(f"`{name}` of `{op_name}` must be {unfit}, not {shortened(repr(value))}") from None


def require_valid(op_name: str, name: str, attributes: Attributes, table: OpTable) -> None:
    """Only this attribute is judged, so that an op with several faults can be mended one by one."""
    if signature := table.signature(op_name):
        for problem in check_attributes(op_name, (*attributes,), (*attributes.values(),), signature, table):
            if problem.part.key == name and problem.severity == "error":
                raise Error(problem.message)


def ordered(op_name: str, attributes: Attributes, table: OpTable) -> Attributes:
    return MappingProxyType({name: attributes[name] for name in table.in_saving_order(op_name, attributes)})


def full_name(name: str, table: OpTable) -> str:
    """`relu` is short for `pd_op.relu`, and `combine` for `builtin.combine`."""
    if "." in name:
        return name
    names = [f"{dialect}.{name}" for dialect in ("pd_op", "builtin", "cf")]
    return next(filter(table.signature, names), names[0])


def next_column(ops: Iterable[Operation]) -> int:
    columns = (op.attributes.get("col") for op in ops if op.name == FETCH)
    return 1 + max((int(col.value) for col in columns if col and col.kind == "i32"), default=-1)


def parameter_op(name: str, type: Type, label: str, table: OpTable) -> Operation:
    flags = PARAMETER_FLAGS | PARAMETER_RESULT_FLAGS
    attributes = {key: attribute_from([flag], "bool[]") for key, flag in flags.items()}
    attributes["parameter_name"] = typed_attribute(PARAMETER, "parameter_name", name, table)
    op = Operation(PARAMETER, ordered(PARAMETER, attributes, table))
    op.results = (Value(label, type, op),)
    return op


class Builder:
    """Collects the ops that one insertion needs. They are in no program, and count as no use, until then."""

    def __init__(self, table: OpTable, names: Iterator[str]) -> None:
        self.ops: list[Operation] = []
        self._table = table
        self._names = names

    def op(
        self,
        name: str,
        operands: Sequence[Any],
        given: Mapping[str, Any],
        types: Sequence[Type] | None = None,
    ) -> Operation:
        op = Operation(name)
        if name in _MADE_ELSEWHERE:
            raise Error(f"`{name}` cannot be inserted: {_MADE_ELSEWHERE[name]}")
        signature = self._table.signature(name)
        if signature is None:
            unknown = next(check_signature(facts_of(op), self._table), None)
            raise Error(unknown.message if unknown else f"`{shortened(name)}` is not declared")
        given = dict(given)
        op.operands = self._operands(signature, operands, given)
        given = _implied(op, given) | given
        attributes = {key: typed_attribute(name, key, value, self._table) for key, value in given.items()}
        op.attributes = attributes = _defaults(signature) | attributes
        op.results = tuple(Value(next(self._names), None, op) for _ in range(_result_count(op, signature)))
        for problem in check_signature(facts_of(op), self._table):
            if problem.severity == "error" or problem.rule == UNKNOWN_ATTRIBUTE.name:
                raise Error(problem.message + _surplus_advice(op, signature))
        found = result_types(op, self._table) if types is None else types
        if len(found) != len(op.results) or not all(found):
            raise Error(f"the types of `{name}`'s results cannot be inferred; give them as `types`")
        for value, type in zip(op.results, found, strict=True):
            value.type = type
        op.attributes = ordered(name, _flags(op) | attributes, self._table)
        self.ops.append(op)
        return op

    def _value(self, name: str, operands: Sequence[Any] = (), **attributes: Any) -> Value:
        return self.op(name, operands, attributes).results[0]

    def _operands(
        self, signature: Signature, operands: Sequence[Any], attributes: dict[str, Any]
    ) -> tuple[Value | None, ...]:
        """Paddle's Python API takes a constant operand like an attribute, so this moves those over."""
        listed = [*operands]
        for port in signature.operands[len(listed) :]:
            default = _OPERAND_DEFAULTS.get((signature.name, port.name))
            if not port.optional and port.name not in attributes and default is None:
                break
            listed.append(attributes.pop(port.name, default))
        ports = signature.operands if len(listed) <= len(signature.operands) else ()
        ports += (Port("operand", "tensor"),) * (len(listed) - len(ports))
        pairs = [*zip(ports, listed, strict=False)]
        return tuple(self.operand(signature.name, port, each, pairs) for port, each in pairs)

    def operand(self, op_name: str, port: Port, given: Any, peers: Peers) -> Value | None:
        """A constant shares the dtype of the op's data, and its shape if the op does not broadcast."""
        value = self._operand(op_name, port, given, _data_dtype(peers))
        if op_name not in _WITHOUT_BROADCAST or port.constant or value is given:
            return value
        like = next((each for peer, each in peers if not peer.constant and isinstance(each, Value)), None)
        return self._value("pd_op.expand", [value, self._value("pd_op.shape64", [like])]) if like else value

    def _operand(self, op_name: str, port: Port, given: Any, dtype: str | None) -> Value | None:
        if given is None or isinstance(given, Value):
            type = best_type(given) if given else None
            if port.constant == "scalar" and isinstance(type, DenseTensor) and max(type.dims, default=1) > 1:
                advice = "; give the tensors to join as one list" if op_name == "pd_op.concat" else ""
                raise Error(f"`{port.name}` of `{op_name}` must be one number, not {type}{advice}")
            is_lone = given and port.kind.endswith("[]") and not isinstance(type, Vector)
            return self._value("builtin.combine", [given]) if is_lone else given
        given = without_numpy(given)
        if is_list(given):
            given = [without_numpy(each) for each in given]
            if port.kind.endswith("[]") or any(isinstance(each, Value) for each in given):
                if any(each is None for each in given) or not (given or port.optional):
                    raise Error(f"`{port.name}` of `{op_name}` needs at least one value, and no `None`")
                dtype = next(filter(None, map(_dtype, given)), "int64" if port.constant else dtype)
                element = Port(port.name, "tensor")
                return self._value(
                    "builtin.combine", [self._operand(op_name, element, e, dtype) for e in given]
                )
        try:
            return self._constant(port, given, dtype)
        except Unfit as unfit:
            raise Error(
                f"`{port.name}` of `{op_name}` must be {unfit}, not {shortened(repr(given))}"
            ) from None

    def _constant(self, port: Port, given: Any, dtype: str | None) -> Value:
        if port.constant == "intarray":
            integers = attribute_from(given if is_list(given) else [given], "i64[]")
            return self._value("pd_op.full_int_array", value=integers, dtype="int64", place="cpu")
        shape, numbers = _flattened(given)
        own = _natural_dtype(numbers)
        if port.constant:
            is_small = own == "int64" and all(fits("i32", int(number)) for number in numbers)
            dtype = "int32" if is_small else "float64" if (own, dtype) == ("float32", "float64") else own
            dtype = "float64" if port.name in ("rtol", "atol") else dtype  # their kernels take no other
            shape = shape or [1]
        elif dtype is None or own == "bool" or _is_index(port):
            dtype = "int32" if own == "int64" and "size" in port.name else own
        if "int" in dtype and not all(
            float(number).is_integer() and abs(number) <= LARGEST_EXACT for number in numbers
        ):
            raise Unfit(f"whole and at most 2**53, to be held as {dtype}")
        floats = [*map(float, numbers)]
        if len(floats) == 1:
            return self._value("pd_op.full", shape=shape, value=floats[0], dtype=dtype, place="cpu")
        return self._value("pd_op.assign_value", shape=shape, values=floats, dtype=dtype)


def _data_dtype(operands: Peers) -> str | None:
    dtypes = (_dtype(each) for port, each in operands if not port.constant and not _is_index(port))
    return next((dtype for dtype in dtypes if dtype not in (None, "bool")), None)


def _defaults(signature: Signature) -> dict[str, Attribute]:
    defaults = {spec.name: default_of(signature.name, spec) for spec in signature.attributes}
    return {name: default for name, default in defaults.items() if default}


def _implied(op: Operation, given: Mapping[str, Any]) -> dict[str, Any]:
    """What the Python API works out from other arguments. For a file, these would be guesses."""
    name = op.name.removeprefix("pd_op.")
    if name == "slice":
        axes = without_numpy(given.get("axes"))
        is_constant = all(bound and bound.op.name == "pd_op.full_int_array" for bound in op.operands[1:])
        flags = [1 if is_constant else -1] * (len(axes) if is_list(axes) else 0)
        return {"infer_flags": flags, "decrease_axis": []}
    if name in ("argmax", "argmin", "cumsum"):
        return {"flatten": False}
    if name in ("batch_norm", "batch_norm_") and "is_test" in given:
        return {"use_global_stats": given["is_test"], "trainable_statistics": False}
    if name.endswith("_interp") and ("out_w" in given or any(op.operands[1:])):
        return {"scale": []}
    return {"place": "undefined:0"} if name == "data" else {}


def _surplus_advice(op: Operation, signature: Signature) -> str:
    """Paddle's Python API takes attributes and operands in one list."""
    names = ", ".join(spec.name for spec in signature.attributes)
    is_surplus = names and len(op.operands) > len(signature.operands)
    return f"; give its attributes ({names}) in a mapping after the operands" if is_surplus else ""


def _result_count(op: Operation, signature: Signature) -> int:
    vector = best_type(op.operands[0]) if op.operands and op.operands[0] else None
    count = port_counts(signature)[1]
    return count if count is not None else len(vector.elements) if isinstance(vector, Vector) else 1


def _flags(op: Operation) -> dict[str, Attribute]:
    """The flags that an export sets, so that the model can still be trained."""
    flags = {"stop_gradient": not op.operands} | ({"persistable": True} if op.name == FETCH else {})
    return {
        name: attribute_from([flag] * len(op.results), "bool[]") for name, flag in flags.items() if op.results
    }


def _is_index(port: Port) -> bool:
    return any(word in port.name for word in _INDEX_WORDS)


def _dtype(operand: object) -> str | None:
    type = best_type(operand) if isinstance(operand, Value) else None
    return DTYPE_NAMES.get(type.dtype) if isinstance(type, ShapedType) else None


def _natural_dtype(numbers: Sequence[float]) -> str:
    if numbers and all(isinstance(number, bool) for number in numbers):
        return "bool"
    return "int64" if all(isinstance(number, int) for number in numbers) else "float32"


def _flattened(given: Any) -> tuple[list[int], list[float]]:
    given = without_numpy(given)
    if isinstance(given, float) or (isinstance(given, int) and fits("i64", given)):
        return [], [given]
    if not is_list(given):
        raise Unfit("a value of the program, a number or a list of those")
    rows = [*map(_flattened, given)]
    if any(shape != rows[0][0] for shape, _ in rows):
        raise Unfit("a list whose rows are equally long")
    return [len(rows), *(rows[0][0] if rows else ())], [number for _, row in rows for number in row]


def tensor_type(dtype: object, shape: object) -> DenseTensor:
    try:
        element = ELEMENT_TYPES.get(attribute_from(dtype, "dtype").value)
        dims = attribute_from(shape, "intarray").value
    except Unfit as unfit:
        raise Error(f"a type needs {unfit}, but is {shortened(repr((dtype, shape)))}") from None
    if element is None:
        raise Error(f"no tensor has the dtype {dtype}")
    return DenseTensor(element, dims)
