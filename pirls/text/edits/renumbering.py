"""Gives numbered values the numbers that Paddle would print."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from pirls.base.pacing import paced
from pirls.base.spans import Edit
from pirls.ir.operations import Argument, Block, Operation, Unresolved, Value
from pirls.ir.problems import Part
from pirls.ir.program import Program
from pirls.ir.source import Source
from pirls.text.parsing.heads import keyword_in

_NUMBERED = re.compile(r"(%(?:arg_|stack_|inlet_|outlet_)?)[0-9]+")


def renumbering(source: Source, program: Program) -> tuple[list[Edit], dict[Value, str]]:
    """The edits, and each value's new name. Chosen names stay, and an undefined one stays undefined."""
    numbers: defaultdict[str, Iterator[int]] = defaultdict(count)
    names: dict[Value, str] = {}
    edits = []
    keywords = (name for name, values in program.scope.definitions.items() if any(map(_is_keyword, values)))
    taken = {*program.scope.unresolved, *keywords}
    for value, op, part in paced(_mentions(program.block)):
        numbered = _NUMBERED.fullmatch(value.label)
        if numbered is None or isinstance(value, Unresolved) or _is_keyword(value):
            continue
        if value not in names:
            candidates = (f"{numbered[1]}{number}" for number in numbers[numbered[1]])
            names[value] = next(name for name in candidates if name not in taken)
        if names[value] != value.name:
            edits.append(Edit(source.locate(op, part), names[value]))
    return edits, names


def _is_keyword(value: Value) -> bool:
    return isinstance(value, Argument) and value.keyword == keyword_in(value.label)


def _mentions(block: Block) -> Iterator[tuple[Value, Operation, Part]]:
    for argument in block.arguments:
        yield argument, block.op, Part("argument", argument)
    for op in block.ops:
        yield from ((value, op, Part("result", index)) for index, value in enumerate(op.results))
        yield from ((value, op, Part("operand", index)) for index, value in enumerate(op.operands) if value)
        for inner in op.blocks():
            yield from _mentions(inner)
