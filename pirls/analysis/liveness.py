"""Which ops a program could do without."""

from pirls.dialects.effects import has_effects
from pirls.dialects.op_table import OpTable
from pirls.ir.operations import Operation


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
