"""Convolutions, grids and priors, in the forms that Paddle Lite gets right at every size."""

from math import lcm, prod
from typing import Any

from pirls.formats.form import Form
from pirls.formats.tensors import END, dims_of
from pirls.ir.operations import Operation, Value
from pirls.targets.lite.neighbours import is_stored
from pirls.targets.rewrites.arranging import counted, integers_of, size_of
from pirls.targets.rewriting import Rewriter

_LOWEST = -3.4028234663852886e38  # Paddle's maximum of no pixels
_PADDING_OF_A_MAXIMUM = -3.40279e38  # any lower would not count as a constant


def _is_square(form: Form, *sides: int) -> bool:
    """Whether a kernel that is specialised for these sides of the filter may be picked."""
    is_plain = form["strides"] in ((1, 1), (2, 2)) and form["dilations"] == (1, 1)
    return is_plain and any({*form.second_dims[2:]} <= {side, -1} for side in sides)


def suits_arm(form: Form) -> bool:
    """ARM's depthwise kernel takes the padding before an axis for that after it."""
    is_depthwise = form.second_dims[:2] == (form["groups"], 1) and _is_square(form, 3)
    amounts = form.paddings()
    return not is_depthwise or amounts[::2] == amounts[1::2]


def suits_x86(form: Form) -> bool:
    """The direct kernel for x86 is compiled for the height and the width that it first meets."""
    outputs, amounts = form.second_dims[0], {*form.paddings()}
    is_direct = form["groups"] == 1 and max(outputs, 0) % 8 == 0 and _is_square(form, 3, 5, 7)
    return not (
        is_direct and len(amounts) == 1 and max(amounts) <= form["strides"][0] and -1 in form.dims[2:]
    )


def can_be_searched(form: Form) -> bool:
    """The optimiser for ARM counts the zeros in each 1x1 filter, and crashes on one that is not stored."""
    is_pointwise = form["groups"] == 1 and form["strides"] == (1, 1) and {*form.second_dims[2:]} == {1}
    return not is_pointwise or is_stored(form.op.operands[1])


def _again(new: Rewriter, x: Value | None, paddings: list[int], **changed: Any) -> Value:
    return new.again(x, paddings=paddings, padding_algorithm="EXPLICIT", **changed)


def _padded(new: Rewriter, x: Value | None, paddings: list[int], fill: float = 0.0) -> Value:
    return new("pad", x, fill, paddings=[0] * 4 + paddings)


def padded_first(new: Rewriter, op: Operation) -> Value:
    return _again(new, _padded(new, op.operands[0], new.form.paddings()), [0] * 4)


def padded_unevenly(new: Rewriter, op: Operation) -> Value:
    """One row of the padding is made beforehand. Without any, a row too many is computed."""
    x, amount = op.operands[0], new.form.paddings()[0]
    if amount:
        return _again(new, _padded(new, x, [0, 1, 0, 0]), [amount, amount - 1, amount, amount])
    batch, channels, _, width = dims_of(op.results[0])
    taller = _again(new, x, [op.plain("strides")[0], 0, 0, 0], dims=[batch, channels, -1, width])
    return new.slice(taller, 2, 1)


