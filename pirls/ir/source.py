"""What text and JSON documents have in common."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple, Protocol

from pirls.ir.findings import Diagnostic, Part, Span
from pirls.ir.operations import Operation
from pirls.ir.program import Program

LINE_BREAK = re.compile(r"\r\n|\r|\n")

STRAY_BYTE = re.compile("[\udc80-\udcff]")  # what decoding leaves for a byte that is not UTF-8
JSON_OPENING = re.compile(r'\{\s*"base_code"\s*:')  # of a model, as Paddle saves it


def split_lines(text: str) -> list[str]:
    """Lines as LSP counts them. `str.splitlines` also breaks at form feeds and U+2028."""
    return LINE_BREAK.split(text) if "\r" in text else text.split("\n")


class Edit(NamedTuple):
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


class Change(NamedTuple):
    """What an edit did to one program, when it left the rest alone."""

    program: Program
    removed: Sequence[Operation]
    touched: Sequence[Operation]  # new ops, and those whose operands, uses or regions changed


class Source(Protocol):
    """The programs in one file, with the means to point back into it."""

    form: Literal["text", "json"]
    lines: list[str]

    @property
    def programs(self) -> Sequence[Program]: ...

    def errors(self) -> list[Diagnostic]:
        """What could not be read."""

    def assumptions(self, program: Program) -> list[Diagnostic]:
        """What reading had to assume, for a conversion to warn about."""

    def locate(self, op: Operation, part: Part) -> Span: ...

    def part_at(self, line: int, column: int) -> tuple[Operation, Part] | None: ...

    def edit(self, span: Span, text: str) -> Change | None:
        """Replace a range. After None, only `edit` may be used until `settle` is called."""

    def settle(self) -> None:
        """Make programs anew where edits need that. Any that is still listed is unchanged."""


def spliced(lines: Sequence[str], span: Span, text: str) -> tuple[int, int, list[str]]:
    """An edit as (first line, line after the last, their replacement). A position past the end is the end."""
    last = len(lines) - 1
    line, column = (span.line, span.column) if span.line <= last else (last, len(lines[last]))
    end_line, end_column = span[2:] if span.end_line <= last else (last, len(lines[last]))
    return line, end_line + 1, split_lines(lines[line][:column] + text + lines[end_line][end_column:])


@contextmanager
def collection_paused() -> Iterator[None]:
    """Building a model makes no garbage, yet the collector would scan it again and again as it grows."""
    was_enabled = gc.isenabled()
    if was_enabled:  # else another thread's pause could end in between, and this one never would
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


_MOST_UNSCANNED = 500_000  # objects, which is some 40,000 ops
_unscanned = 0


@contextmanager
def building_model() -> Iterator[None]:
    """Also puts the model in the oldest generation unscanned.

    The collector does not count those objects towards a full pass. This does, or dropped models would stay.
    """
    global _unscanned
    if _unscanned > _MOST_UNSCANNED and gc.isenabled():
        _unscanned = 0
        gc.collect()
    with collection_paused():
        yield
        if not gc.get_freeze_count():  # the program around pirls may have frozen its own objects
            _unscanned += gc.get_count()[0]
            gc.freeze()
            gc.unfreeze()
