"""The symbolic shapes that Paddle prints beside ops. The model does not hold them."""

import re

from pirls.ir.operations import Block, Operation
from pirls.text.parsing.statements import comments_in
from pirls.text.source import TextSource

_SHAPES = re.compile(r'\{\s*(\([^"]*\))\s*\}(?:\s*\(op_\d+\))?\s*$')


def symbolic_shapes(source: TextSource) -> dict[Operation, str]:
    """They follow an op, or the last brace of its regions, on the same line or the next."""
    shapes = {}
    latest: dict[Block | None, Operation] = {}
    for statement in source.statements:
        if statement.kind == "op" and statement.op:
            latest[statement.op.block] = statement.op
        op = latest.get(statement.block)
        if op and statement.kind in ("op", "close", "symbolic") and "shape[" in statement.text:
            code = statement.text.removesuffix("".join(comments_in(statement.text)[-1:]))
            if found := _SHAPES.search(code):
                shapes[op] = found[1]
    return shapes
