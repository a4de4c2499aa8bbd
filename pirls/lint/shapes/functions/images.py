"""Ops that resize, pad or rearrange an image."""

import struct
from collections.abc import Sequence

from pirls.lint.shapes.functions.windows import channels_last, image, image_parts
from pirls.lint.shapes.tensors import UNKNOWN, Conflict, Ints, Outputs, Tensor, axis_in, infers, product


def _as_float32(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])


def _scaled(size: int, scale: float) -> int:
    """Unknown where it matters in which precision Paddle multiplies."""
    sizes = {int(size * scale), int(size * _as_float32(scale)), int(_as_float32(size * _as_float32(scale)))}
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
    *_: object,
) -> Outputs:
    _batch, channels, space = image_parts(x, layout)
    count = len(space)
    if layout in ("NWC", "NDHWC"):
        return x.shaped(None)
    if not size_tensors and (out_size or scale_tensor):
        sizes = [UNKNOWN] * count
    elif scale and not size_tensors:
        sizes = [_scaled(size, factor) for size, factor in zip(space, scale[:count], strict=True)]
    else:
        sizes = [size or UNKNOWN for size in (depth, height, width)[-count:]]
    return image(x, layout, channels, sizes)


def _padded(dims: Sequence[int], paddings: Sequence[int | None]) -> list[int]:
    return [
        UNKNOWN if dim < 0 or before is None or after is None else dim + before + after
        for dim, before, after in zip(dims, paddings[::2], paddings[1::2], strict=True)
    ]


@infers("PadInferMeta")
def pad(x: Tensor, paddings: Sequence[int], *_: object) -> Outputs:
    if len(paddings) != 2 * x.rank:
        raise Conflict(f"{x.rank} dims need {2 * x.rank} paddings, not {len(paddings)}", "paddings")
    return x.shaped(_padded(x.dims, paddings))


@infers("Pad3dInferMeta")
def pad3d(x: Tensor, paddings: Ints, mode: str, value: float, layout: str) -> Outputs:
    if x.rank != 5:
        raise Conflict(f"the input needs 5 dims, not {x.rank}")
    _, channels, space = image_parts(x, layout)
    return image(x, layout, channels, _padded(space[::-1], paddings or [None] * 6)[::-1])


def _divided(size: int, parts: int, what: str, attribute: str) -> int:
    if size > 0 and size % parts:
        raise Conflict(f"{what}, {size}, is not a multiple of {parts}", attribute)
    return size // parts if size >= 0 else UNKNOWN


@infers("PixelShuffleInferMeta")
def pixel_shuffle(x: Tensor, factor: int, layout: str) -> Outputs:
    _, channels, space = image_parts(x, layout)
    channels = _divided(channels, factor * factor, "the channel count", "upscale_factor")
    return image(x, layout, channels, [product([size, factor]) for size in space])


@infers("PixelUnshuffleInferMeta")
def pixel_unshuffle(x: Tensor, factor: int, layout: str) -> Outputs:
    _, channels, space = image_parts(x, layout)
    space = [_divided(size, factor, "a side", "downscale_factor") for size in space]
    return image(x, layout, product([channels, factor, factor]), space)


@infers("ChannelShuffleInferMeta")
def channel_shuffle(x: Tensor, groups: int, layout: str) -> Outputs:
    _divided(x.dims[-1 if channels_last(layout) else 1], groups, "the channel count", "groups")
    return x


@infers("MaxOutInferMeta")
def maxout(x: Tensor, groups: int, axis: int) -> Outputs:
    dims = list(x.dims)
    axis = axis_in(axis, x.rank)
    dims[axis] = _divided(dims[axis], groups, "the channel count", "groups")
    return x.shaped(dims)


@infers("TemporalShiftInferMeta", "ShuffleChannelInferMeta", "AffineChannelInferMeta", "PReluInferMeta")
def same_image(x: Tensor, *_: object) -> Outputs:
    return x


@infers("GridSampleBaseInferMeta")
def grid_sample(x: Tensor, grid: Tensor) -> Outputs:
    return x.shaped([*x.dims[:2], *grid.dims[1:-1]])


@infers("AffineGridInferMeta")
def affine_grid(theta: Tensor, size: Ints, *_: object) -> Outputs:
    if not size or None in size:  # Paddle then gives 5 dims, whatever the input
        return theta.shaped(None)
    return theta.shaped([theta.dims[0], *[UNKNOWN] * (len(size) - 2), len(size) - 2])
