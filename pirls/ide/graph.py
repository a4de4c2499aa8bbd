"""The graph around the cursor."""

from typing import NamedTuple

from pirls.base.spans import Span
from pirls.documents.document import Document
from pirls.documents.shapes import shapes_in
from pirls.graph.dot import as_dot, node_id
from pirls.graph.nodes import neighbourhood
from pirls.ide.navigation import mention_at, program_of
from pirls.ir.operations import Operation
from pirls.ir.problems import NAME

_DEPTH = 3
_MOST_OPS_AWAITED = 30_000  # for their sizes


class Graph(NamedTuple):
    dot: str
    places: dict[str, Span]  # by the id of each node


def graph_at(document: Document, line: int, column: int) -> Graph | None:
    centre = op_near(document, line, column)
    if centre is None:
        return None
    ops = neighbourhood(centre, _DEPTH)
    places = {node_id(position): document.source.locate(op, NAME) for position, op in enumerate(ops)}
    program = program_of(document, centre)
    return Graph(
        as_dot(ops, document.table(program), shapes_in(document, program, _MOST_OPS_AWAITED), centre), places
    )


def op_near(document: Document, line: int, column: int) -> Operation | None:
    """The op that defines the value under the cursor, else the one that it is in, else the next."""
    if (mention := mention_at(document, line, column)) and mention.value.op.block:
        return mention.value.op
    if document.source.form == "json":
        pointed = document.source.part_at(line, column)
        ops = (op for program in document.source.programs for op in program.walk())
        return pointed[0] if pointed and pointed[0].block else next(ops, None)
    source = document.source
    index = source.index_at(line)
    nearest = (*range(index, len(source.statements)), *reversed(range(index)))
    return next(filter(None, (source.statements[position].op for position in nearest)), None)
