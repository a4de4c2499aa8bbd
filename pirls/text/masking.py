"""Hides what logs and web pages add to a line, and maps columns between the line and its masked form."""

import re

from pirls.text.grammar import QUOTED

_OPEN_STRING = r'"[^"]*(?:(?<=\\)"[^"]*)*$'
_INVISIBLE = re.compile(rf"{_OPEN_STRING}|{QUOTED}|(\x1b\[[0-9;]*[A-Za-z]|[\ufeff\u200b])")
_PREFIX = re.compile(
    r"(?:\d+: )?"  # CTest
    r"(?:[IWEF]\d{4,8} [\d:.]+ +\d+ [\w.-]+:\d+\] ?)?"  # glog
)


def masked(line: str) -> str:
    """A prefix turns into spaces, and invisible characters outside strings go."""
    if not line.isprintable():
        line = _INVISIBLE.sub(lambda match: "" if match[1] else match[0], line)
    prefix = _PREFIX.match(line)
    return " " * prefix.end() + line[prefix.end() :] if prefix and prefix.end() else line


def _hidden(line: str) -> list[tuple[int, int]]:
    return [match.span() for match in _INVISIBLE.finditer(line) if match[1]]


def original_column(line: str, column: int, *, is_end: bool = False) -> int:
    for start, end in _hidden(line):
        if start < column + (not is_end):
            column += end - start
    return column


def masked_column(line: str, column: int) -> int:
    return column - sum(min(end, column) - start for start, end in _hidden(line) if start < column)
