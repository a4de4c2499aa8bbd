"""Runs whole processes, and measures them."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

PIRLS = str(Path(sys.executable).with_name("pirls"))
_SECONDS_FOR_REPEATS = 4


class Failure(Exception):
    """A process did not do its work, so its time would mean nothing."""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(*command: str | Path, status: int = 0) -> Cost:
    # A child of this process would inherit its peak memory. A child of GNU time does not.
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "--quiet", "--format=%M", f"--output={usage.name}", *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        seconds = time.perf_counter() - start
        if done.returncode != status or b"Traceback" in done.stderr:
            said = done.stderr.decode(errors="replace")[-2000:]
            raise Failure(f"{' '.join(map(str, command))} ended with status {done.returncode}\n{said}")
        return Cost(seconds, int(usage.read()) / 1024)


def median_cost(repeats: int, *command: str | Path, status: int = 0, outputs: Sequence[Path] = ()) -> Cost:
    """A long run varies little, so repeating stops after a few seconds. Each run writes `outputs` anew."""
    costs: list[Cost] = []
    while len(costs) < repeats and sum(cost.seconds for cost in costs) < _SECONDS_FOR_REPEATS:
        for path in outputs:
            path.unlink(missing_ok=True)
        costs.append(run(*command, status=status))
    return Cost(median(cost.seconds for cost in costs), median(cost.megabytes for cost in costs))
