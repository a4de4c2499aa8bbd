"""Ops that read or write a part of a tensor."""

from collections.abc import Sequence
from typing import NamedTuple

from pirls.formats.onnx.building import END
from pirls.formats.onnx.graph import Extent, Tensor
from pirls.formats.onnx.lowering import Lowering, lowers
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation, Value


class _Range(NamedTuple):
    axis: int
    start: Extent
    end: Extent
    step: Extent


def _ranges(g: Lowering, op: Operation, bounds: Sequence[Value | None]) -> list[_Range]:
    axes = [
        max(axis, -len(dims_of(op.operands[0]))) % len(dims_of(op.operands[0])) for axis in op.plain("axes")
    ]
    starts, ends, steps, *_ = (*map(g.extents, bounds), [1] * len(axes))
    return [*map(_Range, axes, starts, ends, steps)]


@lowers("slice strided_slice")
def cut(g: Lowering, op: Operation) -> Tensor:
    x, rank = g[op.operands[0]], len(dims_of(op.operands[0]))
    ranges, dropped = (
        _ranges(g, op, op.operands[1:]),
        {axis % rank for axis in op.plain("decrease_axis") or ()},
    )
    if kept := [each for each in ranges if each.axis not in dropped]:
        axes, starts, ends, steps = map(list, zip(*kept, strict=True))
        x = g("Slice", x, starts, ends, axes, *[steps] * any(step != 1 for step in steps))
    places = {each.axis: each.start for each in ranges}
    for axis in sorted(dropped, reverse=True):
        x = g.gather(x, places.get(axis, 0), axis)
    return x


@lowers("set_value_with_tensor")
def write(g: Lowering, op: Operation) -> Tensor:
    x, values, rank = g[op.operands[0]], g[op.operands[1]], len(dims_of(op.operands[0]))
    dropped, given = {axis % rank for axis in op.plain("decrease_axes")}, len(values.dims or ())
    staying = [axis for axis in range(rank) if axis not in dropped]
    if given > len(staying):  # the first are 1
        values, given = g.reshape(values, g.sizes(values)[given - len(staying) :]), len(staying)
    values = g.unsqueeze(values, *sorted({*range(rank)} - {*staying[len(staying) - given :]}))
    return _written(g, x, values, _ranges(g, op, op.operands[2:]), dropped)


def _written(g: Lowering, x: Tensor, values: Tensor, ranges: Sequence[_Range], dropped: set[int]) -> Tensor:
    """Along each axis in turn, the part is taken out, written and put back."""
    if not ranges:
        return g("Expand", values, g.shape(x))
    (axis, start, end, step), sizes = ranges[0], g.sizes(x)
    if axis in dropped:
        index, sizes[axis] = g.listed([start]), 1
    elif (
        isinstance(size := sizes[axis], int)
        and isinstance(start, int)
        and isinstance(end, int)
        and isinstance(step, int)
    ):
        places = range(size)[start : min(end, END) : step]
        if not places:
            return x
        index, sizes[axis] = g.listed(places), len(places)
    else:
        index = g.slice(g.counted(size), 0, start, end, step)
        sizes[axis] = g.size(index, 0)
    part = g.shaped(g.gather(x, index, axis), sizes)
    spread = g("Expand", g.unsqueeze(index, *{*range(len(sizes))} - {axis}), sizes)
    inner = _written(g, part, values, ranges[1:], dropped) if ranges[1:] else g("Expand", values, sizes)
    return g("ScatterElements", x, spread, inner, axis=axis)


@lowers("gather index_select")
def gather(g: Lowering, op: Operation) -> Tensor:
    x, index = g[op.operands[0]], g[op.operands[1]]
    return g.gather(x, g.reshape(index, [-1]) if len(index.dims or ()) > 1 else index, g.form(op).axis())


@lowers("gather_nd")
def gather_nd(g: Lowering, op: Operation) -> Tensor:
    x, index = g.operands(op)
    return g("GatherND", x, g.cast(index, "int64"))


@lowers("take_along_axis")
def take(g: Lowering, op: Operation) -> Tensor:
    return g("GatherElements", *g.operands(op), axis=g.form(op).axis())


@lowers("embedding")
def embedding(g: Lowering, op: Operation) -> Tensor:
    ids, table = g.operands(op)
    rows = g.gather(table, ids)
    return (
        rows
        if op.plain("padding_idx") < 0
        else g.where(g.unsqueeze(g.equal(ids, op.plain("padding_idx")), -1), 0, rows)
    )


@lowers("one_hot")
def one_hot(g: Lowering, op: Operation) -> Tensor:
    x = g[op.operands[0]]
    return g.cast(g.equal(g.unsqueeze(x, -1), g.counted(g.extents(op.operands[1])[0], x.dtype)), "float32")


@lowers("nonzero")
def nonzero(g: Lowering, op: Operation) -> Tensor:
    return g.transpose(g("NonZero", g[op.operands[0]], dtype="int64"), 1, 0)


@lowers("scatter")
def scatter(g: Lowering, op: Operation) -> Tensor:
    """Without `overwrite`, the rows that it names become the sums of their updates."""
    x, index, updates = g.operands(op)
    rows = g.cast(g.reshape(index, [-1, 1]), "int64")
    if len(updates.dims or ()) < len(x.dims or ()):
        updates = g.unsqueeze(updates, 0)
    if g.size(rows, 0) != g.size(updates, 0):  # Paddle ignores spare ones
        updates = g.slice(updates, 0, 0, g.size(rows, 0))
    if op.plain("overwrite"):
        return g("ScatterND", x, rows, updates)
    cleared = g("ScatterND", x, rows, g.filled(0, x.dtype, g.shape(updates)))
    return g("ScatterND", cleared, rows, updates, reduction="add")


@lowers("scatter_nd_add")
def scatter_add(g: Lowering, op: Operation) -> Tensor:
    x, index, updates = g.operands(op)
    return g("ScatterND", x, g.cast(index, "int64"), updates, reduction="add")
