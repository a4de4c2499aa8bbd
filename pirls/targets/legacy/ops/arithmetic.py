"""Ops that pair the elements of several tensors."""

from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.model import Variable
from pirls.targets.legacy.ops.constants import emit_filled_like
from pirls.targets.legacy.regular import emit_regular, regular
from pirls.targets.refusal import Unfaithful

regular("logical_not bitwise_not")
_ON_ZEROS_AND_ONES = {"and": "elementwise_mul", "or": "elementwise_max", "xor": "elementwise_sub"}


def _pair(lowering: Lowering, op: Operation) -> tuple[Variable, Variable]:
    x, y = map(lowering.variable, op.operands)
    if x.dtype != y.dtype and x.name and y.name:
        raise Unfaithful(f"mixes {x.dtype} and {y.dtype}, which the legacy op cannot")
    return x, y


def _apply(lowering: Lowering, type: str, x: Variable, y: Variable, like: Variable) -> Variable:
    out = lowering.new(x.dtype, like.dims)
    lowering.emit(type, {"X": x, "Y": y}, {"Out": out})
    return out


@lowers("add subtract multiply maximum minimum elementwise_pow remainder")
@lowers("bitwise_and bitwise_or bitwise_xor")
def arithmetic(lowering: Lowering, op: Operation) -> None:
    _pair(lowering, op)
    emit_regular(lowering, op)


def _broadcast(lowering: Lowering, x: Variable, other: Variable, like: Variable) -> Variable:
    if x.dims == like.dims and -1 not in x.dims:
        return x
    emit_filled_like(lowering, zeros := lowering.new(x.dtype, other.dims), 0, other)
    return _apply(lowering, "elementwise_add", x, zeros, like)


@lowers("equal not_equal less_than less_equal greater_than greater_equal")
def compare(lowering: Lowering, op: Operation) -> None:
    (x, y), out = _pair(lowering, op), lowering.variable(op.results[0])
    if lowering.target == "lite" and (set(y.dims) != {1} or len(y.dims) > len(x.dims)):
        x, y = _broadcast(lowering, x, y, out), _broadcast(lowering, y, x, out)  # it gets most others wrong
    emit_regular(lowering, op, inputs={"X": x, "Y": y})


@lowers("divide")
def divide(lowering: Lowering, op: Operation) -> None:
    x, _ = _pair(lowering, op)
    if x.dtype != lowering.variable(op.results[0]).dtype and x.name:
        raise Unfaithful("gives another dtype than it takes, which the legacy op cannot")
    if lowering.target == "openvino" and "int" in x.dtype:
        raise Unfaithful("rounds towards zero, where this target rounds down")
    emit_regular(lowering, op)


@lowers("floor_divide")
def floor_divide(lowering: Lowering, op: Operation) -> None:
    x, y = _pair(lowering, op)
    if lowering.target != "openvino" or "int" not in x.dtype:
        emit_regular(lowering, op)
        return
    # Its division rounds down, but works in float32. Dividing what is left over mends a large quotient.
    out = lowering.variable(op.results[0])
    rough = _apply(lowering, "elementwise_div", x, y, out)
    rest = _apply(lowering, "elementwise_sub", x, _apply(lowering, "elementwise_mul", rough, y, out), out)
    missing = _apply(lowering, "elementwise_div", rest, y, out)
    lowering.emit("elementwise_add", {"X": rough, "Y": missing}, {"Out": out})


@lowers("logical_and logical_or logical_xor")
def logical(lowering: Lowering, op: Operation) -> None:
    x, y = _pair(lowering, op)
    if lowering.target != "lite" or x.dtype != "bool" or (x.dims == y.dims and -1 not in x.dims):
        emit_regular(lowering, op)
        return
    # Paddle Lite's own do not broadcast.
    out, type = lowering.variable(op.results[0]), _ON_ZEROS_AND_ONES[op.name.rpartition("_")[2]]
    numbers = _apply(lowering, type, lowering.cast(x, "float32"), lowering.cast(y, "float32"), out)
    lowering.emit_cast(numbers, out)


@lowers("where")
def where(lowering: Lowering, op: Operation) -> None:
    if lowering.target == "openvino" and not lowering.variable(op.results[0]).dims:
        raise Unfaithful("works on tensors without dims, on which this target's `where` may fail")
    emit_regular(lowering, op)


@lowers("add_n")
def add_n(lowering: Lowering, op: Operation) -> None:
    terms = lowering.variables(op.operands[0])
    lowering.emit("sum" if len(terms) > 1 else "assign", {"X": terms}, {"Out": op.results[0]})
