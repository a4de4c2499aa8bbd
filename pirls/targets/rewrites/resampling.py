"""Padding and shuffling, as ops that only move elements."""

from collections.abc import Sequence
from itertools import product

from pirls.analysis.values import Values
from pirls.formats.tensors import END, dims_of, dtype_of, is_channels_last
from pirls.ir.operations import Operation, Value
from pirls.targets.rewrites.arranging import counted, element_of, integers_of, parts_of, size_of
from pirls.targets.rewrites.layers import channels_first
from pirls.targets.rewriting import Rewriter, rewrites


def _padded(
    new: Rewriter, x: Value | None, amounts: Sequence[int], fill: float | Value | None
) -> Value | None:
    """There are two amounts for each axis. Without a `fill`, it wraps around."""
    if min(amounts) < 0:
        return None
    for axis, (before, after) in enumerate(zip(amounts[::2], amounts[1::2], strict=True)):
        if not (before or after):
            continue
        if fill is None:
            front = [new.slice(x, axis, -before)] if before else []
            back = [new.slice(x, axis, 0, after)] if after else []
        else:
            edge = new.filled(new.slice(x, axis, 0, 1), fill)
            front, back = [edge] * before, [edge] * after
        x = new("concat", [*front, x, *back], axis)
    return x


@rewrites("pad")
def pad(new: Rewriter, op: Operation) -> Value | None:
    (x, given), [fill] = op.operands, new.form["pad_value"]
    return _padded(new, x, op.plain("paddings"), given if fill is None else float(fill))


@rewrites("pad3d")
def pad3d(new: Rewriter, op: Operation) -> Value | None:
    given, amounts = op.plain_attributes(), integers_of(op.operands[1])
    if is_channels_last(op):
        return channels_first(new, op)
    if amounts is None:
        return _padded_by_computed_amounts(new, op)
    if len(amounts) != 6 or given["mode"] not in ("constant", "circular"):
        return None
    fill = given["pad_value"] if given["mode"] == "constant" else None
    return _padded(new, op.operands[0], [0] * 4 + amounts[4:] + amounts[2:4] + amounts[:2], fill)


def _padded_by_computed_amounts(new: Rewriter, op: Operation) -> Value | None:
    """Gathers, since an amount may be 0 and runtimes dislike empty tensors."""
    (x, listed), mode = op.operands, op.plain("mode")
    if mode == "circular" or dtype_of(x) != "float32" or len(parts_of(listed)) not in (0, 6):
        return None
    known = Values().contents_of(listed) or [None] * 6
    for axis, at in ((2, 4), (3, 2), (4, 0)):
        if [*known[at : at + 2]] == [0, 0]:
            continue
        ends = [element_of(new, listed, each) for each in (at, at + 1)]
        before, after = (new.cast(each, "int64", [1]) for each in ends)
        size = size_of(new, x, axis)
        last = new("subtract", size, 1)
        places = new("subtract", counted(new, new("add", new("add", before, after), size)), before)
        if mode == "reflect":
            index = new("subtract", last, new("abs", new("subtract", last, new("abs", places))))
        else:
            index = new("minimum", new("maximum", places, 0), last)
        if mode == "constant":  # the filling goes behind the last element
            edge = new.filled(new.slice(x, axis, 0, 1), op.plain("pad_value"))
            is_outside = new.cast(new("not_equal", index, places), "int64")
            x = new("concat", [x, edge], axis)
            index = new("maximum", index, new("multiply", is_outside, size))
        x = new("gather", x, index, axis)
    return x


@rewrites("pixel_shuffle pixel_unshuffle channel_shuffle")
def shuffle(new: Rewriter, op: Operation) -> Value | None:
    """Only the last axis is ever split, so that no dynamic size has to be measured."""
    if is_channels_last(op):
        return channels_first(new, op)

    def split(x: Value | None, order: list[int], *sizes: int) -> Value:
        return new("reshape", new("transpose", x, perm=order), [*[0] * (len(order) - 1), *sizes])

    def join(x: Value, order: list[int], *spans: tuple[int, int]) -> Value:
        x = new("transpose", x, perm=order)
        for start, stop in spans:
            x = new("flatten", x, start_axis=start, stop_axis=stop)
        return x

    x, given, channels = op.operands[0], op.plain_attributes(), dims_of(op.operands[0])[1]
    if groups := given.get("groups"):
        return join(split(x, [0, 2, 3, 1], groups, max(channels // groups, -1)), [0, 4, 3, 1, 2], (1, 2))
    if factor := given.get("upscale_factor"):
        cells = split(x, [0, 2, 3, 1], max(channels // factor**2, -1), factor, factor)
        return join(cells, [0, 3, 1, 4, 2, 5], (4, 5), (2, 3))
    factor = given["downscale_factor"]
    cells = split(split(x, [0, 1, 3, 2], -1, factor), [0, 1, 4, 3, 2], -1, factor)
    return join(cells, [0, 1, 2, 5, 3, 4], (1, 3))


@rewrites("unfold")
def unfold(new: Rewriter, op: Operation) -> Value | None:
    """One strided slice for each place in the window."""
    given = op.plain_attributes()
    top, left, bottom, right = given["paddings"]
    x = _padded(new, op.operands[0], [0, 0, 0, 0, top, bottom, left, right], 0.0)
    if x is None:
        return None
    offsets = [range(0, k * d, d) for k, d in zip(given["kernel_sizes"], given["dilations"], strict=True)]
    slices = []
    for starts in product(*offsets):
        ends = [start - each[-1] or END for start, each in zip(starts, offsets, strict=True)]
        slices.append(new("strided_slice", x, [*starts], ends, given["strides"], axes=[2, 3]))
    windows = new("flatten", new("stack", slices, axis=2), start_axis=3, stop_axis=4)
    return new("flatten", windows, start_axis=1, stop_axis=2)
