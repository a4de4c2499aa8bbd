"""Processes and temporary files that do not outlive a command."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import TimeoutError as OutOfTime
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from pirls.runner.failure import hung

_Result = TypeVar("_Result")
_SECONDS_BETWEEN_LOOKS = 0.2


def paddle_can_open(path: str) -> bool:
    """On Windows, Paddle takes any other path for an empty file."""
    return sys.platform != "win32" or path.isascii()


def _temp() -> str:
    """Where temporary files go. On Windows the usual folder has the user's name in it."""
    if paddle_can_open(usual := tempfile.gettempdir()):
        return usual
    for folder in (os.path.expandvars(each) for each in (r"%SystemRoot%\Temp", "%ProgramData%")):
        with suppress(OSError):  # `tempfile` would go on trying names where it may not write
            os.mkdir(trial := os.path.join(folder, f"pirls-{os.urandom(8).hex()}"))
            os.rmdir(trial)
            return folder
    return usual


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. While it exists, a request to end counts as Ctrl-C, so that clean-up is done."""
    requests = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    heeded = [number for number in requests if signal.getsignal(number) == signal.SIG_DFL]
    for number in heeded:
        signal.signal(number, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory(prefix="pirls-", dir=_temp(), ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    finally:
        for number in heeded:
            signal.signal(number, signal.SIG_DFL)


def start(command: str | list[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Starts a group of processes, all of which `end` reaches, and none of which Ctrl-C does."""
    if sys.platform == "win32":
        from pirls.runner.windows_jobs import JobProcess

        return JobProcess(command, **options)
    return subprocess.Popen(command, start_new_session=True, **options)


def end(process: "subprocess.Popen[bytes]") -> None:
    """Kills what `start` started, since a runtime can ignore anything gentler."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def waited(wait: Callable[[float], _Result], seconds: float) -> _Result:
    """Waits for a process or a future in short spells, since on Windows a wait is deaf to Ctrl-C.

    Raises `Failure` when the time is up.
    """
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        with suppress(subprocess.TimeoutExpired, OutOfTime):
            return wait(min(left, _SECONDS_BETWEEN_LOOKS))
    raise hung(seconds)
