"""The job that says how far two tensors differ."""

from __future__ import annotations

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

_LEAST_MASK = 1e3
_RELATIVE = {"float16": 1e-2, "float32": 1e-4, "float64": 1e-8, "complex64": 1e-4, "complex128": 1e-8}
_NOISE_SPREAD = 16  # how far one rounding error may lie above their mean


class Difference(NamedTuple):
    largest: float
    excess: int  # the number of elements past the tolerance
    is_reordered: bool = False


def between(
    _: ModuleType,
    files: list[str],
    pairs: list[list[str]],
    boxes: list[str],
    atol: float | None,
    rtol: float | None,
) -> list[Difference | None]:
    """The difference of each pair of members, or None for other shapes. `boxes` are detections."""
    first, second = map(np.load, files)
    arrays = [(first[one], second[other]) for one, other in pairs]
    found = [_difference(*each, atol, rtol) for each in arrays]
    for at, (one, other) in enumerate(arrays):
        if not _differs(found[at]) or not _are_detections(one, is_known=pairs[at][0] in boxes):
            continue
        order = _matching_rows(one, other, _images(one, [each for each, _ in arrays]))
        for index, (ours, theirs) in enumerate(arrays):  # a box's label or index may be another output
            before = found[index]
            if before and before.excess and ours.shape[: one.ndim - 1] == one.shape[:-1]:
                moved = theirs.reshape(len(order), -1)[order].reshape(theirs.shape)
                after = _difference(ours, moved, atol, rtol)
                if after and after.excess < before.excess:
                    found[index] = after._replace(is_reordered=True)
    return found


def moves(_: ModuleType, files: list[str], members: list[str]) -> bool:
    """Whether a later file holds other numbers than the first, by more than a comparison lets pass."""
    first, *later = map(np.load, files)
    found = (_difference(first[name], other[name], None, None) for other in later for name in members)
    return any(each is None or each.excess for each in found)


def _differs(difference: Difference | None) -> bool:
    return bool(difference and difference.excess)


def _difference(one: Any, other: Any, atol: float | None, rtol: float | None) -> Difference | None:
    one, other = np.atleast_1d(one, other)  # Paddle Lite has no tensors without dims
    if one.shape != other.shape:
        return None
    one, other = np.atleast_2d(one, other)
    if rtol is None:
        rtol = max(_RELATIVE.get(array.dtype.name, 0) for array in (one, other))
    unequal = (one != other) & ((one == one) | (other == other))
    if not unequal.any():
        return Difference(0, 0)
    wide = complex if "c" in (one.dtype.kind, other.dtype.kind) else float
    sizes = np.abs(one.astype(wide))
    sizes[~np.isfinite(sizes)] = 0
    gaps = np.abs(one[unequal].astype(wide) - other[unequal].astype(wide))
    gaps[np.isnan(gaps)] = np.inf
    if not _RELATIVE.get(one.dtype.name):  # a float cannot tell large integers apart
        gaps = np.maximum(gaps, one.dtype == other.dtype)
    slack = _rounding(sizes, unequal, gaps, rtol) if atol is None else atol
    return Difference(float(gaps.max()), int((gaps > slack + rtol * sizes[unequal]).sum()))


def _rounding(sizes: Any, unequal: Any, gaps: Any, rtol: float) -> Any:
    """The absolute tolerance of each unequal element.

    A sum near 0 has the rounding errors of its terms, so an element goes by its row or column. All of a small
    column may be such sums, so it may also be as noisy as the elements that agree are seen to be.
    """
    plain, nearby = _unmasked(sizes), np.full(sizes.shape, np.inf)
    for axis in range(sizes.ndim):
        others = tuple(each for each in range(sizes.ndim) if each != axis)
        nearby = np.minimum(nearby, plain.mean(others, keepdims=True))
    own = rtol * nearby[unequal]
    honest = gaps[gaps <= own + rtol * sizes[unequal]]
    noise = max(_NOISE_SPREAD * honest.mean() if honest.size else 0, rtol / 10)
    return np.maximum(own, min(noise, rtol * plain.mean()))


def _unmasked(sizes: Any) -> Any:
    """The sizes of a mask such as -1e9, which lie far beyond the rest, become the mean of the rest."""
    small, large = sizes[sizes < _LEAST_MASK], sizes[sizes >= _LEAST_MASK]
    is_masked = small.any() and large.size and large.min() > 30 * small.max()
    return np.where(sizes < _LEAST_MASK, sizes, small.mean()) if is_masked else sizes


def _are_detections(array: Any, *, is_known: bool) -> bool:
    """A row is a class, a score and 2 or 4 corners; or else corners, a score and a class."""
    if array.dtype.kind != "f" or array.ndim not in (2, 3) or array.shape[-1] < 4:
        return False
    layouts = ((array[..., label], array[..., score]) for label, score in ((0, 1), (-1, -2)))
    return is_known or (
        array.shape[-1] in (6, 10)
        and any(
            (labels == np.round(labels)).all() and (abs(scores - 0.5) <= 0.5).all() and (scores % 1).any()
            for labels, scores in layouts
        )
    )


def _images(boxes: Any, outputs: list[Any]) -> Any:
    """The image that each box belongs to. In a flat list, another output counts each image's boxes."""
    if boxes.ndim == 3:
        return np.repeat(np.arange(len(boxes)), boxes.shape[1])
    for counts in outputs:
        is_count = counts.dtype.kind == "i" and counts.ndim == 1 and counts.sum() == len(boxes)
        if is_count and counts.min() >= 0 and (len(counts) < len(boxes) or counts.max() == 1):
            return np.repeat(np.arange(len(counts)), counts)
    return np.zeros(len(boxes))


def _matching_rows(one: Any, other: Any, images: Any) -> Any:
    """For each row of `one`, a row of `other` in the same image. The nearest pairs choose first."""
    ours, theirs = (np.nan_to_num(each.reshape(len(images), -1)).astype(float) for each in (one, other))
    scales = np.abs(ours).mean(0) + 1e-30

    def distances(row: Any, among: Any) -> Any:
        return (np.abs(theirs[among] - ours[row]) / scales).max(1)

    order = np.arange(len(images))
    for image in np.unique(images):
        rows = free = np.flatnonzero(images == image)
        for row in rows[np.argsort([distances(each, rows).min() for each in rows], kind="stable")]:
            nearest = distances(row, free).argmin()
            order[row], free = free[nearest], np.delete(free, nearest)
    return order
