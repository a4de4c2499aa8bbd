"""What is wrong with a program, and where."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeVar

from pirls.ir.attributes import Attribute
from pirls.ir.operations import Operation
from pirls.ir.types import Type

Severity = Literal["error", "warning", "hint"]


class Span(NamedTuple):
    """A range of source, counted from 0 in code points, with the end excluded."""

    line: int
    column: int
    end_line: int
    end_column: int

    def contains(self, line: int, column: int) -> bool:
        return (self.line, self.column) <= (line, column) < (self.end_line, self.end_column)


PartKind = Literal[
    "name",
    "result",  # keyed by position
    "result_type",
    "operand",
    "operand_type",
    "attribute",  # the value, keyed by the attribute's name
    "attribute_name",
    "attributes",  # the whole list
    "operands",
    "results",
    "argument",  # of one of the op's blocks, keyed by the `Argument`
]


class Part(NamedTuple):
    """A piece of an op that text and JSON can both point at."""

    kind: PartKind
    key: object = None


NAME = Part("name")


class Rename(NamedTuple):
    """The problem's part, an op's or an attribute's name, is to be this."""

    name: str


class AddAttributes(NamedTuple):
    attributes: tuple[tuple[str, Attribute], ...]


class SetAttributes(NamedTuple):
    """Attributes that the op has are to get these values."""

    attributes: tuple[tuple[str, Attribute], ...]


class Retype(NamedTuple):
    """The op's types are to follow from the definitions of its operands. The problem's part becomes this."""

    type: Type


Fix = Rename | AddAttributes | SetAttributes | Retype


class Problem(NamedTuple):
    """A finding on the model. The document that the op came from knows where it is."""

    rule: str
    severity: Severity
    message: str
    op: Operation
    part: Part = NAME
    fix: Fix | None = None  # safe to apply unasked
    offers: tuple[Fix, ...] = ()  # for a person to choose from


class Diagnostic(NamedTuple):
    """A finding in a document."""

    span: Span
    severity: Severity
    rule: str
    message: str


Found = TypeVar("Found", Diagnostic, Problem)


class Finding(NamedTuple):
    """A finding in a file. Lines and columns count from 1 in code points, and ends are excluded."""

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


def in_file(path: str, diagnostic: Diagnostic) -> Finding:
    line, column, end_line, end_column = diagnostic.span
    return Finding(path, line + 1, column + 1, end_line + 1, end_column + 1, *diagnostic[1:])


START = Span(0, 0, 0, 0)


class Error(Exception):
    """The only exception that pirls raises. `findings` holds the errors in the input, if any."""

    def __init__(self, message: str, findings: Iterable[Finding] = (), choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.choices = list(choices)  # lines that list what could have been asked for
        self.findings = list(findings)


class Refusal(Exception):
    """A program cannot be written as asked."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems[0].message)
        self.problems = problems


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shortened(text: str, limit: int = 60) -> str:
    """Source text, made fit to quote in a one-line message."""
    shown = text if len(text) <= limit else text[: limit - 1] + "…"
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in shown)


def counted_bytes(count: int) -> str:
    for power, unit in ((40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")):
        if count >> power:
            return f"{count:,} bytes ({count / (1 << power):,.1f} {unit})"
    return counted(count, "byte")
