"""Keeps Python's garbage collector from scanning a model while it is built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """Building a model makes no garbage, yet the collector would scan it again and again as it grows."""
    was_enabled = gc.isenabled()
    if was_enabled:  # else another thread's pause could end in between, and this one never would
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


_MOST_UNSCANNED = 500_000  # objects, which is some 40,000 ops

_unscanned = 0


@contextmanager
def building_model() -> Iterator[None]:
    """Also puts the model in the oldest generation unscanned.

    The collector does not count those objects towards a full pass. This does, or dropped models would stay.
    """
    global _unscanned
    if _unscanned > _MOST_UNSCANNED and gc.isenabled():
        _unscanned = 0
        gc.collect()
    with collection_paused():
        yield
        if not gc.get_freeze_count():  # the program around pirls may have frozen its own objects
            _unscanned += gc.get_count()[0]
            gc.freeze()
            gc.unfreeze()
