"""Convolutions, pools and other ops that slide a window over an image."""

from collections.abc import Sequence

from pirls.analysis.shapes.operands import require_dims, require_rank
from pirls.analysis.shapes.tensors import (
    UNKNOWN,
    Conflict,
    Ints,
    Outputs,
    Result,
    Tensor,
    differ,
    infers,
    product,
    require_at_least,
    spell_dims,
)

Sizes = Sequence[int]


def channels_last(layout: str) -> bool:
    return layout in ("NWC", "NHWC", "NDHWC")


def image_parts(x: Tensor, layout: str) -> tuple[int, int, Sizes]:
    """The batch, the channels and the spatial dims."""
    batch, *rest = x.dims
    return (batch, rest[-1], rest[:-1]) if channels_last(layout) else (batch, rest[0], rest[1:])


def image(x: Tensor, layout: str, channels: int, space: Sizes) -> Result:
    return x.shaped([x.dims[0], *space, channels] if channels_last(layout) else [x.dims[0], channels, *space])


def known(numbers: Sequence[int | None]) -> list[int]:
    return [UNKNOWN if number is None else number for number in numbers]


def total_padding(paddings: Sizes, count: int, algorithm: str = "EXPLICIT") -> list[int]:
    if algorithm in ("SAME", "VALID"):
        return [0] * count
    if len(paddings) == count:
        return [2 * padding for padding in paddings]
    if len(paddings) != 2 * count:
        raise Conflict(
            f"{count} spatial dims need {count} or {2 * count} paddings, not {len(paddings)}", "paddings"
        )
    return [before + after for before, after in zip(paddings[::2], paddings[1::2], strict=True)]


