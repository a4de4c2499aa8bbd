"""Chooses when to collect garbage. A model is full of cycles, and a scan of one stops every thread."""

import asyncio
import gc
import sys

from pirls.base.caches import empty_caches

_REST = 2.0  # seconds without a message that count as a pause in typing
_NEVER = 1 << 30
# The garbage, as a share of what is in use, that is worth a collection: in a pause, and at any time.
_UNTIDY, _BURSTING = 0.05, 0.6
_CHECKS_REMEMBERED = 1000


def postpone_full_collections() -> None:
    gc.set_threshold(*gc.get_threshold()[:2], _NEVER)


class Collector:
    """Call it from the loop. A model's size is that of its text."""

    def __init__(self) -> None:
        self._blocks = sys.getallocatedblocks()  # when there was last no garbage to speak of
        self._held = self._dropped = self._checks = 0
        self._timer: asyncio.TimerHandle | None = None

    def hold(self, size: int) -> None:
        self._held += size

    def loaded(self) -> None:
        """What has grown is a new file's model, not garbage."""
        self._blocks = sys.getallocatedblocks()

    def drop(self, size: int) -> None:
        self._held -= size
        self._dropped += size
        self.worked()

    def worked(self) -> None:
        """An edit that rebuilds a model leaves the old one behind, and the next pause may be far off."""
        self._checks += 1
        if self._checks % _CHECKS_REMEMBERED == 0:
            empty_caches()
        self._collect_beyond(_BURSTING)
        self.busy()

    def busy(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_REST, self._collect_beyond, _UNTIDY)

    def _collect_beyond(self, share: float) -> None:
        if not gc.isenabled():  # a model is being built
            self.busy()
        elif self._dropped > self._held * share or sys.getallocatedblocks() > self._blocks * (1 + share):
            if self._dropped > self._held:
                empty_caches()
            gc.collect()
            self._blocks, self._dropped = sys.getallocatedblocks(), 0
