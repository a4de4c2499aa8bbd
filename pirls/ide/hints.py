"""Inlay hints: the shapes of results, the names of operands, and their constants or parameters."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Literal, NamedTuple

from pirls.analysis.constants import spell_constant
from pirls.analysis.kernels import kernel_literal
from pirls.analysis.values import Values
from pirls.base.pacing import paced
from pirls.base.spans import Span
from pirls.base.wording import shortened
from pirls.dialects.op_table import OpTable
from pirls.dialects.placement import is_kernel, original_name
from pirls.documents.document import Document
from pirls.documents.shapes import shapes_in
from pirls.graph.shapes import Shapes
from pirls.ir.operations import Operation, Value, best_type
from pirls.text.parsing.parts import head_parts
from pirls.text.parsing.statements import Statement
from pirls.text.source import TextSource

_LONGEST = 40
_LONGEST_SHAPE = 64
_MOST_OPS_AWAITED = 30_000  # about a second, which an edit or a hover may interrupt


class Hint(NamedTuple):
    line: int
    column: int
    label: str
    kind: Literal["name", "content", "type"]  # a name stands before its value, and the others after it


def hints_in(document: Document, span: Span) -> list[Hint]:
    if (source := document.source).form == "json":
        return []
    statements = source.statements[source.index_at(span.line) : source.index_at(span.end_line) + 1]
    values, shapes_of = Values(), cache(partial(shapes_in, document, most_ops=_MOST_OPS_AWAITED))
    return [
        hint
        for statement in paced(statements)
        if (op := statement.op) and not op.broken
        for hint in _hints(source, statement, op, values, shapes_of(source.unit_of(op).program))
        if span[:2] <= (hint.line, hint.column) <= span[2:]
    ]


def _hints(
    source: TextSource, statement: Statement, op: Operation, values: Values, shapes: Shapes
) -> Iterator[Hint]:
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
        elif part.key in shown and best_type(shown[part.key]):
            label = shortened(shapes.typed(shown[part.key]), _LONGEST_SHAPE)
            yield Hint(span.end_line, span.end_column, f": {label}", "type")


def _content(value: Value | None, values: Values) -> str:
    if value and value.op.name == "builtin.parameter":
        name = value.op.attributes.get("parameter_name")
        return shortened(name.value, _LONGEST) if name and isinstance(name.value, str) else ""
    constant = kernel_literal(value) if value and is_kernel(value.op) else values.constant_of(value)
    return "" if constant is None else spell_constant(constant, _LONGEST)


def _operand_names(op: Operation, table: OpTable) -> list[str]:
    """The signature's names, or none if their count is off, since any of them could then be wrong."""
    signature = table.signature(original_name(op))
    names = [port.name for port in signature.operands] if signature else []
    return names if len(names) == len(op.operands) else []
