"""The jobs that make and describe tensors, since pirls itself has no NumPy."""

from __future__ import annotations

import re
import zipfile
import zlib
from types import ModuleType
from typing import Any, Callable, Dict, Iterable  # noqa: UP035 - for Python 3.8

import numpy as np

Arrays = Dict[str, Any]  # noqa: UP006
Predictor = Callable[[Arrays], Arrays]


def header(_: ModuleType, path: str) -> tuple[str, tuple[int, ...]]:
    with open(path, "rb") as stream:
        array = np.lib.format.read_array(stream)
    return array.dtype.name, array.shape


def run(
    engine: ModuleType,
    model: str,
    weights: str,
    inputs: list[Any],
    result: str | None,
    later: Iterable[tuple[list[Any], str | None]] = (),
) -> list[Any]:
    """Describes the outputs of each run. The `later` inputs and results are those of the same predictor."""
    predictor, found = engine.load(model, weights), []
    for feed, file in [(inputs, result), *later]:
        outputs = predictor({name: _input(*rest) for name, *rest in feed})
        members = member_names([*outputs])
        if file:
            with zipfile.ZipFile(file, "w") as archive:  # an output may be named like an argument of `savez`
                for name, array in outputs.items():
                    with archive.open(f"{members[name]}.npy", "w", force_zip64=True) as stream:
                        np.lib.format.write_array(stream, array, allow_pickle=False)
        found.append([_described(name, members[name], array) for name, array in outputs.items()])
    return found


def member_names(names: list[str]) -> dict[str, str]:
    """For an archive, which someone may unpack: no name is a path, and none is another's."""
    members: dict[str, str] = {}
    for name in names:
        member = re.sub(r"^[.-]+|\.{2,}|[^\w.@-]", "_", name) or "_"
        while member != name and (member in names or member in members.values()):
            member += "_"
        members[name] = member
    return members


def _input(dtype: str, shape: list[int], low: Any, high: Any, seed: str, file: str | None) -> Any:
    if file:
        return np.asarray(np.load(file), dtype, order="C")
    # Only this generator gives the same numbers in every release of NumPy.
    generator = np.random.RandomState(zlib.crc32(seed.encode()))
    numbers = generator.uniform(low, high, shape)
    return np.asarray(numbers if np.dtype(dtype).kind in "fc" else np.floor(numbers), dtype)


def _described(name: str, member: str, array: Any) -> list[Any]:
    numbers = np.abs(array) if array.dtype.kind == "c" else array
    nans = int(np.isnan(numbers).sum())
    bounds = [np.nanmin(numbers).item(), np.nanmax(numbers).item()] if nans < array.size else None
    return [name, array.dtype.name, array.shape, bounds, nans, member]
