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
    """A fix that gives the problem's part, the name of an op or an attribute, this name."""

    name: str


class AddAttributes(NamedTuple):
    """A fix that adds attributes to the op."""

    attributes: tuple[tuple[str, Attribute], ...]


class SetAttributes(NamedTuple):
    """A fix that gives new values to attributes that the op has."""

    attributes: tuple[tuple[str, Attribute], ...]


class Retype(NamedTuple):
    """A fix that gives the problem's part this type, and the op's operands the types of their definitions."""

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
    """The problem with its op's first result named in the message, since a place in JSON says little."""
    label = labels.get(problem.op.results[0]) if problem.op.results else None
    return problem._replace(message=f"at {label}: {problem.message}") if label else problem


Found = TypeVar("Found", Diagnostic, Problem)


class Refusal(Exception):
    """A program cannot be written as asked."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems[0].message)
        self.problems = problems
