"""Where a value is defined and used, in text and in JSON."""

from typing import NamedTuple

from pirls.analysis.training import forward_of, push_of, pushed_as
from pirls.base.pacing import paced
from pirls.base.spans import Span
from pirls.documents.document import Document
from pirls.ir.operations import Argument, Operation, Unresolved, Value
from pirls.ir.problems import NAME, Part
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
    """A gradient op leads to its forward op, and a pop and its results to what was pushed."""
    if pointed := mention_at(document, line, column):
        return definition_of(document, (pointed.defines and pushed_as(pointed.value)) or pointed.value)
    op, part = document.source.part_at(line, column) or (None, None)
    origin = origin_of(document, op) if op and part == NAME else None
    return document.source.locate(origin, NAME) if origin else None


def origin_of(document: Document, op: Operation) -> Operation | None:
    return push_of(op) or forward_of(op, document.table(program_of(document, op)))


def mentions_of(document: Document, value: Value) -> list[Mention]:
    """The definition and the uses, in source order. The uses of an undefined name belong together."""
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
