"""What is wrong in a document or a file, and where."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from pirls.base.spans import Span

Severity = Literal["error", "warning", "hint"]


class Diagnostic(NamedTuple):
    """Something wrong, placed in a document."""

    span: Span
    severity: Severity
    rule: str
    message: str


class Finding(NamedTuple):
    """A diagnostic in a file. Lines and columns count from 1 in code points, and ends are excluded."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    severity: Severity
    rule: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}: {self.severity}[{self.rule}]: {self.message}"


class Checked(NamedTuple):
    """A file, with what `check` found in it."""

    path: str
    findings: list[Finding]
    lines: Sequence[str] = ()  # none if the file is not text


def in_file(path: str, diagnostic: Diagnostic) -> Finding:
    line, column, end_line, end_column = diagnostic.span
    return Finding(path, line + 1, column + 1, end_line + 1, end_column + 1, *diagnostic[1:])


class Error(Exception):
    """The only exception that pirls raises. `findings` holds the errors in the input, if any."""

    def __init__(self, message: str, findings: Iterable[Finding] = (), choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.choices = list(choices)  # lines that list what could have been asked for
        self.findings = list(findings)


class BadSyntax(Exception):
    """Why some text cannot be read, with the offsets of the part to blame."""

    def __init__(self, message: str, start: int, end: int, *, unfinished: bool = False) -> None:
        super().__init__(message)
        self.message = message
        self.start = start
        self.end = end
        self.unfinished = unfinished  # the next line may hold the rest
