"""Messages for a person at a terminal."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from pirls.base.wording import visible

USAGE_ERROR = 2
Paint = Callable[[str, str], str]  # (text, role) to text
_COLOURS = {"error": "1;31", "warning": "1;33", "hint": "1;36", "note": "1", "margin": "34", "path": "1"}
_COLOURS |= {"removed": "31", "added": "32", "changed": "33"}


def painter(stream: TextIO) -> Paint:
    """Colours text if the stream is a terminal that wants that."""
    # Windows's old console, unlike Windows Terminal, would show the codes themselves.
    understood = os.environ.get("TERM") != "dumb" and (os.name != "nt" or "WT_SESSION" in os.environ)
    if stream.isatty() and understood and not os.environ.get("NO_COLOR"):
        return lambda text, role: f"\x1b[{_COLOURS[role]}m{text}\x1b[0m"
    return lambda text, role: text


@contextmanager
def status_line(text: str) -> Iterator[None]:
    """Shows ASCII text on a terminal for as long as the block runs."""
    if not text or not sys.stderr.isatty():
        yield
        return
    sys.stdout.flush()
    try:
        print(text, end="", file=sys.stderr, flush=True)
        yield
    finally:
        print("\r" + " " * len(f"{text}^C"), end="\r", file=sys.stderr, flush=True)


def write_document(text: str) -> None:
    """A pipe or a file gets the text as it is. A terminal gets it `visible`, but for line ends and tabs."""
    if sys.stdout.isatty():
        text = re.sub(r"[^\t\r\n]+|\r(?!\n)", lambda piece: visible(piece[0]), text)
    sys.stdout.write(text)


def complain(message: str, severity: str = "error") -> None:
    print(f"{painter(sys.stderr)(severity, severity)}: {visible(message)}", file=sys.stderr)


def note(message: str) -> None:
    complain(message, "note")
