"""The values that an operand at the cursor could name."""

from collections.abc import Iterator
from itertools import islice

from pirls.dialects.registry import port_kind_of
from pirls.dialects.signatures import Port
from pirls.ide.cursor import Cursor
from pirls.ir import types
from pirls.ir.operations import Block, Operation, Value
from pirls.text.linking.splicing import position_in

NEARBY = 200
_INTEGERS = (types.SimpleType("i32"), types.SimpleType("i64"))


def fits(port: Port, type: types.Type | None) -> bool:
    if port.kind.endswith("[]"):
        return isinstance(type, types.Vector)
    if port.kind == "condition" and isinstance(type, types.DenseTensor):
        return type.dtype == types.SimpleType("bool") and all(size == 1 for size in type.dims)
    if port.constant and isinstance(type, types.DenseTensor):
        if port.constant == "intarray":
            return len(type.dims) <= 1 and type.dtype in _INTEGERS
        return all(size == 1 for size in type.dims)
    return type is not None and port_kind_of(type) == port.kind


def _blocks(cursor: Cursor) -> Iterator[tuple[Block, int]]:
    """The blocks around the cursor, innermost first, each with the line above which its values count."""
    source = cursor.source
    statement = source.statements[source.index_at(cursor.line)]
    block: Block | None = statement.op.block if statement.op else statement.block
    line = statement.line
    while block:
        yield block, line
        holder = block.op
        block, line = holder.block, source.unit_of(holder).statements[holder].line


def module_at(cursor: Cursor) -> Operation | None:
    return next((block.op for block, _ in _blocks(cursor) if block.op.block is None), None)


def _visible(cursor: Cursor) -> Iterator[Value]:
    for block, line in _blocks(cursor):
        for position in reversed(range(position_in(cursor.source.unit_of(block.op), block, line))):
            yield from block.ops[position].results
        yield from block.arguments


def nearby(cursor: Cursor) -> list[Value]:
    """The values that are in scope at the cursor, nearest first."""
    return list(islice(_visible(cursor), NEARBY))


def starting_with(cursor: Cursor, prefix: str) -> list[Value]:
    """The values in scope whose names start so, nearest first. An exact match is never cut off."""
    module = module_at(cursor)
    if module is None:
        return []
    unit, limits = cursor.source.unit_of(module), dict(_blocks(cursor))
    definitions = unit.program.scope.definitions
    found = [value for value in nearby(cursor) if value.label.startswith(prefix)]
    for name in (prefix, *unit.program.scope.names_starting(prefix, NEARBY - len(found))):
        found += [
            value
            for value in definitions.get(name, ())
            if value.block in limits and unit.line_of(value) < limits[value.block]
        ]
    return list({value.name: value for value in dict.fromkeys(found)}.values())
