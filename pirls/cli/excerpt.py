"""A source line, cut to fit a terminal, with carets under a part of it."""

import unicodedata

from pirls.base.wording import visible

_WIDTH = 100  # terminal cells
_LEAD = 40  # cells kept before the carets when the line's start has to go


def _shown(text: str) -> list[str]:
    return ["    " if character == "\t" else visible(character) for character in text]


def _cells(text: str) -> int:
    return sum(
        0 if unicodedata.category(c) in ("Mn", "Me") else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def _fitting(pieces: list[str], room: int) -> list[str]:
    for count, piece in enumerate(pieces):
        room -= _cells(piece)
        if room < 0:
            return pieces[:count]
    return pieces


def excerpt(line: str, start: int, end: int) -> tuple[str, str]:
    """The text to show and the carets to go under it, for a range of code points counted from 0."""
    start = min(start, len(line))
    # Only what could be shown is looked at: a model's JSON is one line of megabytes.
    after = _shown(line[start : start + _WIDTH])
    room_before = max(_LEAD, _WIDTH - _cells("".join(after)))
    if start + min(end - start, _LEAD) <= _WIDTH - _LEAD // 2:
        room_before = max(room_before, _WIDTH - _LEAD // 2)
    before = _fitting(_shown(line[max(start - _WIDTH, 0) : start])[::-1], room_before)[::-1]
    lead = ("…" if len(before) < start else "") + "".join(before)
    after = _fitting(after, _WIDTH + 1 - _cells(lead))
    tail = "…" if start + len(after) < len(line) else ""
    marked = _cells("".join(after[: max(end - start, 0)]))
    return lead + "".join(after) + tail, " " * _cells(lead) + "^" * max(marked, 1)
