"""Processes and temporary files that do not outlive a command."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Within it, a request to end counts as Ctrl-C, so that all clean-up is done."""
    requests = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    heeded = [number for number in requests if signal.getsignal(number) == signal.SIG_DFL]
    for number in heeded:
        signal.signal(number, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory(prefix="pirls-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    finally:
        for number in heeded:
            signal.signal(number, signal.SIG_DFL)


def start(command: str | list[str], **options: Any) -> "subprocess.Popen[bytes]":
    """In a group of its own, so that `end` reaches what it starts, and Ctrl-C reaches only pirls."""
    return subprocess.Popen(command, start_new_session=True, **options)


def end(process: "subprocess.Popen[bytes]") -> None:
    """A runtime can ignore anything gentler."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
