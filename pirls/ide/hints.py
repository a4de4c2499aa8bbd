"""Inlay hints: the names of operands, and the constants that they hold."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pirls.dialects.op_table import OpTable
from pirls.ir.findings import Span
from pirls.ir.operations import Operation
from pirls.ir.pacing import paced
from pirls.lint.folding import Folder, spell_constant
from pirls.text.parts import head_parts
from pirls.text.source import TextSource
from pirls.text.statements import Statement

_LONGEST_CONSTANT = 40


class Hint(NamedTuple):
    line: int
    column: int
    label: str
    kind: Literal["name", "constant"]  # a name stands before its operand, and a constant after it


def hints_in(source: TextSource, span: Span) -> list[Hint]:
    statements = source.statements[source.index_at(span.line) : source.index_at(span.end_line) + 1]
    folder = Folder()
    return [
        hint
        for statement in paced(statements)
        for hint in _hints(source, statement, folder)
        if span[:2] <= (hint.line, hint.column) <= span[2:]
    ]


def _hints(source: TextSource, statement: Statement, folder: Folder) -> Iterator[Hint]:
    op = statement.op
    if op is None or op.broken or not op.operands:
        return
    names = [] if statement.details.elided else _operand_names(op, source.unit_of(op).table)
    for part, extent in head_parts(statement).items():
        if part.kind != "operand" or not isinstance(part.key, int):
            continue
        span = source.span(statement, extent)
        if names and statement.details.form != "loop":  # a loop's line names its operands itself
            yield Hint(span.line, span.column, f"{names[part.key]}:", "name")
        if (constant := folder.constant_of(op.operands[part.key])) is not None:
            label = f"= {spell_constant(constant, _LONGEST_CONSTANT)}"
            yield Hint(span.end_line, span.end_column, label, "constant")


def _operand_names(op: Operation, table: OpTable) -> list[str]:
    """None where the count is off, since any of them could then be wrong."""
    signature = table.signature(op.name)
    names = [port.name for port in signature.operands] if signature else []
    return names if len(names) == len(op.operands) else []
