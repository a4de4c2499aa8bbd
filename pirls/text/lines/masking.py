"""Hides what logs and web pages add to a line, and maps columns between the line and its masked form."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pirls.text.parsing.grammar import QUOTED

_OPEN_STRING = r'"[^"]*(?:(?<=\\)"[^"]*)*$'
_COLOUR = r"(?:\x1b|\^\[|␛)\[[0-9;]*[A-Za-z]"  # also as `cat -v` and web pages show it
_INVISIBLE = re.compile(rf"{_OPEN_STRING}|{QUOTED}|({_COLOUR}|[\ufeff\u200b])")
_LEVEL = r"(?:DEBUG|INFO|WARN(?:ING)?|ERROR|CRITICAL)"
_TIME = r"(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_PLACE = r"[\w./-]+:\d+"
# These count even on a line of their own, such as a title. `prefixes.py` learns any other from the ops.
_PREFIXES = (
    rf"[IWEF]\d{{4,8}} [\d:.]+ +\w+ +{_PLACE}\]",  # glog
    rf"{_TIME}(?: - [\w.]+(?= - ))?(?: ?- ?{_LEVEL}(?: -|:))?",  # CI, Python's logging
    rf"{_LEVEL}(?::[\w.]+:|:| +[\w.]+:{_PLACE}| (?=\d{{4}}-))",  # Python's logging, pytest's capture of it
    rf"{_PLACE}(?:\]| -(?= )|:)",  # the launcher's logging, `grep -Hn`
    r"\w+\.(?:cc|cu|h):\d+(?= )",  # glog's, cut down to the place
    r"\[[\w :.,/+-]*[\w ]\](?:<std(?:out|err)>)?(?::| -(?= )|(?![,\]}]))",  # ranks, times, levels
    r"\(\w+ pid=\d+[^()]*\)",  # Ray's workers
    r"\w[\w.-]* +\|(?= |$)",  # Docker Compose, numbered listings
    r"\d+(?::|\t|-(?=[ {}])|(?= +(?:[({}^.]|$))|$)",  # CTest, line numbers
    r"LAUNCH(?= )|>|[E#](?= |$)",  # the launcher, Markdown's quotes, pytest's failures, comments
)
# Such as `Running op: `. It counts only before a whole head, since any prose could pass for one.
_LABEL = r"""(?!\s*//)[^"%`{}]*[:：](?= *\((?:%\w+(?:, %\w+)*)?\) = "[\w.()]+" )"""
_COMMON = rf"(?: *(?:{'|'.join(_PREFIXES)}) ?){{0,6}}"
_MOST_LEARNED = 256

Prefixes = re.Pattern[str]


def visible(line: str) -> str:
    """Without the invisible characters outside its strings."""
    if line.isprintable() and "^[" not in line and "␛" not in line:
        return line
    return _INVISIBLE.sub(lambda match: "" if match[1] else match[0], line)


def is_common_prefix(text: str) -> bool:
    found = re.match(_COMMON, text + "(")
    return bool(found and not text[found.end() :].strip())


def prefixes_with(learned: Iterable[str]) -> Prefixes:
    """Matches all that stands before what Paddle printed."""
    shortest = sorted(learned, key=lambda pattern: (len(pattern), pattern))[:_MOST_LEARNED]
    first = rf"(?:(?:{'|'.join(reversed(shortest))})[ \t]?)?" if shortest else ""
    return re.compile(rf"{first}{_COMMON}(?:{_LABEL} *)?")


def split_prefix(line: str, prefixes: Prefixes) -> tuple[int, str]:
    """The width of the line's prefix, and the visible line with spaces in its place."""
    line = visible(line)
    prefix = prefixes.match(line)
    width = prefix.end() if prefix else 0
    return width, " " * width + line[width:] if width else line


def masked(line: str, prefixes: Prefixes) -> str:
    return split_prefix(line, prefixes)[1]


@lru_cache(maxsize=16)  # for the many findings that one line may have
def _hidden(line: str) -> list[tuple[int, int]]:
    return [match.span() for match in _INVISIBLE.finditer(line) if match[1]]


def original_column(line: str, column: int, *, is_end: bool = False) -> int:
    for start, end in _hidden(line):
        if start < column + (not is_end):
            column += end - start
    return column


def masked_column(line: str, column: int) -> int:
    return column - sum(min(end, column) - start for start, end in _hidden(line) if start < column)
