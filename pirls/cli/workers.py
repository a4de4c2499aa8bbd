"""Runs one job for each file, in several processes where that pays."""

import os
import signal
import sys
from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

from pirls.base.collector import claim_collector
from pirls.base.findings import Error

Job = TypeVar("Job")
Result = TypeVar("Result")

# A process takes about as long to start and warm its caches as to check this many bytes.
_BYTES_PER_WORKER = 1 << 20
_MOST_WORKERS = 16  # each holds a whole model in memory
_PATIENCE = 0.5  # seconds between looks at whether the workers are alive


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def worker_count(paths: Sequence[str]) -> int:
    """How many processes should share these files. 1 means this process alone."""
    if not all(map(os.path.isfile, filter(os.path.exists, paths))) or "-" in paths:
        return 1  # a worker may not have this process's pipes
    sizes = sorted(map(os.path.getsize, filter(os.path.exists, paths)))
    beside_largest = sum(sizes[:-1])
    return max(1, min(_cores(), _MOST_WORKERS, len(sizes), 1 + beside_largest // _BYTES_PER_WORKER))


def _follow_parent() -> None:
    """A worker ends quietly when its parent does, even if that is killed."""
    import multiprocessing
    import threading

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends Ctrl-C to every process
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _start_worker() -> None:
    claim_collector()
    _follow_parent()


def in_order(
    work: Callable[[Job], Result], jobs: Sequence[Job], workers: int
) -> Generator[Result, None, None]:
    """Close the generator to end the workers. They can be ended at any moment, so `work` must not write."""
    if workers == 1:
        yield from map(work, jobs)
        return
    import multiprocessing

    with multiprocessing.Pool(workers, _start_worker) as pool:
        processes = multiprocessing.active_children()
        results = pool.imap(work, jobs)
        while True:
            try:
                yield results.next(_PATIENCE)
            except StopIteration:
                return
            except multiprocessing.TimeoutError:
                if not all(process.is_alive() for process in processes):  # the pool would wait for ever
                    raise Error("a worker process was killed, perhaps for lack of memory") from None
