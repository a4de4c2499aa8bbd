"""The sizes of what slides a window over an image, resizes it, pads it or finds boxes in it."""

from collections.abc import Sequence
from math import floor

from pirls.analysis.shapes.functions.windows import channels_last, total_padding
from pirls.analysis.sizes.algebra import Dim, ceiling, maximum, minimum, product
from pirls.analysis.sizes.elements import rounded, times
from pirls.analysis.sizes.probing import Shape
from pirls.analysis.sizes.step import Dims, Step, Untold, sizes


def _parts(step: Step) -> tuple[Dim, Dims]:
    """The channels and the sides of the first operand."""
    _, *rest = step.dims()
    return (rest[-1], rest[:-1]) if channels_last(step["data_format"]) else (rest[0], rest[1:])


def _image(step: Step, channels: Dim, sides: Dims) -> Dims:
    batch = step.dims()[0]
    return (batch, *sides, channels) if channels_last(step["data_format"]) else (batch, channels, *sides)


def _positions(step: Step, sides: Dims, kernel: Dims, paddings: Sequence[int]) -> Dims:
    """How many places the window takes along each side."""
    algorithm, counts = step["padding_algorithm"] or "EXPLICIT", []
    extras, dilations = total_padding(paddings, len(sides), algorithm), step["dilations"] or [1] * len(sides)
    for side, width, stride, extra, dilation in zip(
        sides, kernel, step["strides"], extras, dilations, strict=False
    ):
        if algorithm == "SAME":
            is_clear = not step["ceil_mode"] or step.under.is_at_least(width, stride)
            counts.append(ceiling(side, stride) if is_clear else step.size(None))
            continue
        room = side + extra - dilation * (width - 1) - 1 + (stride - 1 if step["ceil_mode"] else 0)
        step.under.demand_at_least(
            room + stride - 1, 0
        )  # Paddle rounds towards zero, so a window may overhang
        counts.append(room + 1 if stride == 1 else maximum(room // stride + 1, 1))
    return counts


@sizes("conv2d conv3d depthwise_conv2d deformable_conv")
def convolution(step: Step) -> Dims | None:
    (channels, sides), (filters, depth, *kernel) = _parts(step), step.dims(1 + ("deformable" in step.op.name))
    if channels_last(step["data_format"]) and channels != depth * step["groups"]:
        return None  # a layout pass may transpose the filter too
    step.under.equal(channels, depth * step["groups"])
    found = _image(step, filters, _positions(step, sides, kernel, step["paddings"]))
    for index, count in ((1, 2), (3, 1)) if "deformable" in step.op.name else ():  # offsets, and a mask
        if step.op.operands[index]:
            wanted = count * step["deformable_groups"] * product(kernel)
            step.under.common(step.dims(index), (found[0], wanted, *found[2:]))
    return found


@sizes("conv2d_transpose conv3d_transpose depthwise_conv2d_transpose")
def transposed_convolution(step: Step) -> Dims:
    (channels, sides), (depth, filters, *kernel) = _parts(step), step.dims(1)
    step.under.equal(channels, depth)
    extras = total_padding(step["paddings"], len(sides), step["padding_algorithm"])
    wanted, found = step.integers("output_size"), []
    for axis, (side, width, stride) in enumerate(zip(sides, kernel, step["strides"], strict=True)):
        reach = step["dilations"][axis] * (width - 1) + 1 - extras[axis]
        if step["padding_algorithm"] == "SAME":
            reach = minimum(width, side - (ceiling(side, stride) - 1) * stride)
        least = (side - 1) * stride + reach
        more = step["output_padding"][axis] if step["output_padding"] else 0
        found.append(size := step.size(wanted[axis]) if wanted else least + more)
        step.under.demand_at_least(size, maximum(least, 1))
        if wanted:
            step.under.demand_at_least(least + stride - 1, size)
    return _image(step, filters * step["groups"], found)


@sizes("pool2d pool3d lp_pool2d max_pool2d_with_index max_pool3d_with_index")
def pool(step: Step) -> Dims | None:
    if step["global_pooling"]:
        return None
    (channels, sides), kernel = _parts(step), [*map(step.size, step.integers("kernel_size"))]
    return _image(
        step, channels, kernel if step["adaptive"] else _positions(step, sides, kernel, step["paddings"])
    )


@sizes("unfold")
def unfold(step: Step) -> Dims:
    (batch, channels, *sides), (top, left, bottom, right) = step.dims(), step["paddings"]
    places = _positions(step, sides, step["kernel_sizes"], [top, bottom, left, right])
    return batch, channels * product(step["kernel_sizes"]), product(places)


@sizes("InterpolateInferMeta")
def resize(step: Step) -> Dims:
    channels, sides = _parts(step)
    found = step.integers("size_tensor") or step.integers("out_size")
    if not found and (factors := step.elements("scale_tensor") or step.elements("scale")):
        pairs = zip(sides, factors * len(sides), strict=False)
        found = [rounded(times(side, factor), floor) for side, factor in pairs]
    found = found or [step[name] for name in ("out_d", "out_h", "out_w")][-len(sides) :]
    if len(found) != len(sides):
        raise Untold
    for side in filter(None, found):
        step.under.demand_at_least(side, 1)
    return _image(step, channels, [*map(step.size, found)])


@sizes("pad3d")
def pad(step: Step) -> Dims:
    (channels, sides), amounts, found = _parts(step), step.integers("paddings"), []
    for side, before, after in zip(sides, amounts[4::-2], amounts[5::-2], strict=True):
        if before is None or after is None:
            found.append(step.size(None))
            continue
        found.append(side + before + after)
        if step["mode"] == "reflect":
            step.under.demand_at_least(side, maximum(before, after) + 1)
    return _image(step, channels, found)


@sizes("roi_align roi_pool psroi_pool")
def regions_of_interest(step: Step) -> None:
    """Only the kernel demands a count of boxes for each image."""
    if step.op.operands[2] and len(step.dims(2)) == 1:
        step.under.equal(step.dims()[0], step.dims(2)[0])


def counts_of(step: Step) -> dict[int, list[Shape]]:
    """The dims of a detector's results that count the boxes of each image, by the result's index."""
    operands, results = step.op.operands, step.op.results
    match step.op.name.removeprefix("pd_op."):
        case "generate_proposals" | "matrix_nms":
            return {2: [step.dims()[:1]]}
        case "multiclass_nms3" if len(step.dims(1)) == 3:
            return {2: [step.dims(1)[:1]]}
        case "multiclass_nms3" if operands[2]:
            return {2: [step.dims(2)[:1]]}
        case "distribute_fpn_proposals" if operands[1]:
            return {1: [step.dims(1)[:1]] * len(getattr(results[1].type, "elements", ()))}
    return {}
