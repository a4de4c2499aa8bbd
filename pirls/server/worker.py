"""The one thread that touches a file's model. Long jobs give way at their checkpoints."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from enum import IntEnum
from functools import partial
from threading import RLock, Thread
from typing import Any, NamedTuple, TypeVar

from pirls.base.pacing import stopping_at

_T = TypeVar("_T")


class Rank(IntEnum):
    """A job gives way to those of an earlier rank. An edit ends all but the quick ones."""

    QUICK = 0  # in order with the edits, and never interrupted
    CHECK = 1
    PART = 2  # as long as a range, or as a value's uses
    WHOLE = 3


class Outdated(Exception):
    """The text has changed since the job was submitted."""


class _Ended(BaseException):
    """Unwinds a job, past any handler of its own faults."""


class _Job(NamedTuple):
    work: Callable[[], object]
    rank: Rank
    revision: int
    future: "Future[Any]"  # pending until the end, so that it can be cancelled at any time


class Worker:
    def __init__(self) -> None:
        self.revision = 0  # counts edits, as they are submitted
        self._queues: list[deque[_Job]] = [deque() for _ in Rank]
        self._lock = RLock()
        self._is_running = False  # an idle file has no thread, since each reserves much memory

    def submit(self, work: Callable[[], _T], rank: Rank) -> "Future[_T]":
        """`work` must leave the model as it is. The future may raise `Outdated`."""
        future: Future[_T] = Future()
        with self._lock:
            self._queues[rank].append(_Job(work, rank, self.revision, future))
            if not self._is_running:
                Thread(target=self._serve, daemon=True).start()
                self._is_running = True
        return future

    def edit(self, work: Callable[[], None]) -> "Future[None]":
        """`work` runs once every interrupted job has ended."""
        with self._lock:
            self.revision += 1
            return self.submit(work, Rank.QUICK)

    def _serve(self) -> None:
        while waiting := self._first_queue():
            self._run(waiting.popleft())

    def _first_queue(self) -> deque[_Job] | None:
        with self._lock:
            waiting = next(filter(None, self._queues), None)
            self._is_running = waiting is not None
            return waiting

    def _run(self, job: _Job) -> None:
        with suppress(InvalidStateError):  # it was cancelled
            try:
                self._end_if_unwanted(job)
                with stopping_at(partial(self._give_way, job) if job.rank else None):
                    result = job.work()
            except _Ended:
                job.future.set_exception(Outdated())
            except Exception as error:
                job.future.set_exception(error)
            else:
                job.future.set_result(result)

    def _give_way(self, job: _Job) -> None:
        while True:
            with self._lock:  # else an edit could slip in between the test and the choice
                self._end_if_unwanted(job)
                waiting = next(filter(None, self._queues[: job.rank]), None)
            if waiting is None:
                return
            self._run(waiting.popleft())

    def _end_if_unwanted(self, job: _Job) -> None:
        if job.future.cancelled() or (job.rank and job.revision != self.revision):
            raise _Ended
