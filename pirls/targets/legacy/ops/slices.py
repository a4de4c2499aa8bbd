"""Ops that read or write a range along some axes."""

from pirls.ir.operations import Operation, Value
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.ops.shapes import from_front
from pirls.targets.legacy.regular import regular
from pirls.targets.legacy.sizes import LARGEST, Size, as_attribute, as_tensor, as_tensors, sizes_of

regular("gather_nd")


def _bounds(lowering: Lowering, value: Value | None) -> list[Size]:
    """No axis is longer than int32 holds, so a bound beyond that is as good as the largest."""
    sizes = sizes_of(lowering, value)
    return [max(-LARGEST, min(size, LARGEST)) if isinstance(size, int) else size for size in sizes]


def _axes(op: Operation, name: str) -> list[int]:
    return [from_front(op, axis) for axis in op.attributes[name].plain()]


@lowers("slice")
def slice_(lowering: Lowering, op: Operation) -> None:
    starts, ends = (_bounds(lowering, value) for value in op.operands[1:])
    lowering.emit(
        "slice",
        {
            "Input": op.operands[0],
            "StartsTensorList": as_tensors(lowering, starts),
            "EndsTensorList": as_tensors(lowering, ends),
        },
        {"Out": op.results[0]},
        axes=_axes(op, "axes"),
        starts=as_attribute(starts),
        ends=as_attribute(ends),
        infer_flags=[1 if type(a) is type(b) is int else -1 for a, b in zip(starts, ends, strict=True)],
        decrease_axis=_axes(op, "decrease_axis"),
    )


@lowers("set_value_with_tensor")
def set_value(lowering: Lowering, op: Operation) -> None:
    x = lowering.variable(op.operands[0])
    starts, ends, steps = (_bounds(lowering, value) for value in op.operands[-3:])
    lowering.emit(
        "set_value",
        {
            "Input": x,
            "ValueTensor": op.operands[1],
            "StartsTensorList": [as_tensor(lowering, size, "int64") for size in starts],
            "EndsTensorList": [as_tensor(lowering, size, "int64") for size in ends],
            "StepsTensorList": as_tensors(lowering, steps, "int64"),
        },
        {"Out": op.results[0]},
        dtype=x.dtype,
        axes=_axes(op, "axes"),
        starts=as_attribute(starts),
        ends=as_attribute(ends),
        steps=as_attribute(steps),
        decrease_axes=_axes(op, "decrease_axes"),
        none_axes=op.attributes["none_axes"].plain(),
    )
