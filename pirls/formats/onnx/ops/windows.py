"""Convolutions, pools and resizing."""

from collections.abc import Sequence
from math import prod
from typing import Any

from pirls.formats.onnx.building import LARGEST_FLOAT
from pirls.formats.onnx.graph import Extent, Tensor
from pirls.formats.onnx.lowering import Lowering, lowers
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation

_RESIZE_MODES = {"nearest": "nearest", "bicubic": "cubic"}


def _paddings(g: Lowering, op: Operation, kernel: Sequence[int]) -> list[Extent]:
    """The amounts before each side, and then those after."""
    if op.plain("padding_algorithm") != "SAME":
        given = g.form(op).paddings()
        return [*given[::2], *given[1::2]]
    steps = zip(g.sizes(g[op.operands[0]])[2:], kernel, op.plain("strides"), strict=True)
    totals = [
        width - 1 - g.least((side - 1) % stride if stride > 1 else 0, width - 1)
        for side, width, stride in steps
    ]
    return [*(total // 2 for total in totals), *(total - total // 2 for total in totals)]


def _padding_attributes(paddings: Sequence[Extent]) -> dict[str, Any]:
    return (
        {"pads": paddings} if all(isinstance(each, int) for each in paddings) else {"auto_pad": "SAME_UPPER"}
    )


def _padded(g: Lowering, x: Tensor, paddings: Sequence[Extent], fill: float = 0.0) -> Tensor:
    count = len(paddings) // 2
    return g("Pad", x, [0, 0, *paddings[:count], 0, 0, *paddings[count:]], fill)


def _has_gaps(op: Operation, kernel: Sequence[int]) -> bool:
    return any(stride > width for stride, width in zip(op.plain("strides"), kernel, strict=True))


def _steps(op: Operation, kernel: Sequence[int]) -> dict[str, Any]:
    """Paddle drops the dilations under `SAME`."""
    dilations = [1] * len(kernel) if op.plain("padding_algorithm") == "SAME" else op.plain("dilations")
    return {
        **({} if -1 in kernel else {"kernel_shape": kernel}),
        "strides": op.plain("strides"),
        "dilations": dilations,
        "group": op.plain("groups"),
    }


@lowers("conv2d conv3d depthwise_conv2d")
def convolution(g: Lowering, op: Operation) -> Tensor:
    (x, filters), kernel = g.operands(op), dims_of(op.operands[1])[2:]
    paddings = _paddings(g, op, kernel)
    if "auto_pad" in (padding := _padding_attributes(paddings)) and _has_gaps(op, kernel):
        x, padding = _padded(g, x, paddings), {}
    return g("Conv", x, filters, **_steps(op, kernel), **padding)


@lowers("conv2d_transpose conv3d_transpose depthwise_conv2d_transpose")
def transposed_convolution(g: Lowering, op: Operation) -> Tensor:
    x, filters, kernel = g[op.operands[0]], g[op.operands[1]], dims_of(op.operands[1])[2:]
    wanted = g.form(op).integers("output_size")
    more = [stride - 1 for stride in op.plain("strides")] if wanted else op.plain("output_padding")
    extra: dict[str, Any] = {"output_padding": more} if any(more) else {}
    out = g("ConvTranspose", x, filters, **_steps(op, kernel), pads=_paddings(g, op, kernel), **extra)
    return g("Slice", out, [0] * len(kernel), wanted, [*range(2, len(kernel) + 2)]) if wanted else out


@lowers("pool2d pool3d max_pool2d_with_index max_pool3d_with_index")
def pool(g: Lowering, op: Operation) -> Tensor:
    x, kernel, is_max = (
        g[op.operands[0]],
        g.form(op).integers("kernel_size"),
        op.plain("pooling_type") != "avg",
    )
    type, sides = "MaxPool" if is_max else "AveragePool", (x.dims or ())[2:]
    if op.plain("global_pooling") or (op.plain("adaptive") and max(kernel) == 1):
        return g(f"Global{type}", x)
    if not op.plain("adaptive"):
        return _sliding(g, op, type, kernel)
    if all(side > 0 and not side % count for side, count in zip(sides, kernel, strict=True)):
        windows = [side // count for side, count in zip(sides, kernel, strict=True)]
        return g(type, x, kernel_shape=windows, strides=windows)
    assert is_max
    for axis, (side, count) in enumerate(zip(g.sizes(x)[2:], kernel, strict=True), 2):
        cells = g.unsqueeze(g.counted(count), 1)
        places = g.extreme(
            "Min", cells * side // count + g.counted(side // count + 2), ((cells + 1) * side - 1) // count
        )
        x = g.along("ReduceMax", g.gather(x, places, axis), [axis + 1], keepdims=0)
    return x


def _sliding(g: Lowering, op: Operation, type: str, kernel: list[int]) -> Tensor:
    """`ceil_mode` is more padding at the end, which no average counts."""
    x, strides, count = g[op.operands[0]], op.plain("strides"), len(kernel)
    paddings, steps = _paddings(g, op, kernel), {"kernel_shape": kernel, "strides": strides}
    for at, (side, width, stride) in enumerate(zip((x.dims or ())[2:], kernel, strides, strict=True)):
        if op.plain("ceil_mode") and (side > 0 or op.plain("padding_algorithm") != "SAME"):
            paddings[count + at] += (
                stride - 1 if side < 0 else (width - side - paddings[at] - paddings[count + at]) % stride
            )
        if side > 0:  # Paddle lets a lone window overhang
            paddings[count + at] += max(width - side - paddings[at] - paddings[count + at], 0)  # type: ignore[type-var]
    counts_padding = type == "AveragePool" and not op.plain("exclusive")
    numbers = [each for each in paddings if isinstance(each, int)]
    is_plain = all(map(int.__lt__, numbers, kernel * 2)) if numbers == paddings else not _has_gaps(op, kernel)
    if is_plain:
        counting: dict[str, Any] = {"count_include_pad": 1} if counts_padding else {}
        return g(type, x, **steps, **_padding_attributes(paddings), **counting)
    if type == "MaxPool" or counts_padding:
        return g(type, _padded(g, x, paddings, 0.0 if counts_padding else -LARGEST_FLOAT), **steps)
    ones = g.filled(1, x.dtype, [1, 1, *g.sizes(x)[2:]])
    return g(type, _padded(g, x, paddings), **steps) / g(type, _padded(g, ones, paddings), **steps)


@lowers("nearest_interp linear_interp bilinear_interp bicubic_interp trilinear_interp")
def resize(g: Lowering, op: Operation) -> Tensor:
    x, whole, listed, scales = op.operands
    mode, count = _RESIZE_MODES.get(op.plain("interp_method"), "linear"), len(dims_of(x)) - 2
    centred = "pytorch_half_pixel" if count == 2 else "half_pixel"  # they differ for a lone pixel
    is_centred = mode == "cubic" or (mode == "linear" and op.plain("align_mode") == 0)
    places = "align_corners" if op.plain("align_corners") else centred if is_centred else "asymmetric"
    attributes = {"mode": mode, "coordinate_transformation_mode": places}
    attributes |= {"nearest_mode": "floor"} if mode == "nearest" else {}
    # ONNX Runtime would move a transposition across a cubic one, and then lack its kernel.
    image = g("Reshape", g[x], [0] * 4) if mode == "cubic" else g[x]
    left_out = None if g.opset >= 13 else g.constant([], "float32")
    if scales:
        factors = g("Expand", g[scales], [count])
        if mode == "nearest":
            return _nearest(g, image, factors)
        return g(
            "Resize", image, left_out, g.concat([g.constant([1, 1], "float32"), factors], 0), **attributes
        )
    if op.plain("scale"):
        return g(
            "Resize", image, left_out, g.constant([1, 1, *op.plain("scale")[:count]], "float32"), **attributes
        )
    sides = g.extents(listed or whole) or [op.plain(name) for name in ("out_d", "out_h", "out_w")][-count:]
    return g("Resize", image, left_out, left_out, [*g.sizes(g[x])[:2], *sides], **attributes)


def _nearest(g: Lowering, image: Tensor, factors: Tensor) -> Tensor:
    """Paddle multiplies by the reciprocal of a scale, and so picks other pixels than `Resize` does."""
    for axis, side in enumerate(g.sizes(image)[2:], 2):
        factor = g.gather(factors, axis - 2)
        count = g.cast(g.cast(g.tensor(side), "float32") * factor, "int64")
        image = g.gather(image, g.cast(g.counted(count, "float32") * (1 / factor), "int64"), axis)
    return image


@lowers("grid_sample")
def grid_sample(g: Lowering, op: Operation) -> Tensor:
    return g(
        "GridSample",
        *g.operands(op),
        **{name: op.plain(name) for name in ("mode", "padding_mode", "align_corners")},
    )


@lowers("deformable_conv")
def deformable_convolution(g: Lowering, op: Operation) -> Tensor:
    """It samples each group of channels at every tap, and then mixes them with a filter of one pixel."""
    x, offsets, filters, *mask = g.operands(op)
    (count, depth, *kernel), groups = dims_of(op.operands[2]), op.plain("deformable_groups")
    (_, channels, *sides), (_, _, *pixels) = g.sizes(x), g.sizes(offsets)
    taps, shifts, coordinates = prod(kernel), g.reshape(offsets, [-1, prod(kernel), 2, *pixels]), []
    for at in (1, 0):  # an offset is down and across, and a grid across and down
        own = [
            divmod(tap, kernel[1])[at] * op.plain("dilations")[at] - op.plain("paddings")[at]
            for tap in range(taps)
        ]
        starts = g.reshape(
            g.counted(pixels[at], x.dtype) * op.plain("strides")[at], [-1, 1] if at == 0 else [-1]
        )
        places = g.gather(shifts, at, 2) + (starts + g.constant(own, x.dtype, [taps, 1, 1]))
        coordinates.append(g.unsqueeze((places * 2 + 1) / g.cast(g.tensor(sides[at]), x.dtype) - 1, -1))
    grid = g.reshape(g.concat(coordinates, 4), [0, -1, pixels[1], 2])
    sampled = g("GridSample", g.reshape(x, [-1, channels // groups, *sides]), grid)
    if mask:
        sampled *= g.reshape(mask[0], [-1, 1, taps * pixels[0], pixels[1]])
    columns, flat = (
        g.reshape(sampled, [-1, channels * taps, *pixels]),
        g.reshape(filters, [count, depth * taps, 1, 1]),
    )
    return g("Conv", columns, flat, kernel_shape=[1, 1], group=op.plain("groups"))