def with_explicit_padding(new: Rewriter, op: Operation) -> Value | None:
    """Where the size decides how much `SAME` pads, the most is padded, and the excess cut off."""
    x, sides, amounts = op.operands[0], dims_of(op.operands[1])[2:], []
    if -1 in sides:
        return None
    for axis, side, stride in zip((2, 3), sides, op.plain("strides"), strict=True):
        totals = [max(side - 1 - rest, 0) for rest in range(stride)]  # by what the last step leaves over
        if (size := dims_of(x)[axis]) > 0 or len({*totals}) == 1:
            total = totals[(size - 1) % stride]
            amounts += [total // 2, total - total // 2]
            continue
        rest = new("remainder", new("subtract", size_of(new, x, axis), 1), stride)
        befores = new("assign_value", shape=[stride], values=[each // 2 for each in totals], dtype="int64")
        before = new("gather", befores, new("reshape", rest, [1]), 0)
        x = _padded(new, x, [0, 0] * (axis - 2) + [side, side] + [0, 0] * (3 - axis))
        x = new("slice", x, new("subtract", side, before), new("subtract", -1, before), axes=[axis])
        amounts += [0, 0]
    return _again(new, x, amounts, dilations=[1, 1])


def as_product(new: Rewriter, op: Operation) -> Value | None:
    """Each group's filters, times its windows."""
    (x, filters), (top, bottom, left, right) = op.operands, new.form.paddings()
    shape, groups, steps = dims_of(filters)[1:], op.plain("groups"), op.plain("strides")
    if -1 in shape:
        return None
    window = {"kernel_sizes": shape[1:], "strides": steps, "dilations": op.plain("dilations")}
    columns = new("unfold", x, paddings=[top, left, bottom, right], **window)
    rows = new("reshape", filters, [groups, -1, prod(shape)][groups == 1 :])
    sums = new("matmul", rows, new("reshape", columns, [0, groups, prod(shape), -1]))
    room = new("add", size_of(new, x, 2), top + bottom - window["dilations"][0] * (shape[1] - 1) - 1)
    height = new("add", new("divide", room, steps[0]), 1)
    return new("reshape", new("flatten", sums, start_axis=1, stop_axis=2), [0, 0, height, -1])


def as_convolution(new: Rewriter, op: Operation) -> Value | None:
    """A transposed convolution is a plain one with mirrored filters, on pixels that zeros spread apart."""
    (x, filters, sizes), given, amounts = op.operands, op.plain_attributes(), new.form.paddings()
    if -1 in (shape := dims_of(filters)) or integers_of(sizes) or given["padding_algorithm"] == "SAME":
        return None
    (down, across), groups, starts, ends = given["strides"], given["groups"], [], []
    x = new("pad", new("unsqueeze", x, [3, 5]), 0.0, paddings=[0] * 7 + [down - 1, 0, 0, 0, across - 1])
    x = new("flatten", new("flatten", x, start_axis=4, stop_axis=5), start_axis=2, stop_axis=3)
    margins = [(side - 1) * gap for side, gap in zip(shape[2:], given["dilations"], strict=True)]
    more = given["output_padding"] or (0, 0)
    x = _padded(new, x, [each for at in (0, 1) for each in (margins[at], margins[at] + more[at])])
    for at, step in enumerate(given["strides"]):
        starts.append(amounts[2 * at])
        ends.append(1 - step - amounts[2 * at + 1] or END)
    filters = new("transpose", new("reshape", filters, [groups, -1, *shape[1:]]), perm=[0, 2, 1, 3, 4])
    filters = new("flip", new("flatten", filters, start_axis=0, stop_axis=1), axis=[2, 3])
    x = new("slice", x, starts, ends, axes=[2, 3])
    return new("conv2d", x, filters, groups=groups, dilations=given["dilations"])


def deformed_by_group(new: Rewriter, op: Operation) -> Value | None:
    """Convolves each run of channels that share both their group of filters and their offsets."""
    x, offsets, filters, mask = op.operands
    groups, fields = op.plain("groups"), op.plain("deformable_groups")
    if -1 in (shape := dims_of(filters)):
        return None
    runs, taps = lcm(groups, fields), prod(shape[2:])

    def part(whole: Value | None, axis: int, at: int, size: int) -> Value:
        return new.slice(whole, axis, at * size, (at + 1) * size)

    sums: list[list[Value]] = [[] for _ in range(groups)]
    size, dims = shape[1] * groups // runs, [*dims_of(op.results[0])]
    dims[1] = shape[0] // groups
    for run in range(runs):
        (group, place), field = divmod(run, runs // groups), run * fields // runs
        shares = part(mask or offsets, 1, field, taps)
        shares = shares if mask else new.filled(shares, 1.0)
        own = part(part(filters, 0, group, dims[1]), 1, place, size)
        operands = part(x, 1, run, size), part(offsets, 1, field, 2 * taps), own, shares
        sums[group].append(new.again(*operands, dims=dims, groups=1, deformable_groups=1, im2col_step=1))
    return new("concat", [new("add_n", terms) for terms in sums], 1)


def is_seen_as_adaptive(form: Form) -> bool:
    is_plain = {*form["kernel_size"]} == {1} or (form["strides"], form["exclusive"]) == ((1, 2), True)
    return not form["adaptive"] or (is_plain and not form["global_pooling"])


def with_unequal_strides(new: Rewriter, op: Operation) -> Value:
    """An adaptive pool has no use for strides. One that is also global keeps each pixel."""
    is_global = op.plain("global_pooling")
    return new("assign", op.operands[0]) if is_global else new.again(strides=[1, 2], exclusive=True)


def _reaches(form: Form) -> list[int]:
    """How far a pool's windows may reach past each edge."""
    down, across = ((step - 1) * form["ceil_mode"] for step in form["strides"])
    return [amount + more for amount, more in zip(form.paddings(), (0, down, 0, across), strict=True)]


def pools_alike(form: Form) -> bool:
    """ARM counts padding into an average in its own way, and gives 0 for a window without pixels."""
    if form["adaptive"] or form["global_pooling"] or form["padding_algorithm"] == "SAME":
        return True
    reaches = _reaches(form)
    if form["pooling_type"] == "avg":
        return form["exclusive"] or not any(reaches)
    return all(reach < form["kernel_size"][at // 2] for at, reach in enumerate(reaches))


def pooled_inside(new: Rewriter, op: Operation) -> Value:
    """Pads beforehand. An average is then divided by the share of its window that counts."""
    x, amounts, wider = op.operands[0], new.form.paddings(), _reaches(new.form)

    def pooled(value: Value | None, paddings: list[int], fill: float) -> Value:
        return _again(new, _padded(new, value, paddings, fill), [0] * 4, ceil_mode=False, exclusive=True)

    if op.plain("pooling_type") == "max":
        return new("maximum", pooled(x, wider, _PADDING_OF_A_MAXIMUM), _LOWEST)
    ones = new.filled(x, 1.0)
    counting = [min(amounts[at - at % 2], wider[at]) for at in range(4)]  # Paddle takes the amount before
    rest = [whole - part for whole, part in zip(wider, counting, strict=True)]
    if not any(rest):
        return pooled(x, wider, 0.0)
    shares = new("clip", pooled(_padded(new, ones, counting, 1.0), rest, 0.0), 1e-30, 1.0)
    return new("divide", pooled(x, wider, 0.0), shares)


def grid_sample(new: Rewriter, op: Operation) -> Value:
    """Gathers the four pixels around each place. Channels go last meanwhile, so that each is one row."""
    x = op.operands[0]
    pixels = new("flatten", new("transpose", x, perm=[0, 2, 3, 1]), start_axis=0, stop_axis=2)
    images = new("reshape", counted(new, size_of(new, x, 0)), [-1, 1, 1, 1])
    columns, terms = _taps(new, op, 3), []
    for row, row_share in _taps(new, op, 2):
        line = new("add", row, new("multiply", images, size_of(new, x, 2)))
        start = new("multiply", line, size_of(new, x, 3))
        for column, share in columns:
            found = new("gather_nd", pixels, new("add", start, column))
            terms.append(new("multiply", found, new("multiply", row_share, share)))
    return new("transpose", new("add_n", terms), perm=[0, 3, 1, 2])


def _taps(new: Rewriter, op: Operation, axis: int) -> list[tuple[Value, Value]]:
    """The two rows or columns around each place, with their shares. One that is outside has none."""
    (x, grid), mode, is_aligned = op.operands, op.plain("padding_mode"), op.plain("align_corners")
    size = new.cast(size_of(new, x, axis), "float32")
    last, margin = new("subtract", size, 1.0), 0.0 if is_aligned else 0.5
    places = new("scale", new.slice(grid, 3, 3 - axis, 4 - axis), 0.5, bias=0.5)
    if mode == "reflection":
        turns = new("floor", new("scale", places, 0.5, bias=0.5))
        places = new("abs", new("subtract", places, new("add", turns, turns)))
    places = new("subtract", new("multiply", places, last if is_aligned else size), margin)

    def inside(value: Value) -> Value:
        return new("minimum", new("relu", value), last)

    places = places if mode == "zeros" else inside(places)
    low, taps = new("floor", places), []
    for pixel in (low, new("add", low, 1.0)):
        index = inside(pixel)
        gap = new("add", *(new("abs", new("subtract", each, pixel)) for each in (places, index)))
        taps.append((new.cast(index, "int64"), new("relu", new("subtract", 1.0, gap))))
    return taps


def proposals(new: Rewriter, op: Operation) -> list[Value]:
    """An image without proposals gets a box of zeros. Lite writes only its score and its first number."""
    boxes, scores, counts = new.again().op.results
    written = new("add", new("abs", scores), new("abs", new.slice(boxes, 1, 0, 1)))
    return [new("multiply", boxes, new.cast(new("greater_than", written, 0.0), "float32")), scores, counts]


def prior_box(new: Rewriter, op: Operation) -> list[Value]:
    """Lite rounds the sizes down, so it gives only the centres, as boxes of size 0."""
    halves = [side * sign for pair in new.form.prior_sizes() for sign in (-0.5, 0.5) for side in pair]
    smallest, largest = ([0.0] * len(op.plain(name)) for name in ("min_sizes", "max_sizes"))
    centres = new.again(clip=False, min_sizes=smallest, max_sizes=largest)
    image = new.cast(new("stack", [size_of(new, op.operands[1], axis) for axis in (3, 2, 3, 2)]), "float32")
    corners = new("assign_value", shape=[len(halves) // 4, 4], values=halves, dtype="float32")
    boxes = new("add", centres, new("divide", corners, image))
    return [new("clip", boxes, 0.0, 1.0) if op.plain("clip") else boxes, centres.op.results[1]]
