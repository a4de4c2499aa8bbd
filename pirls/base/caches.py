"""Caches of what files hold, which a process that lives long must be able to empty."""

from collections.abc import Callable
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_emptiers: list[Callable[[], None]] = []


def content_cache(size: int) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """An `lru_cache` that `empty_caches` empties, so nothing may depend on what it holds."""

    def register(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        cached = lru_cache(maxsize=size)(function)
        _emptiers.append(cached.cache_clear)
        return cast("Callable[_Arguments, _Result]", cached)

    return register


def empty_caches() -> None:
    """Empties every `content_cache`, which would keep half-typed lines and closed files until it was full."""
    for empty in _emptiers:
        empty()
