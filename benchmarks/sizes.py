"""Working out a program's sizes, against reading it and running the other rules."""

import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.table import Row, Setup, heading
from pirls.analysis.sizes.table import Sizes
from pirls.base.collector import collection_paused
from pirls.models.opening import open_file


def sizes(setup: Setup) -> Iterator[Row | str]:
    """Each repeat is a new process, so that no cache is warm."""
    command = [sys.executable, "-m", __name__, str(setup.program("any-size").json)]
    runs = [map(float, subprocess.check_output(command).split()) for _ in range(setup.repeats)]
    ours, theirs = map(median, zip(*runs, strict=True))
    yield heading("Working out sizes, against the rest of `check`")
    yield Row("any-size", ours, theirs, 1)


def _seconds(path: str) -> tuple[float, float]:
    start = time.process_time()
    document = open_file(path).document
    document.diagnostics(with_sizes=False)
    checked, [program] = time.process_time(), document.source.programs
    with collection_paused():
        _ = Sizes(program, document.table(program)).rules
    return time.process_time() - checked, checked - start


if __name__ == "__main__":
    print(*_seconds(sys.argv[1]))
