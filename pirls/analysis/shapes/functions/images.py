"""Ops that resize, pad or rearrange an image."""

from collections.abc import Sequence

from pirls.analysis.shapes.functions.windows import channels_last, image, image_parts, known
from pirls.analysis.shapes.operands import require_dims, require_dims_even_if_empty, require_rank
from pirls.analysis.shapes.tensors import (
    UNKNOWN,
    Conflict,
    Ints,
    Outputs,
    Tensor,
    axis_in,
    differ,
    infers,
    product,
    require_at_least,
)
from pirls.ir.attributes import to_f32

_RANKS = {"linear": (3,), "bilinear": (4,), "bicubic": (4,), "trilinear": (5,), "nearest": (4, 5)}


def _scaled(size: int, scale: float) -> int:
    """The scaled size, which is unknown where it matters in which precision Paddle multiplies."""
    sizes = {int(size * scale), int(size * to_f32(scale)), int(to_f32(size * to_f32(scale)))}
    return sizes.pop() if size > 0 and len(sizes) == 1 else UNKNOWN


@infers("InterpolateInferMeta")
def interpolate(
    x: Tensor,
    out_size: Tensor | None,
    size_tensors: list[Tensor] | None,
    scale_tensor: Tensor | None,
    layout: str,
    depth: int,
    height: int,
    width: int,
    scale: Sequence[float],
    method: str,
    *_: object,
) -> Outputs:
    require_rank(*_RANKS.get(method, (3, 4, 5)), x=x)
    _batch, channels, space = image_parts(x, layout)
    count = len(space)
    if 0 in space and 0 not in (x.dims[0], channels) and count < 3:  # Paddle lets an empty volume pass
        raise Conflict("the input has a side of 0")
    if scale_tensor and not size_tensors and count > 1 and product(scale_tensor.dims) > count:
        raise Conflict(f"`scale_tensor` has {product(scale_tensor.dims)} numbers for {count} spatial dims")
    if layout in ("NWC", "NDHWC"):
        return x.shaped(None)
    if not size_tensors and (out_size or scale_tensor):
        sizes = [UNKNOWN] * count
    elif scale and not size_tensors:
        if min(scale[:count]) <= 0:
            raise Conflict(f"`scale` must be above 0, not {min(scale):g}", "scale")
        sizes = [_scaled(size, factor) for size, factor in zip(space, scale[:count], strict=True)]
        if 0 in sizes:
            raise Conflict("a side of the result would be 0", "scale")
    else:
        if not size_tensors:
            for name, size in [("out_d", depth), ("out_h", height), ("out_w", width)][-count:]:
                require_at_least(1, name, size)
        sizes = [size or UNKNOWN for size in (depth, height, width)[-count:]]
    return image(x, layout, channels, sizes)


def _padded(dims: Sequence[int], paddings: Sequence[int | None]) -> list[int]:
    sizes = [
        None if dim < 0 or before is None or after is None else dim + before + after
        for dim, before, after in zip(dims, paddings[::2], paddings[1::2], strict=True)
    ]
    if (least := min(filter(None, sizes), default=0)) < 0:
        raise Conflict(f"a side of the result would be {least}", "paddings")
    return known(sizes)


@infers("PadInferMeta")
def pad(x: Tensor, paddings: Sequence[int], *_: object) -> Outputs:
    if len(paddings) != 2 * x.rank:
        raise Conflict(f"{x.rank} dims need {2 * x.rank} paddings, not {len(paddings)}", "paddings")
    require_at_least(0, "paddings", *paddings)
    return x.shaped(_padded(x.dims, paddings))


