"""Erases the ops that a program can do without, and so their weights."""

from collections.abc import Collection, Iterable

from pirls.analysis.liveness import is_removable, live_ops
from pirls.dialects.roles import role_of
from pirls.ir.operations import Operation
from pirls.transform.editor import Editor


def prune(editor: Editor) -> None:
    """Keeps inputs and ops with effects. Without outputs it keeps all, since a caller may fetch any value."""
    if editor.named("output"):
        keep_only(editor, live_ops(editor.program, editor.table))


def keep_only(editor: Editor, needed: Collection[Operation]) -> None:
    for op in reversed([*editor.program.walk()]):
        if op not in needed and op.block and (op.block is editor.program.block or op.block.op in needed):
            editor.erase(op)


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
