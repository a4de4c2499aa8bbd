"""Keeps Python's garbage collector from scanning a model while it is built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """Pauses the collector. Building a model makes no garbage, yet it would be scanned again as it grows."""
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
_is_claimed = False


def claim_collector() -> None:
    """Says that the process is pirls's own. Until then the collector is the caller's, and is only paused."""
    global _is_claimed
    _is_claimed = True


@contextmanager
def building_model() -> Iterator[None]:
    """Pauses the collector and, if it is claimed, puts the model in the oldest generation unscanned.

    The collector does not count those objects towards a full pass. This does, or dropped models would stay.
    """
    global _unscanned
    if _unscanned > _MOST_UNSCANNED and gc.isenabled():
        _unscanned = 0
        gc.collect()
    with collection_paused():
        yield
        if _is_claimed and not gc.get_freeze_count():  # what is frozen must stay so
            _unscanned += gc.get_count()[0]
            gc.freeze()
            gc.unfreeze()