@infers("Pad3dInferMeta")
def pad3d(x: Tensor, paddings: Ints, mode: str, value: float, layout: str) -> Outputs:
    if x.rank != 5:
        raise Conflict(f"the input needs 5 dims, not {x.rank}")
    _, channels, space = image_parts(x, layout)
    if paddings and len(paddings) != 6:
        raise Conflict(f"3 spatial dims need 6 paddings, not {len(paddings)}")
    if mode == "reflect" and 0 not in x.dims:
        for at, padding in enumerate(paddings or ()):
            if padding is not None and 0 < (side := space[-1 - at // 2]) <= padding:
                raise Conflict(f"a side of {side} is too short to reflect by {padding}", "mode")
    return image(x, layout, channels, _padded(space[::-1], paddings or [None] * 6)[::-1])


def _divided(size: int, parts: int, what: str, attribute: str) -> int:
    require_at_least(1, attribute, parts)
    if size > 0 and size % parts:
        raise Conflict(f"{what}, {size}, is not a multiple of {parts}", attribute)
    return size // parts if size >= 0 else UNKNOWN


@infers("PixelShuffleInferMeta")
def pixel_shuffle(x: Tensor, factor: int, layout: str) -> Outputs:
    require_rank(4, x=x)
    require_at_least(1, "upscale_factor", factor)
    _, channels, space = image_parts(x, layout)
    channels = _divided(channels, factor * factor, "the channel count", "upscale_factor")
    return image(x, layout, channels, [product([size, factor]) for size in space])


@infers("PixelUnshuffleInferMeta")
def pixel_unshuffle(x: Tensor, factor: int, layout: str) -> Outputs:
    require_rank(4, x=x)
    _, channels, space = image_parts(x, layout)
    space = [_divided(size, factor, "a side", "downscale_factor") for size in space]
    return image(x, layout, product([channels, factor, factor]), space)


@infers("ChannelShuffleInferMeta")
def channel_shuffle(x: Tensor, groups: int, layout: str) -> Outputs:
    require_rank(4, x=x)
    _divided(x.dims[-1 if channels_last(layout) else 1], groups, "the channel count", "groups")
    return x


@infers("MaxOutInferMeta")
def maxout(x: Tensor, groups: int, axis: int) -> Outputs:
    require_rank(4, x=x)
    if axis not in (1, -1, 3):
        raise Conflict(f"`axis` must be 1, 3 or -1, not {axis}", "axis")
    dims = list(x.dims)
    axis = axis_in(axis, x.rank)
    dims[axis] = _divided(dims[axis], groups, "the channel count", "groups")
    return x.shaped(dims)


@infers("TemporalShiftInferMeta")
def temporal_shift(x: Tensor, segments: int, ratio: float, layout: str) -> Outputs:
    require_rank(4, x=x)
    _divided(x.dims[0], segments, "the batch size", "seg_num")
    if not 0 < ratio < 0.5:
        raise Conflict(f"`shift_ratio` must be between 0 and 0.5, not {ratio:g}", "shift_ratio")
    return x


@infers("AffineChannelInferMeta")
def affine_channel(x: Tensor, scale: Tensor, bias: Tensor, layout: str) -> Outputs:
    if layout in ("NCHW", "NHWC"):
        require_dims([image_parts(x, layout)[1]], scale=scale, bias=bias)
    return x


@infers("PReluInferMeta")
def prelu(x: Tensor, alpha: Tensor, layout: str, mode: str) -> Outputs:
    if mode == "channel":
        wanted = x.dims[1 if layout == "NCHW" else -1]
    else:
        wanted = 1 if mode == "all" else product(x.dims[1:])
    if 0 not in x.dims and differ(product(alpha.dims), wanted):
        raise Conflict(
            f'in mode "{mode}", the size of `alpha` must be {wanted}, not {product(alpha.dims)}', "mode"
        )
    return x


@infers("ShuffleChannelInferMeta")
def same_image(x: Tensor, *_: object) -> Outputs:
    return x


@infers("GridSampleBaseInferMeta")
def grid_sample(x: Tensor, grid: Tensor) -> Outputs:
    require_rank(4, 5, x=x)
    require_dims_even_if_empty([x.dims[0], *[UNKNOWN] * (x.rank - 2), x.rank - 2], grid=grid)
    return x.shaped([*x.dims[:2], *grid.dims[1:-1]])


@infers("AffineGridInferMeta")
def affine_grid(theta: Tensor, size: Ints, *_: object) -> Outputs:
    require_rank(3, input=theta)
    if size:
        require_at_least(0, "output_shape", *size[2:])
        require_dims_even_if_empty([UNKNOWN, len(size) - 2, len(size) - 1], input=theta)
    if not size or None in size:  # Paddle then gives 5 dims, whatever the input
        return theta.shaped(None)
    return theta.shaped([theta.dims[0], *[UNKNOWN] * (len(size) - 2), len(size) - 2])
