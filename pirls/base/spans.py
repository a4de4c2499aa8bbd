"""Places in a text, and edits of it."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Span(NamedTuple):
    """A range of source, counted from 0 in code points, with the end excluded."""

    line: int
    column: int
    end_line: int
    end_column: int

    def contains(self, line: int, column: int) -> bool:
        return (self.line, self.column) <= (line, column) < (self.end_line, self.end_column)


START = Span(0, 0, 0, 0)


LINE_BREAK = re.compile(r"\r\n|\r|\n")


def split_lines(text: str) -> list[str]:
    """Lines as LSP counts them. `str.splitlines` also breaks at form feeds and U+2028."""
    return LINE_BREAK.split(text) if "\r" in text else text.split("\n")


class Edit(NamedTuple):
    """A span, and the text that replaces it."""

    span: Span
    text: str


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    """Apply edits that do not overlap, all measured on `text`. New lines end as its first line does."""
    breaks = list(LINE_BREAK.finditer(text))
    starts = [0, *(match.end() for match in breaks), len(text)]
    newline = breaks[0][0] if breaks else "\n"
    pieces, done = [], 0
    for span, replacement in sorted(edits, key=lambda edit: edit.span):
        pieces += [text[done : starts[span.line] + span.column], replacement.replace("\n", newline)]
        done = starts[span.end_line] + span.end_column
    return "".join([*pieces, text[done:]])


def spliced(lines: Sequence[str], span: Span, text: str) -> tuple[int, int, list[str]]:
    """An edit as (first line, line after the last, their replacement). A position past the end is the end."""
    last = len(lines) - 1
    line, column = (span.line, span.column) if span.line <= last else (last, len(lines[last]))
    end_line, end_column = span[2:] if span.end_line <= last else (last, len(lines[last]))
    return line, end_line + 1, split_lines(lines[line][:column] + text + lines[end_line][end_column:])
