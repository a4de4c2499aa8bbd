"""Which values may change after they are made, and so cannot stand in for an equal one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pirls.analysis.values import SHAPE_OPS
from pirls.dialects.effects import SHARING_OPS, changed_operands
from pirls.dialects.op_table import OpTable
from pirls.ir.editing import values_of
from pirls.ir.operations import Operation, Value
from pirls.ir.program import Program


def overwritten_values(program: Program, table: OpTable) -> set[Value]:
    """Those that an op writes in place or a loop carries, and all that share memory with them."""
    written: list[Value] = []
    sources: dict[Value, list[Value]] = defaultdict(list)
    views: dict[Value, list[Value]] = defaultdict(list)
    for op in program.walk():
        written += filter(None, _written(op, table))
        for source, view in _shared(op):
            if source:
                sources[view].append(source)
                views[source].append(view)
    return _reached(_reached(written, sources), views)


def changing_values(program: Program, table: OpTable) -> set[Value]:
    """The overwritten values, and all that are computed from their contents."""
    changing = overwritten_values(program, table)
    for op in program.walk():
        if reads_any(op, changing):
            changing.update(op.results)
    return changing


def reads_any(op: Operation, values: set[Value]) -> bool:
    """Whether its results depend on the contents of one of these."""
    return not (op.name in SHAPE_OPS or is_literal(op) or values.isdisjoint(op.operands))


def is_literal(op: Operation) -> bool:
    """Paddle exports a literal as an `assign_value_` that fills a `full` of its own."""
    return op.name == "pd_op.assign_value_" and all(
        value and value.op.name == "pd_op.full" and len(value.uses) == 1 for value in op.operands
    )


def _written(op: Operation, table: OpTable) -> Sequence[Value | None]:
    if is_literal(op):
        return op.operands
    if op.name == "cf.yield":
        return op.operands if op.block and op.block.op.name != "pd_op.if" else ()
    signature = table.signature(op.name)
    changed = changed_operands(op.name, len(op.operands))
    # An unknown op may do anything, and what a stack holds comes back as other values.
    if signature is None or changed is None or op.name == "cf.tuple_push":
        return [*op.operands, *values_of(op)]
    ports = {port for pair in signature.inplace for port in pair}
    return [
        *(op.operands[index] for index in changed),
        *(v for v, port in zip(op.operands, signature.operands, strict=False) if port.name in ports),
        *(v for v, port in zip(op.results, signature.results, strict=False) if port.name in ports),
    ]


def _shared(op: Operation) -> Iterator[tuple[Value | None, Value]]:
    if op.name == "cf.yield" and op.block and op.block.op.name == "pd_op.if":
        yield from zip(op.operands, op.block.op.results, strict=False)
    elif op.name in SHARING_OPS:
        operands = op.operands if op.name == "builtin.combine" else op.operands[:1]
        yield from ((operand, result) for operand in operands for result in op.results)


def _reached(starts: Iterable[Value], edges: Mapping[Value, Sequence[Value]]) -> set[Value]:
    reached = set(starts)
    pending = [*reached]
    while pending:
        found = {*edges.get(pending.pop(), ())} - reached
        reached |= found
        pending += found
    return reached
