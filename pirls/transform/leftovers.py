"""Clears away what a rewrite has made needless, and nothing else."""

from collections.abc import Iterable

from pirls.analysis.liveness import is_removable
from pirls.dialects.roles import role_of
from pirls.ir.operations import Operation
from pirls.transform.editor import Editor


def erase_with_leftovers(editor: Editor, ops: Iterable[Operation]) -> None:
    """Erases the ops, whose results must be unused, and then the ops that only they needed."""
    pending: list[Operation] = []

    def erase(op: Operation) -> None:
        pending.extend(value.op for value in op.operands if value)
        editor.erase(op)

    for op in ops:
        erase(op)
    while pending:
        op = pending.pop()
        is_plain = op.block and not op.regions and not role_of(op) and editor.table.signature(op.name)
        if is_plain and is_removable(op, editor.table):
            erase(op)
