"""Tensors that an op's attributes spell out. Most become attributes of their users, and these ops then go."""

from collections.abc import Sequence
from math import isfinite, prod

from pirls.ir.attributes import to_f32
from pirls.ir.operations import Operation, Value
from pirls.ir.types import Vector
from pirls.targets.legacy.lowering import Lowering, Slot, lowers
from pirls.targets.legacy.model import Variable
from pirls.targets.legacy.regular import emit_regular, regular
from pirls.targets.legacy.sizes import reshaped
from pirls.targets.refusal import Unfaithful
from pirls.targets.rewriting import dims_of

_VALUE_ATTRIBUTES = {"float32": "fp32", "int32": "int32", "int64": "int64", "bool": "bool"}
_FILLED = (*_VALUE_ATTRIBUTES, "float64")  # a float64 is often a scalar that becomes an attribute
_MOST_LISTED = 4096


def emit_filled(lowering: Lowering, out: Variable, number: float, **shape: Slot) -> None:
    """`shape` is the input that holds the dims, if they are computed."""
    if out.dtype not in _FILLED:
        raise Unfaithful(f"gives {out.dtype}, which this target's `fill_constant` does not")
    number = bool(number) if out.dtype == "bool" else number
    if lowering.target != "paddle2" and "int" in out.dtype and to_f32(number) != number:
        if shape or not 0 <= prod(out.dims) <= _MOST_LISTED:
            raise Unfaithful(f"has the `value` {number}, which this target rounds to float32", "value")
        emit_values(lowering, out, [number] * prod(out.dims))
        return
    # Only the string holds every int64 and float64. Not every reader parses "inf" and "nan".
    exact = "" if not isfinite(number) else repr(float(number) if "float" in out.dtype else int(number))
    lowering.emit(
        "fill_constant", shape, {"Out": out}, dtype=out.dtype, shape=out.dims, value=number, str_value=exact
    )


def emit_filled_like(lowering: Lowering, out: Variable, number: float, like: Variable) -> None:
    if -1 not in out.dims:
        emit_filled(lowering, out, number)
    else:
        shape = lowering.new("int32", [len(like.dims)])
        lowering.emit("shape", {"Input": like}, {"Out": shape})
        emit_filled(lowering, out, number, ShapeTensor=shape)


def emit_values(lowering: Lowering, out: Variable, numbers: Sequence[float]) -> None:
    if out.dtype not in _VALUE_ATTRIBUTES:
        raise Unfaithful(f"holds {out.dtype} numbers, which the legacy op cannot")
    numbers = [*map(bool, numbers)] if out.dtype == "bool" else numbers
    if out.dtype == "bool" and lowering.target == "lite":  # it would give them as int32
        emit_values(lowering, floats := lowering.new("float32", out.dims), numbers)
        lowering.emit_cast(floats, out)
        return
    values = {f"{_VALUE_ATTRIBUTES[out.dtype]}_values": numbers}
    lowering.emit("assign_value", {}, {"Out": out}, dtype=out.dtype, shape=out.dims, **values)


@lowers("full")
def full(lowering: Lowering, op: Operation) -> None:
    emit_filled(lowering, lowering.variable(op.results[0]), op.plain("value"))


@lowers("full_int_array assign_value")
def values(lowering: Lowering, op: Operation) -> None:
    numbers = op.attributes["values" if op.name == "pd_op.assign_value" else "value"].plain()
    emit_values(lowering, lowering.variable(op.results[0]), numbers)


def known_number(lowering: Lowering, value: Value | None) -> float | None:
    constant = lowering.constant(value)
    return constant[0] if isinstance(constant, tuple) else constant


regular("meshgrid")


@lowers("linspace")
def linspace(lowering: Lowering, op: Operation) -> None:
    dtype = lowering.variable(op.results[0]).dtype
    start, stop, count = map(lowering.variable, op.operands)
    typed = {"Start": (start, dtype), "Stop": (stop, dtype), "Num": (count, "int32")}
    emit_regular(lowering, op, inputs={slot: lowering.cast(*each) for slot, each in typed.items()})


