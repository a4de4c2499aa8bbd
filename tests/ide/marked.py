"""Fixtures in which `$0` is the cursor, and a line of `^` marks a range of the line above it."""

import re
from textwrap import dedent
from typing import NamedTuple

from pirls.base.spans import Span


class Marked(NamedTuple):
    text: str
    cursor: tuple[int, int] | None
    spans: list[Span]


def marked(fixture):
    """Carets line up with the text as it is shown, `$0` included."""
    lines, cursor, spans = [], None, []
    for line in dedent(fixture).strip("\n").split("\n"):
        if re.fullmatch(r"[ ^]*\^", line):
            row = len(lines) - 1
            for run in re.finditer(r"\^+", line):
                start, end = (len(lines[row][:column].replace("$0", "")) for column in run.span())
                spans.append(Span(row, start, row, end))
            continue
        if "$0" in line:
            cursor = len(lines), line.index("$0")
        lines.append(line)
    return Marked("\n".join(lines).replace("$0", ""), cursor, spans)
