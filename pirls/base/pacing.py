"""Checkpoints in long loops, at which a server can answer something urgent or end the work."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

_T = TypeVar("_T")
_CHECKPOINT: ContextVar[Callable[[], None] | None] = ContextVar("checkpoint", default=None)
_STRIDE = 32


def paced(items: Iterable[_T]) -> Iterable[_T]:
    """The same items, with checkpoints. An exception may end the loop, so it must only read the model."""
    checkpoint = _CHECKPOINT.get()
    return _interrupted(iter(items), checkpoint) if checkpoint else items


def _interrupted(items: Iterator[_T], checkpoint: Callable[[], None]) -> Iterator[_T]:
    for item in items:
        checkpoint()
        yield item
        yield from islice(items, _STRIDE - 1)


@contextmanager
def stopping_at(checkpoint: Callable[[], None] | None) -> Iterator[None]:
    """Have this thread's paced loops call `checkpoint`."""
    token = _CHECKPOINT.set(checkpoint)
    try:
        yield
    finally:
        _CHECKPOINT.reset(token)
