"""Where a value is defined and used, in text and in JSON."""

from typing import NamedTuple

from pirls.base.pacing import paced
from pirls.base.spans import Span
from pirls.documents.document import Document
from pirls.ir.operations import Argument, Operation, Unresolved, Value
from pirls.ir.problems import Part
from pirls.ir.program import Program


class Mention(NamedTuple):
    span: Span
    value: Value
    defines: bool


def program_of(document: Document, op: Operation) -> Program:
    if document.source.form == "text":  # a log may hold thousands
        return document.source.unit_of(op).program
    while op.block:
        op = op.block.op
    return next(program for program in document.source.programs if program.module is op)


def value_of(op: Operation, part: Part) -> Value | None:
    match part:
        case Part("argument", Argument() as argument):
            return argument
        case Part("result", int(index)) if index < len(op.results):
            return op.results[index]
        case Part("operand", int(index)) if index < len(op.operands):
            return op.operands[index]
    return None


def mention_at(document: Document, line: int, column: int) -> Mention | None:
    """The value under the cursor, or the one that ends at it."""
    for tried in (column, max(column - 1, 0)):
        pointed = document.source.part_at(line, tried)
        if pointed and (value := value_of(*pointed)):
            return Mention(document.source.locate(*pointed), value, pointed[1].kind != "operand")
    return None


def definition_of(document: Document, value: Value) -> Span | None:
    if isinstance(value, Unresolved):
        return None
    if isinstance(value, Argument):
        return document.source.locate(value.op, Part("argument", value))
    return document.source.locate(value.op, Part("result", value.op.results.index(value)))


def definition_at(document: Document, line: int, column: int) -> Span | None:
    pointed = mention_at(document, line, column)
    return definition_of(document, pointed.value) if pointed else None


def mentions_of(document: Document, value: Value) -> list[Mention]:
    """In source order. The uses of a name that is not defined belong together."""
    undefined = isinstance(value, Unresolved)
    users = program_of(document, value.op).scope.unresolved[value.name] if undefined else value.uses
    mentions = [
        Mention(document.source.locate(user, Part("operand", index)), operand, False)
        for user in paced(set(users))
        for index, operand in enumerate(user.operands)
        if operand is value or (undefined and isinstance(operand, Unresolved) and operand.name == value.name)
    ]
    if definition := definition_of(document, value):
        mentions.append(Mention(definition, value, True))
    return sorted(mentions, key=lambda mention: mention.span)


def mentions_at(document: Document, line: int, column: int) -> list[Mention]:
    pointed = mention_at(document, line, column)
    return mentions_of(document, pointed.value) if pointed else []