@lowers("one_hot")
def one_hot(lowering: Lowering, op: Operation) -> None:
    if (depth := known_number(lowering, op.operands[1])) is None:
        raise Unfaithful("has a `num_classes` that is computed, which the legacy op cannot take")
    out = lowering.variable(op.results[0])
    is_padded = len(lowering.variable(op.operands[0]).dims) > len(dims_of(op.operands[0]))
    marked = lowering.new(out.dtype, [1, *out.dims]) if is_padded else out
    lowering.emit("one_hot_v2", {"X": op.operands[0]}, {"Out": marked}, depth=depth)
    if is_padded:
        reshaped(lowering, marked, [-1], out)


@lowers("full_like")
def full_like(lowering: Lowering, op: Operation) -> None:
    x, out = lowering.variable(op.operands[0]), lowering.variable(op.results[0])
    number = known_number(lowering, op.operands[1])
    if number is None:
        raise Unfaithful("has a `value` that is computed, which the legacy op cannot take")
    emit_filled_like(lowering, out, number, x)


@lowers("full_with_tensor")
def full_with_tensor(lowering: Lowering, op: Operation) -> None:
    value, shape = op.operands
    out, number = lowering.variable(op.results[0]), known_number(lowering, value)
    if number is None or shape is None:
        raise Unfaithful("has a `value` that is computed, which the legacy op cannot take")
    if lowering.constant(shape) is not None and -1 not in out.dims:
        emit_filled(lowering, out, number)
    else:
        slot = "ShapeTensorList" if isinstance(shape.type, Vector) else "ShapeTensor"
        emit_filled(
            lowering, out, number, **{slot: [lowering.cast(v, "int32") for v in lowering.variables(shape)]}
        )


@lowers("arange")
def arange(lowering: Lowering, op: Operation) -> None:
    out, bounds = lowering.variable(op.results[0]), {}
    for slot, value in zip(("Start", "End", "Step"), op.operands, strict=True):
        if (number := known_number(lowering, value)) is None:
            bounds[slot] = lowering.cast(lowering.variable(value), out.dtype)
        else:
            bounds[slot] = lowering.new(out.dtype, [1])
            emit_filled(lowering, bounds[slot], number)
    start, end, step = (known_number(lowering, value) for value in op.operands)
    if lowering.target == "lite" and None in (start, end) and step and step > 0 and "int" in out.dtype:
        _range_that_may_be_empty(lowering, bounds, out)
    else:
        lowering.emit("range", bounds, {"Out": out})


def _range_that_may_be_empty(lowering: Lowering, bounds: dict[str, Variable], out: Variable) -> None:
    """Paddle Lite aborts on an empty range, as of `for i in range(n)`. So one more is made, and cut off."""
    start, end, longer = (lowering.new(out.dtype, dims) for dims in ([1], [1], [-1]))
    lowering.emit("elementwise_sub", {"X": bounds["Start"], "Y": bounds["Step"]}, {"Out": start})
    lowering.emit("elementwise_max", {"X": bounds["Start"], "Y": bounds["End"]}, {"Out": end})
    lowering.emit("range", bounds | {"Start": start, "End": end}, {"Out": longer})
    lowering.emit(
        "slice", {"Input": longer}, {"Out": out}, axes=[0], starts=[1], ends=[2**31 - 1], infer_flags=[1]
    )


@lowers("tril triu")
def triangle(lowering: Lowering, op: Operation) -> None:
    if lowering.target == "openvino" and len(dims_of(op.operands[0])) != 2:
        raise Unfaithful("works on more than 2 dims, which this target's `tril_triu` does not")
    emit_regular(lowering, op, "tril_triu", lower=op.name == "pd_op.tril")
