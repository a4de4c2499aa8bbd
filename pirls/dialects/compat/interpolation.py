"""Keeps an interpolation's result across Paddle 3.3, which multiplies by `scale` in f64 instead of f32.

An output size is the product, cut to an integer, so the last bit of a scale can change it. Every release
steps through the input by 1 / scale in f32.
"""

import math
from array import array
from functools import lru_cache
from typing import NamedTuple

from pirls.dialects.releases import Release
from pirls.ir.attributes import Attribute, from_plain, to_f32
from pirls.ir.operations import Operation, Value, best_type
from pirls.ir.types import ShapedType

LARGEST_SIZE = 16_384
_INPUT_SIZES = range(1, LARGEST_SIZE + 1)
_F64_SINCE = 4  # a format version
_METHODS = {
    f"{dialect}.{method}_interp{suffix}": method
    for dialect, suffix in (("pd_op", ""), ("pd_op", "_grad"), ("onednn_op", ""))
    for method in ("nearest", "linear", "bilinear", "bicubic", "trilinear")
}
_OUT_SIZE, _SIZE_TENSOR, _SCALE_TENSOR = 1, 2, 3  # operands
_LARGEST_TRACED_SCALE = 16  # beyond it, there are too many pixels to compare one by one


class _Axis(NamedTuple):
    """What a scale decides along one axis of an op."""

    scale: float
    is_f64: bool  # in the source
    declared: int  # the input's size, or -1
    sets_size: bool
    sampling: str | None  # the method, if the scale decides where it samples


class _Deviation(NamedTuple):
    """How the target release's result differs under some scale. The smallest deviation sorts first."""

    at_declared_size: bool
    wrong_sizes: int
    samples_elsewhere: bool
    example: str


class Rescaled(NamedTuple):
    """An interpolation's `scale` for another release."""

    scale: Attribute
    difference: str | None  # that is left; it follows the op's name


def rescaled(op: Operation, source: Release, target: Release) -> Rescaled | None:
    """The `scale` that best keeps the op's result in the target release. None if there is no choice."""
    axes = _axes(op, _attribute_scales(op), source, target)
    if not axes:
        return None
    scales = [_closest(axis) for axis in axes]
    kind = "f32[]" if axes[0].is_f64 else "f64[]"
    return Rescaled(from_plain(kind, tuple(scales)), _difference(axes, scales, source, target))


def difference_as_loaded(op: Operation, source: Release, target: Release) -> str | None:
    """What a newer Paddle changes by widening the `scale` of a file that was not converted."""
    axes = _axes(op, _attribute_scales(op), source, target)
    return _difference(axes, [axis.scale for axis in axes], source, target)


def difference_by_scale_tensor(op: Operation, source: Release, target: Release) -> str | None:
    """How a scale that is an operand acts differently. It is f32 in every release, so nothing cures that."""
    if not _crosses(op, source, target) or op.operands[_SIZE_TENSOR] or op.operands[_OUT_SIZE]:
        return None
    tensor = op.operands[_SCALE_TENSOR]
    if tensor is None:
        return None
    held = tensor.op.attributes.get("value") if tensor.op.name == "pd_op.full" else None
    if held and held.kind in ("f32", "f64"):
        scale = to_f32(held.value)
        return _difference(_axes(op, (scale,), source, target), [scale], source, target)
    older, newer = sorted((source, target))
    return (
        f"multiplies by its scale tensor in f32 in Paddle {older.name}, and in f64 in {newer.name}, "
        "where a scale such as 0.7 can give a size that is one less"
    )


def spatial_dims(op: Operation, value: Value | None) -> tuple[int, ...]:
    """The spatial dims of an interpolation's input or output. Empty if its type does not say."""
    type = best_type(value) if value else None
    if not isinstance(type, ShapedType):
        return ()
    layout = op.attributes.get("data_format")
    return type.dims[1:-1] if layout and str(layout.value).endswith("C") else type.dims[2:]


def is_interpolation(name: str) -> bool:
    return name in _METHODS


def _crosses(op: Operation, source: Release, target: Release) -> bool:
    has_scale = is_interpolation(op.name) and len(op.operands) > _SCALE_TENSOR
    return has_scale and (source.version < _F64_SINCE) != (target.version < _F64_SINCE)


def _attribute_scales(op: Operation) -> tuple[float, ...]:
    held = op.attributes.get("scale")
    if not held or held.kind != "array" or any(op.operands[_SIZE_TENSOR : _SCALE_TENSOR + 1]):
        return ()
    return tuple(each.value if each.kind in ("f32", "f64") else math.nan for each in held.value)


