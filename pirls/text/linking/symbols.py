"""The symbolic shapes that Paddle prints beside ops. The model does not hold them."""

import re

from pirls.ir.operations import Block, Operation
from pirls.text.parsing.statements import Statement, comments_in
from pirls.text.source import TextSource

_SHAPES = re.compile(r'\{\s*(\([^"]*\))\s*\}(?:\s*\(op_\d+\))?\s*$')


def symbolic_shapes(source: TextSource) -> dict[Operation, str]:
    """Each op's printed shapes. They follow it or its last brace, on the same line or the next."""
    shapes = {}
    latest: dict[Block | None, Operation] = {}
    for statement in source.statements:
        if statement.kind == "op" and statement.op:
            latest[statement.op.block] = statement.op
        op = latest.get(statement.block)
        if op and (found := _shapes_in(statement)):
            shapes[op] = found
    return shapes


def symbolic_shapes_of(source: TextSource, op: Operation) -> str:
    """One op's printed shapes, found without a search of the whole text. Empty if it has none."""
    try:
        at = source.index_at(source.unit_of(op).statements[op].line)
    except KeyError:  # an edit made it
        return ""
    statements = source.statements
    if op.regions:
        later = range(at, len(statements))
        at = next((n for n in later if statements[n].kind == "close" and statements[n].block is op.block), at)
    below = [each for each in statements[at + 1 : at + 2] if each.kind == "symbolic"]
    return next(filter(None, map(_shapes_in, [statements[at], *below])), "")


def _shapes_in(statement: Statement) -> str:
    if statement.kind not in ("op", "close", "symbolic") or "shape[" not in statement.text:
        return ""
    found = _SHAPES.search(statement.text.removesuffix("".join(comments_in(statement.text)[-1:])))
    return found[1] if found else ""
