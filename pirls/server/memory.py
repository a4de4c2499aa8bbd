"""Chooses when to collect garbage. A model is full of cycles, and a scan of one stops every thread."""

import asyncio
import gc
import sys

_REST = 2.0  # seconds without a message that count as a pause in typing
_NEVER = 1 << 30
# How far the number of objects may grow before a collection: in a pause, and at any time.
_UNTIDY, _BURSTING = 1.05, 1.6


def postpone_full_collections() -> None:
    gc.set_threshold(*gc.get_threshold()[:2], _NEVER)


class Collector:
    """Call it from the loop."""

    def __init__(self) -> None:
        self._live = sys.getallocatedblocks()
        self._is_owed = False
        self._timer: asyncio.TimerHandle | None = None

    def loaded(self) -> None:
        """What has grown is a new file's model, not garbage."""
        self._live = sys.getallocatedblocks()

    def released(self) -> None:
        self._is_owed = True
        self.busy()

    def busy(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_REST, self._collect_beyond, _UNTIDY)

    def checked(self) -> None:
        """Edits that rebuild the model leave the old one behind, too much to keep until a pause."""
        self._collect_beyond(_BURSTING)
        self.busy()

    def _collect_beyond(self, growth: float) -> None:
        if not gc.isenabled():  # a model is being built
            self.busy()
        elif (self._is_owed and growth == _UNTIDY) or sys.getallocatedblocks() > self._live * growth:
            gc.collect()
            self._live, self._is_owed = sys.getallocatedblocks(), False
