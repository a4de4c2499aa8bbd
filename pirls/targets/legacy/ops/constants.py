"""Tensors that an op's attributes spell out. Most become attributes of their users, and these ops then go."""

from collections.abc import Sequence

from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.model import Variable
from pirls.targets.legacy.regular import emit_regular, regular
from pirls.targets.refusal import Unfaithful

_VALUE_ATTRIBUTES = {"float32": "fp32", "int32": "int32", "int64": "int64", "bool": "bool"}


def emit_filled(lowering: Lowering, out: Variable, number: float) -> None:
    # Only the string holds every int64 and float64.
    exact = repr(number if "float" in out.dtype else int(number))
    lowering.emit(
        "fill_constant", {}, {"Out": out}, dtype=out.dtype, shape=out.dims, value=number, str_value=exact
    )


def emit_values(lowering: Lowering, out: Variable, numbers: Sequence[float]) -> None:
    if out.dtype not in _VALUE_ATTRIBUTES:
        raise Unfaithful(f"holds {out.dtype} numbers, which the legacy op cannot")
    values = {f"{_VALUE_ATTRIBUTES[out.dtype]}_values": numbers}
    lowering.emit("assign_value", {}, {"Out": out}, dtype=out.dtype, shape=out.dims, **values)


@lowers("full")
def full(lowering: Lowering, op: Operation) -> None:
    emit_filled(lowering, lowering.variable(op.results[0]), op.attributes["value"].plain())


@lowers("full_int_array assign_value")
def values(lowering: Lowering, op: Operation) -> None:
    numbers = op.attributes["values" if op.name == "pd_op.assign_value" else "value"].plain()
    emit_values(lowering, lowering.variable(op.results[0]), numbers)


regular("one_hot")


@lowers("full_like")
def full_like(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, dtype=lowering.variable(op.results[0]).dtype)


@lowers("full_with_tensor")
def full_with_tensor(lowering: Lowering, op: Operation) -> None:
    value, shape = op.operands
    assert shape
    out, number = lowering.variable(op.results[0]), lowering.constant(value)
    number = number[0] if isinstance(number, tuple) else number
    if number is None:
        raise Unfaithful("has a `value` that is computed")
    slot = "ShapeTensorList" if shape.op.name == "builtin.combine" else "ShapeTensor"
    sizes = [lowering.cast(size, "int32") for size in lowering.variables(shape)]
    emit_filled(lowering, out, number)
    if -1 in out.dims:
        lowering.block.ops[-1].inputs[slot] = sizes


@lowers("arange")
def arange(lowering: Lowering, op: Operation) -> None:
    out = lowering.variable(op.results[0])
    bounds = [lowering.cast(lowering.variable(value), out.dtype) for value in op.operands]
    lowering.emit("range", dict(zip(("Start", "End", "Step"), bounds, strict=True)), {"Out": out})
