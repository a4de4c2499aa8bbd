"""The jobs that make, describe and compare tensors, since pirls itself has no NumPy."""

from __future__ import annotations

import zipfile
import zlib
from types import ModuleType
from typing import Any, Dict  # noqa: UP035 - for Python 3.8

import numpy as np

Arrays = Dict[str, Any]  # noqa: UP006
_LEAST_MASK = 1e3
_RELATIVE = {"float16": 1e-2, "float32": 1e-4, "float64": 1e-8, "complex64": 1e-4, "complex128": 1e-8}


def header(_: ModuleType, path: str) -> tuple[str, tuple[int, ...]]:
    with open(path, "rb") as stream:
        array = np.lib.format.read_array(stream)
    return array.dtype.name, array.shape


def run(engine: ModuleType, model: str, weights: str, inputs: list[Any], result: str | None) -> list[Any]:
    outputs = engine.run(model, weights, {name: _input(*rest) for name, *rest in inputs})
    if result:
        with zipfile.ZipFile(
            result, "w"
        ) as archive:  # `savez` has arguments that an output may be named like
            for name, array in outputs.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                    np.lib.format.write_array(stream, array, allow_pickle=False)
    return [_described(name, array) for name, array in outputs.items()]


def _input(dtype: str, shape: list[int], low: float, high: float, seed: str, file: str | None) -> Any:
    if file:
        return np.asarray(np.load(file), dtype, order="C")
    # Only this generator gives the same numbers in every release of NumPy.
    generator = np.random.RandomState(zlib.crc32(seed.encode()))
    numbers = generator.uniform(low, high, shape)
    return np.asarray(numbers if np.dtype(dtype).kind in "fc" else np.floor(numbers), dtype)


def _described(name: str, array: Any) -> list[Any]:
    numbers = np.abs(array) if array.dtype.kind == "c" else array
    nans = int(np.isnan(numbers).sum())
    bounds = [np.nanmin(numbers).item(), np.nanmax(numbers).item()] if nans < array.size else None
    return [name, array.dtype.name, array.shape, bounds, nans]


def differences(
    _: ModuleType, files: list[str], pairs: list[list[str]], atol: float | None, rtol: float | None
) -> list[Any]:
    """For each pair of names: the largest difference, and how many elements are past the tolerance."""
    first, second = map(np.load, files)
    return [_difference(first[one], second[other], atol, rtol) for one, other in pairs]


def _difference(one: Any, other: Any, atol: float | None, rtol: float | None) -> tuple[float, int] | None:
    # Paddle Lite has no tensors without dims.
    if (one.shape or (1,)) != (other.shape or (1,)):
        return None
    if rtol is None:
        rtol = max(_RELATIVE.get(array.dtype.name, 0) for array in (one, other))
    one, other = one.ravel(), other.ravel()
    unequal = (one != other) & ((one == one) | (other == other))
    wide = complex if "c" in (one.dtype.kind, other.dtype.kind) else float
    sizes = np.abs(one.astype(wide))
    sizes[~np.isfinite(sizes)] = 0
    if atol is None:  # rounding errors are as large as the numbers that were summed, also in a sum near 0
        atol = rtol * _usual(sizes)
    gaps = np.abs(one[unequal].astype(wide) - other[unequal].astype(wide))
    gaps[np.isnan(gaps)] = np.inf
    if not _RELATIVE.get(one.dtype.name):  # a float cannot tell large integers apart
        gaps = np.maximum(gaps, one.dtype == other.dtype)
    return float(gaps.max(initial=0)), int((gaps > atol + rtol * sizes[unequal]).sum())


def _usual(sizes: Any) -> float:
    """Their mean, without those of a mask such as -1e9, which lie far beyond the rest."""
    small, large = sizes[sizes < _LEAST_MASK], sizes[sizes >= _LEAST_MASK]
    is_masked = small.any() and large.size and large.min() > 30 * small.max()
    return float((small if is_masked else sizes).mean()) if sizes.size else 0
