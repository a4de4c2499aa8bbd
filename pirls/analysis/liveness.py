"""Which ops a program needs, and which it could do without."""

from collections.abc import Callable, Iterable

from pirls.dialects.effects import has_effects
from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import role_of
from pirls.ir.operations import Operation
from pirls.ir.program import Program


def holds_weight(op: Operation) -> bool:
    if op.name == "builtin.constant":
        return any(attribute.kind == "tensorname" for attribute in op.attributes.values())
    return op.name in ("builtin.parameter", "builtin.get_parameter")


def is_removable(op: Operation, table: OpTable) -> bool:
    """Whether nothing uses the op's results, and it does nothing else. Weights bind by position, so stay."""
    if not op.results or any(value.uses for value in op.results):
        return False
    return _is_pure(op, table) and all(_is_pure(o, table) or o.name == "cf.yield" for o in op.walk())


def _is_pure(op: Operation, table: OpTable) -> bool:
    return not (op.broken or holds_weight(op) or has_effects(op, table))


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
        pending += [value.op for value in op.operands if value]
        pending += (op.block.op, *(op.yields() if op.regions else ()), *also(op))
    return needed


def live_ops(program: Program, table: OpTable) -> set[Operation]:
    """The ops that pruning keeps: all, in a program without outputs."""
    if not any(role_of(op) == "output" for op in program.block.ops):
        return {*program.walk()}
    return needed_ops(op for op in program.walk() if _stays(op, table))


def _stays(op: Operation, table: OpTable) -> bool:
    if op.name == "cf.yield":
        return False
    is_unknown = table.signature(op.name) is None  # so it may do anything
    return is_unknown or not op.results or role_of(op) in ("input", "output") or has_effects(op, table)
