"""Hides what logs and web pages add to a line, and maps columns between the line and its masked form."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from pirls.text.parsing.grammar import QUOTED

_OPEN_STRING = r'"[^"]*(?:(?<=\\)"[^"]*)*$'
_COLOUR = r"(?:\x1b|\^\[|␛)\[[0-9;]*[A-Za-z]"  # also as `cat -v` and web pages show it
_INVISIBLE = re.compile(rf"{_OPEN_STRING}|{QUOTED}|({_COLOUR}|[\ufeff\u200b])")
_LEVEL = r"(?:DEBUG|INFO|WARN(?:ING)?|ERROR|CRITICAL)"
_TIME = r"(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_PLACE = r"[\w./-]+:\d+"
# These count even on a line of their own, such as a title. Any other is learned from the ops.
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

# For learning prefixes.
_HEAD = r'\((?:%\w+(?:, %\w+)*)?\) = "[\w.()]+" ?[(\[]'
_OP = re.compile(_HEAD)
# What Paddle prints next to an op: another one, a brace, perhaps with a title, or arguments.
_NEIGHBOUR = rf"(?:\s*(?:{_HEAD}|[}}^%]|\{{ \()|.*\{{\s*$)"
_PLAUSIBLE = re.compile(r"(?!\s*(?://|[{}^%]|\(%))(?=.*\w).*[\s:|\]>]")
_PIECE = re.compile(r"\w+|\S")
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)  # several times as quick as on a string
_LONGEST = 400
REACH = 2  # how many lines away an op's neighbour may be

Prefixes = re.Pattern[str]


def uncoloured(line: str) -> str:
    """The line without the colour codes and invisible characters outside its strings."""
    if line.isprintable() and "^[" not in line and "␛" not in line:
        return line
    return _INVISIBLE.sub(lambda match: "" if match[1] else match[0], line)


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
            if any(re.match(pattern + _NEIGHBOUR, uncoloured(other)) for other in around):
                found.add(pattern)
    return found


@lru_cache(maxsize=512)
def _pattern_of(zeroed: bytes) -> str | None:
    prefix = uncoloured(zeroed.decode("utf-8"))
    if not _PLAUSIBLE.fullmatch(prefix) or _is_common_prefix(prefix):
        return None
    return "".join(r"[ \t]*" + _piece(piece) for piece in _PIECE.findall(prefix))


def _piece(text: str) -> str:
    """The pattern of one word of a prefix. One with a digit is a time or a counter, and so may vary."""
    if "0" in text:
        return r"(?=\w*\d)\w+\b"
    return re.escape(text) + (r"\b" if text[-1].isalnum() else "")


def _is_common_prefix(text: str) -> bool:
    found = re.match(_COMMON, text + "(")
    return bool(found and not text[found.end() :].strip())


def prefixes_with(learned: Iterable[str]) -> Prefixes:
    """The pattern of all that a log puts before Paddle's print: the common prefixes, and those learned."""
    shortest = sorted(learned, key=lambda pattern: (len(pattern), pattern))[:_MOST_LEARNED]
    first = rf"(?:(?:{'|'.join(reversed(shortest))})[ \t]?)?" if shortest else ""
    return re.compile(rf"{first}{_COMMON}(?:{_LABEL} *)?")


def split_prefix(line: str, prefixes: Prefixes) -> tuple[int, str]:
    """The width of the line's prefix, and the visible line with spaces in its place."""
    line = uncoloured(line)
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
