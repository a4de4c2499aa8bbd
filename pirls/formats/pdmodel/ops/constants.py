"""Tensors that an op's attributes spell out. Most become attributes of their users, and these ops then go."""

from collections.abc import Sequence
from math import isfinite, prod

from pirls.formats.pdmodel.lowering import Lowering, Slot, lowers
from pirls.formats.pdmodel.model import Variable
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.formats.pdmodel.sizes import as_tensor, shape_of
from pirls.formats.tensors import dims_of
from pirls.formats.written import Unfaithful
from pirls.ir.attributes import to_f32
from pirls.ir.operations import Operation
from pirls.ir.types import Vector

_VALUE_ATTRIBUTES = {"float32": "fp32", "int32": "int32", "int64": "int64", "bool": "bool"}
_MOST_LISTED = 4096

regular("meshgrid")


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
        "fill_constant", **shape, Out=out, dtype=out.dtype, shape=out.dims, value=number, str_value=exact
    )


def emit_values(lowering: Lowering, out: Variable, numbers: Sequence[float]) -> None:
    numbers = [*map(bool, numbers)] if out.dtype == "bool" else numbers
    values = {f"{_VALUE_ATTRIBUTES[out.dtype]}_values": numbers}
    lowering.emit("assign_value", Out=out, dtype=out.dtype, shape=out.dims, **values)


@lowers("full")
def full(lowering: Lowering, op: Operation) -> None:
    emit_filled(lowering, lowering.variable(op.results[0]), op.plain("value"))


@lowers("full_int_array assign_value")
def values(lowering: Lowering, op: Operation) -> None:
    numbers = op.attributes["values" if op.name == "pd_op.assign_value" else "value"].plain()
    emit_values(lowering, lowering.variable(op.results[0]), numbers)


@lowers("linspace")
def linspace(lowering: Lowering, op: Operation) -> None:
    dtype = lowering.variable(op.results[0]).dtype
    start, stop, count = map(lowering.variable, op.operands)
    typed = {"Start": (start, dtype), "Stop": (stop, dtype), "Num": (count, "int32")}
    emit_regular(lowering, op, **{slot: lowering.cast(*each) for slot, each in typed.items()})


@lowers("one_hot")
def one_hot(lowering: Lowering, op: Operation) -> None:
    [depth] = lowering.form(op).integers("num_classes")
    out = lowering.variable(op.results[0])
    is_padded = len(lowering.variable(op.operands[0]).dims) > len(dims_of(op.operands[0]))
    marked = lowering.new(out.dtype, [1, *out.dims]) if is_padded else out
    lowering.emit("one_hot_v2", X=op.operands[0], Out=marked, depth=depth)
    if is_padded:
        lowering.emit("reshape2", X=marked, Out=out, shape=[-1])


@lowers("full_like")
def full_like(lowering: Lowering, op: Operation) -> None:
    x, out = lowering.variable(op.operands[0]), lowering.variable(op.results[0])
    shape = {"ShapeTensor": shape_of(lowering, x)} if -1 in out.dims else {}
    emit_filled(lowering, out, lowering.form(op).numbers("value")[0], **shape)


@lowers("full_with_tensor")
def full_with_tensor(lowering: Lowering, op: Operation) -> None:
    out, shape = lowering.variable(op.results[0]), op.operands[1]
    number = lowering.form(op).numbers("value")[0]
    if lowering.constant(shape) is not None and -1 not in out.dims:
        emit_filled(lowering, out, number)
    else:
        slot = "ShapeTensorList" if shape and isinstance(shape.type, Vector) else "ShapeTensor"
        given = lowering.variables(shape)
        sizes = [lowering.cast(v, "int32") if v.dims else as_tensor(lowering, v, "int32") for v in given]
        emit_filled(lowering, out, number, **{slot: sizes})


@lowers("arange")
def arange(lowering: Lowering, op: Operation) -> None:
    form, out, bounds = lowering.form(op), lowering.variable(op.results[0]), {}
    for name in ("start", "end", "step"):
        if form.is_known(name):
            bounds[name.title()] = lowering.new(out.dtype, [1])
            emit_filled(lowering, bounds[name.title()], form.numbers(name)[0])
        else:
            bounds[name.title()] = lowering.cast(lowering.variable(form.operand(name)), out.dtype)
    lowering.emit("range", **bounds, Out=out)


@lowers("tril triu")
def triangle(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, "tril_triu", lower=op.name == "pd_op.tril")
