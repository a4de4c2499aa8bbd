"""Learns what a log puts before each line from what stands before its ops."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pirls.text.lines.masking import is_common_prefix, visible

_HEAD = r'\((?:%\w+(?:, %\w+)*)?\) = "[\w.()]+" ?[(\[]'
_OP = re.compile(_HEAD)
# What Paddle prints next to an op: another one, a brace, perhaps with a title, or arguments.
_NEIGHBOUR = rf"(?:\s*(?:{_HEAD}|[}}^%]|\{{ \()|.*\{{\s*$)"
_PLAUSIBLE = re.compile(r"(?!\s*(?://|[{}^%]|\(%))(?=.*\w).*[\s:|\]>]")
_PIECE = re.compile(r"\w+|\S")
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)  # several times as quick as on a string
_LONGEST = 400
REACH = 2  # how many lines away an op's neighbour may be


def learned_prefixes(lines: Sequence[str], start: int, stop: int) -> set[str]:
    """A pattern for each prefix that an op in the range shares with a neighbour, but for its numbers."""
    found: set[str] = set()
    for index in range(max(start, 0), min(stop, len(lines))):
        line = lines[index]
        if line.startswith("    (%") or (end := line.find(') = "')) < 0:
            continue
        width = line.rfind("(", 0, end)
        if not 0 < width <= _LONGEST:
            continue
        pattern = _pattern_of(line[:width].encode("utf-8", "replace").translate(_ZEROS))
        if pattern and pattern not in found and _OP.match(line, width):
            around = (*lines[max(index - REACH, 0) : index], *lines[index + 1 : index + 1 + REACH])
            if any(re.match(pattern + _NEIGHBOUR, visible(other)) for other in around):
                found.add(pattern)
    return found


@lru_cache(maxsize=512)
def _pattern_of(zeroed: bytes) -> str | None:
    prefix = visible(zeroed.decode("utf-8"))
    if not _PLAUSIBLE.fullmatch(prefix) or is_common_prefix(prefix):
        return None
    return "".join(r"[ \t]*" + _piece(piece) for piece in _PIECE.findall(prefix))


def _piece(text: str) -> str:
    """A word with a digit is a time, a counter or an id, and so differs between lines."""
    if "0" in text:
        return r"(?=\w*\d)\w+\b"
    return re.escape(text) + (r"\b" if text[-1].isalnum() else "")
