"""Ops that read or write a range along some axes."""

from collections.abc import Sequence

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.model import Variable
from pirls.formats.pdmodel.ops.shapes import from_front
from pirls.formats.pdmodel.sizes import (
    LARGEST,
    Size,
    as_attribute,
    as_tensor,
    as_tensors,
    calculated,
    is_known,
    known_sizes,
    sizes_of,
)
from pirls.ir.operations import Operation, Value


def _bounds(lowering: Lowering, value: Value | None) -> list[Size]:
    """No axis is longer than int32 holds, so a bound beyond that is as good as the largest."""
    sizes = sizes_of(lowering, value)
    return [max(-LARGEST - 1, min(size, LARGEST)) if isinstance(size, int) else size for size in sizes]


def _axes(op: Operation, name: str) -> list[int]:
    return [from_front(op, axis) for axis in op.plain(name)]


def _emit_slice(
    lowering: Lowering,
    x: Variable,
    out: Variable,
    axes: Sequence[int],
    starts: Sequence[Size],
    ends: Sequence[Size],
    dropped: Sequence[int] = (),
) -> None:
    computed = {
        "StartsTensorList": as_tensors(lowering, starts),
        "EndsTensorList": as_tensors(lowering, ends),
    }
    lowering.emit(
        "slice",
        {"Input": x, **computed},
        {"Out": out},
        axes=axes,
        starts=as_attribute(starts),
        ends=as_attribute(ends),
        infer_flags=[1 if type(a) is type(b) is int else -1 for a, b in zip(starts, ends, strict=True)],
        decrease_axis=dropped,
    )


def _end_of_element(lowering: Lowering, end: Size) -> Size:
    """Exports read `x[i]` as `x[i:i+1]`, so the last element may end at 0."""
    if isinstance(end, int):
        return end or LARGEST
    end = as_tensor(lowering, end, "int32")
    is_last = lowering.cast(calculated(lowering, "equal", end, 0, "bool"), "int32")
    return calculated(
        lowering, "elementwise_add", end, calculated(lowering, "elementwise_mul", is_last, LARGEST)
    )


@lowers("slice")
def slice_(lowering: Lowering, op: Operation) -> None:
    starts, ends = (_bounds(lowering, value) for value in op.operands[1:])
    axes, dropped = _axes(op, "axes"), _axes(op, "decrease_axis")
    ends = [
        _end_of_element(lowering, e) if axis in dropped else e for axis, e in zip(axes, ends, strict=True)
    ]
    _emit_slice(
        lowering,
        lowering.variable(op.operands[0]),
        lowering.variable(op.results[0]),
        axes,
        starts,
        ends,
        dropped,
    )


def _mirrored(lowering: Lowering, bound: Size) -> Size:
    if isinstance(bound, int):
        return -1 - bound
    return calculated(
        lowering, "elementwise_sub", as_tensor(lowering, -1, "int32"), as_tensor(lowering, bound, "int32")
    )


@lowers("strided_slice")
def strided_slice(lowering: Lowering, op: Operation) -> None:
    """Runtimes agree only on forward steps from a known start to the end. `flip` and `slice` do the rest."""
    starts, ends = (_bounds(lowering, value) for value in op.operands[1:3])
    axes, steps = _axes(op, "axes"), known_sizes(lowering, op.operands[3], "strides")
    x, out = lowering.variable(op.operands[0]), lowering.variable(op.results[0])
    if backward := [at for at, step in enumerate(steps) if step < 0]:
        source, x = x, lowering.new(x.dtype, x.dims)
        lowering.emit("flip", {"X": source}, {"Out": x}, axis=[axes[at] for at in backward])
        for at in backward:
            starts[at], ends[at] = _mirrored(lowering, starts[at]), _mirrored(lowering, ends[at])
    steps = [*map(abs, steps)]
    if {*steps} == {1}:
        _emit_slice(lowering, x, out, axes, starts, ends)
        return
    if {*ends} != {LARGEST} or min(as_attribute(starts)) < 0:
        source, x = x, lowering.new(x.dtype, [-1 if axis in axes else n for axis, n in enumerate(x.dims)])
        _emit_slice(lowering, source, x, axes, starts, ends)
        starts = [0] * len(axes)
    lowering.emit(
        "strided_slice",
        {"Input": x},
        {"Out": out},
        axes=axes,
        starts=starts,
        ends=[LARGEST] * len(axes),
        strides=steps,
        infer_flags=[1] * len(axes),
    )


@lowers("set_value_with_tensor")
def set_value(lowering: Lowering, op: Operation) -> None:
    x = lowering.variable(op.operands[0])
    starts, ends, steps = (_bounds(lowering, value) for value in op.operands[-3:])
    dtype = "int64" if lowering.conventions.keeps_bounds_apart else "int32"

    def listed(sizes: Sequence[Size]) -> list[Variable]:
        return [lowering.cast(as_tensor(lowering, size, dtype), "int64") for size in sizes]

    lowering.emit(
        "set_value",
        {
            "Input": x,
            "ValueTensor": op.operands[1],
            "StartsTensorList": listed(starts),
            "EndsTensorList": listed(ends),
            "StepsTensorList": [] if is_known(steps) else listed(steps),
        },
        {"Out": op.results[0]},
        dtype=x.dtype,
        axes=_axes(op, "axes"),
        starts=as_attribute(starts),
        ends=as_attribute(ends),
        steps=as_attribute(steps),
        decrease_axes=_axes(op, "decrease_axes"),
        none_axes=op.plain("none_axes"),
    )
