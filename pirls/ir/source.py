"""What text and JSON documents have in common."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from pirls.base.findings import Diagnostic
from pirls.base.spans import Span
from pirls.ir.operations import Operation
from pirls.ir.problems import Part
from pirls.ir.program import Program

STRAY_BYTE = re.compile("[\udc80-\udcff]")  # what decoding leaves for a byte that is not UTF-8
JSON_OPENING = re.compile(r'\{\s*"base_code"\s*:')  # of a model, as Paddle saves it


class Change(NamedTuple):
    """What an edit did to one program, when it left the rest alone."""

    program: Program
    removed: Sequence[Operation]
    touched: Sequence[Operation]  # new ops, and those whose operands, uses or regions changed


class Source(Protocol):
    """The programs in one file, with the means to point back into it."""

    @property
    def lines(self) -> list[str]: ...

    @property
    def form(self) -> Literal["text", "json"]: ...

    @property
    def programs(self) -> Sequence[Program]: ...

    def errors(self) -> list[Diagnostic]:
        """What could not be read."""

    def assumptions(self, program: Program) -> list[Diagnostic]:
        """What reading had to assume, for a conversion to warn about."""

    def locate(self, op: Operation, part: Part) -> Span: ...

    def part_at(self, line: int, column: int) -> tuple[Operation, Part] | None: ...

    def edit(self, span: Span, text: str) -> Change | None:
        """Replace a range. After None, only `edit` may be used until `relink` is called."""

    def relink(self) -> None:
        """Make programs anew where edits need that. Any that is still listed is unchanged."""
