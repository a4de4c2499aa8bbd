"""Tensors that an op's attributes spell out. Most become attributes of their users, and these ops then go."""

from collections.abc import Sequence
from math import isfinite

from pirls.ir.operations import Operation, Value
from pirls.ir.types import Vector
from pirls.targets.legacy.lowering import Lowering, Slot, lowers
from pirls.targets.legacy.model import Variable
from pirls.targets.legacy.regular import emit_regular, regular
from pirls.targets.refusal import Unfaithful

_VALUE_ATTRIBUTES = {"float32": "fp32", "int32": "int32", "int64": "int64", "bool": "bool"}


def emit_filled(lowering: Lowering, out: Variable, number: float, **shape: Slot) -> None:
    """`shape` is the input that holds the dims, if they are computed."""
    number = bool(number) if out.dtype == "bool" else number
    # Only the string holds every int64 and float64. Not every reader parses "inf" and "nan".
    exact = "" if not isfinite(number) else repr(float(number) if "float" in out.dtype else int(number))
    lowering.emit(
        "fill_constant", shape, {"Out": out}, dtype=out.dtype, shape=out.dims, value=number, str_value=exact
    )


def emit_values(lowering: Lowering, out: Variable, numbers: Sequence[float]) -> None:
    if out.dtype not in _VALUE_ATTRIBUTES:
        raise Unfaithful(f"holds {out.dtype} numbers, which the legacy op cannot")
    numbers = [*map(bool, numbers)] if out.dtype == "bool" else numbers
    values = {f"{_VALUE_ATTRIBUTES[out.dtype]}_values": numbers}
    lowering.emit("assign_value", {}, {"Out": out}, dtype=out.dtype, shape=out.dims, **values)


@lowers("full")
def full(lowering: Lowering, op: Operation) -> None:
    emit_filled(lowering, lowering.variable(op.results[0]), op.attributes["value"].plain())


@lowers("full_int_array assign_value")
def values(lowering: Lowering, op: Operation) -> None:
    numbers = op.attributes["values" if op.name == "pd_op.assign_value" else "value"].plain()
    emit_values(lowering, lowering.variable(op.results[0]), numbers)


def known_number(lowering: Lowering, value: Value | None) -> float | None:
    constant = lowering.constant(value)
    return constant[0] if isinstance(constant, tuple) else constant


regular("meshgrid")


@lowers("one_hot")
def one_hot(lowering: Lowering, op: Operation) -> None:
    if (depth := known_number(lowering, op.operands[1])) is None:
        raise Unfaithful("has a `num_classes` that is computed, which the legacy op cannot take")
    emit_regular(lowering, op, "one_hot_v2", handled=["num_classes"], depth=depth)


@lowers("full_like")
def full_like(lowering: Lowering, op: Operation) -> None:
    x, out = lowering.variable(op.operands[0]), lowering.variable(op.results[0])
    number = known_number(lowering, op.operands[1])
    if number is None:
        raise Unfaithful("has a `value` that is computed, which the legacy op cannot take")
    if -1 not in out.dims:
        emit_filled(lowering, out, number)
    else:
        shape = lowering.new("int32", [len(x.dims)])
        lowering.emit("shape", {"Input": x}, {"Out": shape})
        emit_filled(lowering, out, number, ShapeTensor=shape)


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
        emit_filled(lowering, out, number, **{slot: [lowering.cast(v, "int32") for v in lowering.variables(shape)]})


@lowers("arange")
def arange(lowering: Lowering, op: Operation) -> None:
    out, bounds = lowering.variable(op.results[0]), {}
    for slot, value in zip(("Start", "End", "Step"), op.operands, strict=True):
        if (number := known_number(lowering, value)) is None:
            bounds[slot] = lowering.cast(lowering.variable(value), out.dtype)
        else:
            bounds[slot] = lowering.new(out.dtype, [1])
            emit_filled(lowering, bounds[slot], number)
    lowering.emit("range", bounds, {"Out": out})


@lowers("tril triu")
def triangle(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, "tril_triu", lower=op.name == "pd_op.tril")
