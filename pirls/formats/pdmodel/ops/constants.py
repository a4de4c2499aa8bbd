"""Tensors that an op's attributes spell out. Most become attributes of their users, and these ops then go."""

from collections.abc import Sequence
from math import isfinite, prod

from pirls.formats.pdmodel.lowering import Lowering, Slot, lowers
from pirls.formats.pdmodel.model import Variable
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.formats.pdmodel.sizes import as_tensor, reshaped
from pirls.formats.refusal import Unfaithful
from pirls.formats.tensors import dims_of
from pirls.ir.attributes import to_f32
from pirls.ir.operations import Operation, Value
from pirls.ir.types import Vector

_VALUE_ATTRIBUTES = {"float32": "fp32", "int32": "int32", "int64": "int64", "bool": "bool"}
_MOST_LISTED = 4096


def emit_filled(lowering: Lowering, out: Variable, number: float, **shape: Slot) -> None:
    """`shape` is the input that holds the dims, if they are computed."""
    number = bool(number) if out.dtype == "bool" else number
    if not lowering.conventions.fills_exactly and "int" in out.dtype and to_f32(number) != number:
        if shape or not 0 <= prod(out.dims) <= _MOST_LISTED:
            raise Unfaithful(f"has the `value` {number}, which this target rounds to float32", "value")
        emit_values(lowering, out, [number] * prod(out.dims))
        return
    # Only the string holds every int64 and float64. Not every runtime parses "inf" and "nan".
    exact = "" if not isfinite(number) else repr(float(number) if "float" in out.dtype else int(number))
    lowering.emit(
        "fill_constant", shape, {"Out": out}, dtype=out.dtype, shape=out.dims, value=number, str_value=exact
    )


def emit_values(lowering: Lowering, out: Variable, numbers: Sequence[float]) -> None:
    numbers = [*map(bool, numbers)] if out.dtype == "bool" else numbers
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


def required_number(lowering: Lowering, value: Value | None, name: str) -> float:
    if (number := known_number(lowering, value)) is None:
        raise Unfaithful(f"has a computed `{name}`, which the legacy op cannot take", name)
    return number


regular("meshgrid")


@lowers("linspace")
def linspace(lowering: Lowering, op: Operation) -> None:
    dtype = lowering.variable(op.results[0]).dtype
    start, stop, count = map(lowering.variable, op.operands)
    typed = {"Start": (start, dtype), "Stop": (stop, dtype), "Num": (count, "int32")}
    emit_regular(lowering, op, inputs={slot: lowering.cast(*each) for slot, each in typed.items()})


@lowers("one_hot")
def one_hot(lowering: Lowering, op: Operation) -> None:
    depth = required_number(lowering, op.operands[1], "num_classes")
    out = lowering.variable(op.results[0])
    is_padded = len(lowering.variable(op.operands[0]).dims) > len(dims_of(op.operands[0]))
    marked = lowering.new(out.dtype, [1, *out.dims]) if is_padded else out
    lowering.emit("one_hot_v2", {"X": op.operands[0]}, {"Out": marked}, depth=depth)
    if is_padded:
        reshaped(lowering, marked, [-1], out)


@lowers("full_like")
def full_like(lowering: Lowering, op: Operation) -> None:
    x, out = lowering.variable(op.operands[0]), lowering.variable(op.results[0])
    number = required_number(lowering, op.operands[1], "value")
    if -1 not in out.dims:
        emit_filled(lowering, out, number)
    else:
        shape = lowering.new("int32", [len(x.dims)])
        lowering.emit("shape", {"Input": x}, {"Out": shape})
        emit_filled(lowering, out, number, ShapeTensor=shape)


@lowers("full_with_tensor")
def full_with_tensor(lowering: Lowering, op: Operation) -> None:
    value, shape = op.operands
    out, number = lowering.variable(op.results[0]), required_number(lowering, value, "value")
    if lowering.constant(shape) is not None and -1 not in out.dims:
        emit_filled(lowering, out, number)
    else:
        slot = "ShapeTensorList" if shape and isinstance(shape.type, Vector) else "ShapeTensor"
        sizes = [
            as_tensor(lowering, v, "int32") if not v.dims else lowering.cast(v, "int32")
            for v in lowering.variables(shape)
        ]
        emit_filled(lowering, out, number, **{slot: sizes})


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
