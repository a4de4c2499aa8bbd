"""Which ops must run for others to get their operands."""

from collections.abc import Callable, Iterable

from pirls.ir.operations import Operation


def needed_ops(
    roots: Iterable[Operation], also: Callable[[Operation], Iterable[Operation]] = lambda op: ()
) -> set[Operation]:
    """The roots and all that they depend on. `also` gives what an op depends on besides its operands."""
    needed: set[Operation] = set()
    pending = [*roots]
    while pending:
        op = pending.pop()
        if op in needed or op.block is None:
            continue
        needed.add(op)
        pending += (value.op for value in op.operands if value)
        pending += (op.block.op, *also(op))
        blocks = (block for region in op.regions for block in region.blocks)
        pending += (end for block in blocks for end in block.ops[-1:] if end.name == "cf.yield")
    return needed