def _positions(
    space: Sizes,
    kernel: Sizes,
    strides: Sizes,
    paddings: Sizes,
    dilations: Sizes | None = None,
    algorithm: str = "EXPLICIT",
    ceil: bool = False,
) -> list[int]:
    """How many places the window takes along each dim."""
    _check_steps(len(space), strides, dilations)
    padding = total_padding(paddings, len(space), algorithm)
    counts = []
    for size, width, stride, extra, dilation in zip(
        space, kernel, strides, padding, dilations or [1] * len(space), strict=True
    ):
        reach = dilation * (width - 1) + 1
        room = size + extra - reach + (stride - 1 if ceil else 0)
        if size <= 0 or width < 0:  # releases disagree on an empty side
            counts.append(UNKNOWN)
        elif algorithm == "SAME" and width == 0:
            counts.append(size // stride + 1)
        elif algorithm == "SAME":
            counts.append(UNKNOWN if ceil and width < stride else -(-size // stride))
        elif room <= -stride:
            padded = " with its padding" if extra else ""
            raise Conflict(f"a window of {reach} does not fit in a side of {size + extra}{padded}")
        else:  # Paddle rounds towards zero, so a window may overhang by less than a stride
            counts.append(max(room, 0) // stride + 1)
    return counts


def _check_steps(count: int, strides: Sizes, dilations: Sizes | None) -> None:
    for name, steps in (("strides", strides), ("dilations", dilations)):
        if steps is not None:
            if len(steps) < count:
                raise Conflict(f"{count} spatial dims need as many {name}, not {len(steps)}", name)
            require_at_least(1, name, *steps)


def _check_filter(x: Tensor, filter: Tensor, strides: Sizes, groups: int) -> None:
    require_rank(4, 5, input=x)
    require_at_least(1, "groups", groups)
    if x.rank != filter.rank:
        raise Conflict(f"the input has {x.rank} dims, but the filter has {filter.rank}")
    if len(strides) != x.rank - 2:
        raise Conflict(f"{x.rank - 2} spatial dims need as many strides, not {len(strides)}", "strides")


@infers("Conv3DInferMeta", "DepthwiseConvInferMeta")
def convolution(
    x: Tensor,
    filter: Tensor,
    strides: Sizes,
    paddings: Sizes,
    algorithm: str,
    groups: int,
    dilations: Sizes,
    layout: str,
) -> Result:
    _check_filter(x, filter, strides, groups)
    _, channels, space = image_parts(x, layout)
    filters, depth, *kernel = filter.dims
    if differ(channels, depth * groups):
        if channels_last(layout) and channels == filter.dims[-1] * groups:
            return x.shaped(None)  # a layout pass may transpose the filter too
        in_groups = f" ({groups} groups of {depth})" if groups != 1 else ""
        raise Conflict(f"the input has {channels} channels, but the filter takes {depth * groups}{in_groups}")
    if filters == 0 and 0 not in x.dims:
        raise Conflict("there are no filters")
    if filters > 0 and filters % groups:
        raise Conflict(f"{filters} filters do not divide into {groups} groups", "groups")
    require_at_least(1, "dilations", *dilations)
    steps = dilations if algorithm != "SAME" else None
    return image(x, layout, filters, _positions(space, kernel, strides, paddings, steps, algorithm))


@infers("ConvInferMeta")
def conv2d(
    x: Tensor,
    filter: Tensor,
    strides: Sizes,
    paddings: Sizes,
    algorithm: str,
    dilations: Sizes,
    groups: int,
    layout: str,
) -> Outputs:
    return convolution(x, filter, strides, paddings, algorithm, groups, dilations, layout)


@infers("FusedConv2dAddActInferMeta", "FusedConvInferMeta")
def fused_conv2d(
    x: Tensor,
    filter: Tensor,
    bias: Tensor | None,
    residual: Tensor | None,
    strides: Sizes,
    paddings: Sizes,
    algorithm: str,
    dilations: Sizes,
    groups: int,
    layout: str,
    *_: object,
) -> Outputs:
    if channels_last(layout):  # the filter is then laid out to suit the device
        return None
    out = convolution(x, filter, strides, paddings, algorithm, groups, dilations, layout)
    return out._replace(dtype=None) if x.dtype in ("int8", "uint8", "bfloat16") else out  # oneDNN may convert


@infers("Conv2dTransposeInferMeta", "ConvTransposeInferMeta")
def transposed_convolution(
    x: Tensor,
    filter: Tensor,
    strides: Sizes,
    paddings: Sizes,
    output_padding: Sizes,
    output_size: Ints,
    algorithm: str,
    groups: int,
    dilations: Sizes,
    layout: str,
) -> Outputs:
    if 0 in x.dims[1:] or layout == "NDHWC":
        return x.shaped(None)
    _check_filter(x, filter, strides, groups)
    _, channels, space = image_parts(x, layout)
    depth, filters, *kernel = filter.dims
    if differ(channels, depth):
        raise Conflict(f"the input has {channels} channels, but the filter takes {depth}")
    count = len(space)
    _check_steps(count, strides, dilations if algorithm != "SAME" else None)
    padding = total_padding(paddings, count, algorithm)
    sizes = []
    for axis, (size, width, stride) in enumerate(zip(space, kernel, strides, strict=True)):
        if algorithm == "SAME":
            reach = min(width, size - (-(-size // stride) - 1) * stride)
        else:
            reach = dilations[axis] * (width - 1) + 1 - padding[axis]
        least = (size - 1) * stride + reach if size > 0 and width >= 0 else None
        if output_size is None or output_size:
            side = output_size[axis] if output_size else None
            if side is not None and least is not None and not least <= side < least + stride:
                raise Conflict(f"`output_size` must be from {least} to {least + stride - 1}, not {side}")
        else:
            extra, most = output_padding[axis] if output_padding else 0, max(stride, dilations[axis]) - 1
            if not 0 <= extra <= most:
                raise Conflict(f"`output_padding` must be from 0 to {most}, not {extra}", "output_padding")
            side = None if least is None else least + extra
        if side is not None and side < 1:
            raise Conflict(f"a side of the result would be {side}", "paddings")
        sizes.append(UNKNOWN if side is None else side)
    return image(x, layout, product([filters, groups]), sizes)


@infers("DeformableConvInferMeta")
def deformable_convolution(
    x: Tensor,
    offset: Tensor,
    filter: Tensor,
    mask: Tensor | None,
    strides: Sizes,
    paddings: Sizes,
    dilations: Sizes,
    deformable_groups: int,
    groups: int,
    *_: object,
) -> Outputs:
    out = convolution(x, filter, strides, paddings, "EXPLICIT", groups, dilations, "NCHW")
    require_at_least(1, "deformable_groups", deformable_groups)
    if out.dims:
        taps = (deformable_groups, *filter.dims[2:])
        require_dims([UNKNOWN, product([2, *taps]), *out.dims[2:]], offset=offset)
        require_dims([UNKNOWN, product(taps), *out.dims[2:]], mask=mask)
    return out


@infers("Pool2DInferMeta", "PoolInferMeta")
def pool(
    x: Tensor,
    kernel: Ints,
    strides: Sizes,
    paddings: Sizes,
    ceil: bool,
    exclusive: bool,
    layout: str,
    pooling_type: str,
    whole: bool,
    adaptive: bool,
    algorithm: str,
) -> Result:
    if kernel is None or 0 in x.dims[1:] or (whole and adaptive):
        return x.shaped(None)
    require_rank(4, 5, x=x)
    _, channels, space = image_parts(x, layout)
    if len(kernel) != len(space):
        raise Conflict(f"the kernel has {len(kernel)} dims, but the input has {len(space)} spatial ones")
    if not whole:
        require_at_least(1, "kernel_size", *kernel)
    if adaptive:
        return image(x, layout, channels, known(kernel))
    if whole:
        return image(x, layout, channels, _positions(space, space, strides, [], algorithm="VALID"))
    return image(
        x, layout, channels, _positions(space, known(kernel), strides, paddings, None, algorithm, ceil)
    )


@infers("MaxPoolWithIndexInferMeta")
def pool_with_index(
    x: Tensor, kernel: Sizes, strides: Sizes, paddings: Sizes, whole: bool, adaptive: bool, ceil: bool
) -> Outputs:
    out = pool(x, tuple(kernel), strides, paddings, ceil, True, "NCHW", "max", whole, adaptive, "EXPLICIT")
    return out, Result("int32", out.dims)


@infers("FractionalMaxPoolInferMeta")
def fractional_pool(x: Tensor, output_size: Sizes, *_: object) -> Outputs:
    require_rank(len(output_size) + 2, x=x)
    require_at_least(1, "output_size", *output_size)
    dims = [*x.dims[:2], *output_size]
    return x.shaped(dims), Result("int32", dims)


@infers("UnpoolInferMeta", "Unpool3dInferMeta")
def unpool(
    x: Tensor, indices: Tensor, kernel: Sizes, strides: Sizes, paddings: Sizes, size: Ints, layout: str
) -> Outputs:
    require_dims(x.dims, indices=indices)
    return x.shaped([*x.dims[:2], *known(size)] if size and len(size) == x.rank - 2 else None)


def _corner_paddings(paddings: Sizes) -> list[int]:
    top, left, bottom, right = paddings
    return [top, bottom, left, right]


@infers("UnfoldInferMeta")
def unfold(x: Tensor, kernel: Sizes, strides: Sizes, paddings: Sizes, dilations: Sizes) -> Outputs:
    require_rank(4, x=x)
    require_at_least(1, "kernel_sizes", *kernel)
    batch, channels, *space = x.dims
    blocks = _positions(space, kernel, strides, _corner_paddings(paddings), dilations)
    return x.shaped([batch, product([channels, *kernel]), product(blocks)])


@infers("FoldInferMeta")
def fold(x: Tensor, size: Sizes, kernel: Sizes, strides: Sizes, paddings: Sizes, dilations: Sizes) -> Outputs:
    require_rank(3, x=x)
    require_at_least(1, "kernel_sizes", *kernel)
    require_at_least(1, "output_sizes", *size)
    batch, depth, blocks = x.dims
    places = product(_positions(size, kernel, strides, _corner_paddings(paddings), dilations))
    if blocks and differ(blocks, places):
        raise Conflict(f"the input has {blocks} blocks, but {spell_dims(size)} has room for {places}")
    if depth > 0 and depth % product(kernel):
        raise Conflict(f"{depth} rows do not divide into blocks of {spell_dims(kernel)}", "kernel_sizes")
    return x.shaped([batch, depth // product(kernel), *size])
