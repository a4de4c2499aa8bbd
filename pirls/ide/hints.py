"""Inlay hints: the shapes of results, the names of operands, and their constants or parameters."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pirls.analysis.folding import spell_constant
from pirls.analysis.values import Values
from pirls.base.pacing import paced
from pirls.base.spans import Span
from pirls.base.wording import shortened
from pirls.dialects.op_table import OpTable
from pirls.ir.operations import Operation, Value, best_type
from pirls.ir.types import DenseTensor, Type, Vector
from pirls.text.parsing.parts import head_parts
from pirls.text.parsing.statements import Statement
from pirls.text.source import TextSource

_LONGEST = 40


class Hint(NamedTuple):
    line: int
    column: int
    label: str
    kind: Literal["name", "content", "type"]  # a name stands before its value, and the others after it


def hints_in(source: TextSource, span: Span) -> list[Hint]:
    statements = source.statements[source.index_at(span.line) : source.index_at(span.end_line) + 1]
    values = Values()
    return [
        hint
        for statement in paced(statements)
        for hint in _hints(source, statement, values)
        if span[:2] <= (hint.line, hint.column) <= span[2:]
    ]


def _hints(source: TextSource, statement: Statement, values: Values) -> Iterator[Hint]:
    op = statement.op
    if op is None or op.broken:
        return
    names = [] if statement.details.elided else _operand_names(op, source.unit_of(op).table)
    # The five results of a batch norm that nothing reads would push its name off the screen.
    used = {index: result for index, result in enumerate(op.results) if result.uses}
    shown = used or dict(enumerate(op.results[:1]))
    for part, extent in head_parts(statement).items():
        if not isinstance(part.key, int):
            continue
        span = source.span(statement, extent)
        if part.kind == "operand":
            if names and statement.details.form != "loop":  # a loop's line names its operands itself
                yield Hint(span.line, span.column, f"{names[part.key]}:", "name")
            if content := _content(op.operands[part.key], values):
                yield Hint(span.end_line, span.end_column, f"= {content}", "content")
        elif part.key in shown and (type := best_type(shown[part.key])):
            yield Hint(span.end_line, span.end_column, f": {shortened(_brief(type), _LONGEST)}", "type")


def _brief(type: Type) -> str:
    if isinstance(type, DenseTensor):
        return f"{type.dtype}[{','.join('?' if dim == -1 else str(dim) for dim in type.dims)}]"
    if isinstance(type, Vector) and len(set(type.elements)) == 1:
        return f"{len(type.elements)} of {_brief(type.elements[0])}"
    if isinstance(type, Vector):
        return f"({', '.join(map(_brief, type.elements))})"
    return str(type)


def _content(value: Value | None, values: Values) -> str:
    if value and value.op.name == "builtin.parameter":
        name = value.op.attributes.get("parameter_name")
        return shortened(name.value, _LONGEST) if name and isinstance(name.value, str) else ""
    constant = values.constant_of(value)
    return "" if constant is None else spell_constant(constant, _LONGEST)


def _operand_names(op: Operation, table: OpTable) -> list[str]:
    """None where the count is off, since any of them could then be wrong."""
    signature = table.signature(op.name)
    names = [port.name for port in signature.operands] if signature else []
    return names if len(names) == len(op.operands) else []