def _axes(op: Operation, scales: tuple[float, ...], source: Release, target: Release) -> list[_Axis]:
    if not _crosses(op, source, target) or not all(1 / LARGEST_SIZE <= s <= LARGEST_SIZE for s in scales):
        return []
    aligned = op.attributes.get("align_corners")
    sampling = None if aligned and aligned.value is True else _METHODS[op.name]
    dims = (*spatial_dims(op, op.operands[0]), *[-1] * len(scales))
    is_f64, sets_size = source.version >= _F64_SINCE, op.operands[_OUT_SIZE] is None
    return [_Axis(scale, is_f64, dim, sets_size, sampling) for scale, dim in zip(scales, dims, strict=False)]


def _difference(axes: list[_Axis], scales: list[float], source: Release, target: Release) -> str | None:
    if not axes:
        return None
    worst, axis = max(zip(map(_deviation, axes, scales), axes, strict=True), key=lambda pair: pair[0])
    subject = f"with the scale {axis.scale:.7g}"
    if worst.wrong_sizes:
        return f"{subject} {worst.example.format(source=source.name, target=target.name)}"
    if worst.samples_elsewhere:
        where = (
            "picks some other pixels" if axis.sampling == "nearest" else "samples at slightly other places"
        )
        return f"{subject} {where} in Paddle {target.name} than in {source.name}"
    return None


@lru_cache(maxsize=256)
def _closest(axis: _Axis) -> float:
    if not any(_deviation(axis, plain := axis.scale if not axis.is_f64 else to_f32(axis.scale))):
        return plain
    candidates = _f32_around(plain) if axis.is_f64 else _f64_candidates(plain)
    return min((plain, *candidates), key=lambda scale: _deviation(axis, scale)[:3])


def _f32_around(number: float) -> list[float]:
    """The f32 below an f32, and the one above."""
    [bits] = array("i", array("f", [number]).tobytes())
    return [*array("f", array("i", [bits - 1, bits + 1]).tobytes())]


def _f64_candidates(scale: float) -> list[float]:
    """The f64 scales worth trying: those where the intervals that keep all sizes and the step overlap."""
    sizes = _sizes(scale, is_f64=False)
    low = max(size / given for given, size in zip(_INPUT_SIZES, sizes, strict=True))
    high = min((size + 1) / given for given, size in zip(_INPUT_SIZES, sizes, strict=True))
    step = to_f32(1 / scale)
    most, least = (2 / (step + neighbour) for neighbour in _f32_around(step))
    start, end = max(low, least), min(high, most)
    return [float(f"{scale:.7g}"), float(f"{start * (1 + 1e-12):.13g}"), (start + end) / 2, low * (1 + 1e-14)]


@lru_cache(maxsize=16)
def _sizes(scale: float, is_f64: bool) -> list[int]:
    products = [size * scale for size in _INPUT_SIZES]
    return [*map(int, products if is_f64 else array("f", products))]


@lru_cache(maxsize=256)
def _deviation(axis: _Axis, scale: float) -> _Deviation:
    elsewhere = _samples_elsewhere(axis, scale)
    before, after = _sizes(axis.scale, axis.is_f64), _sizes(scale, not axis.is_f64)
    if not axis.sets_size or before == after:
        return _Deviation(False, 0, elsewhere, "")
    wrong = [given for given, old, new in zip(_INPUT_SIZES, before, after, strict=True) if old != new]
    given = axis.declared if axis.declared in wrong else wrong[0]
    example = (
        f"turns a size of {given} into {before[given - 1]} in Paddle {{source}}, "
        f"and into {after[given - 1]} in {{target}}"
    )
    if axis.declared in _INPUT_SIZES and given != axis.declared:
        example += f" (but they agree on the declared size, {axis.declared})"
    return _Deviation(given == axis.declared, len(wrong), elsewhere, example)


def _samples_elsewhere(axis: _Axis, scale: float) -> bool:
    old, new = to_f32(1 / axis.scale), to_f32(1 / scale)
    if axis.sampling is None or old == new:
        return False
    if axis.sampling != "nearest" or scale > _LARGEST_TRACED_SCALE:
        return True
    pixels = range(int(LARGEST_SIZE * scale))
    return any(int(to_f32(old * pixel)) != int(to_f32(new * pixel)) for pixel in pixels)
