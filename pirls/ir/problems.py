"""What is wrong with an op, and what would mend it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeVar

from pirls.base.findings import Diagnostic, Severity
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Operation, Value
from pirls.ir.types import Type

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
    """Something wrong with an op. The document that the op came from knows where it is."""

    rule: str
    severity: Severity
    message: str
    op: Operation
    part: Part = NAME
    fix: Fix | None = None  # safe to apply unasked
    offers: tuple[Fix, ...] = ()  # for a person to choose from
    others: tuple[Operation, ...] = ()  # that have it too, where one report stands for all


def labelled(problem: Problem, labels: Mapping[Value, str]) -> Problem:
    """With the label of its op's first result, since JSON is one long line and a place there says little."""
    label = labels.get(problem.op.results[0]) if problem.op.results else None
    return problem._replace(message=f"at {label}: {problem.message}") if label else problem


Found = TypeVar("Found", Diagnostic, Problem)


class Refusal(Exception):
    """A program cannot be written as asked."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems[0].message)
        self.problems = problems
