"""Erases the ops that a program can do without, and so their weights."""

from collections.abc import Collection

from pirls.analysis.needs import needed_ops
from pirls.dialects.effects import has_effects
from pirls.dialects.roles import role_of
from pirls.ir.operations import Operation
from pirls.transform.editor import Editor


def prune(editor: Editor) -> None:
    """Keeps inputs and ops with effects. Without outputs it keeps all, since a caller may fetch any value."""
    if editor.named("output"):
        keep_only(editor, needed_ops(op for op in editor.program.walk() if _stays(op, editor)))


def _stays(op: Operation, editor: Editor) -> bool:
    if op.name == "cf.yield":
        return False
    is_unknown = editor.table.signature(op.name) is None  # so it may do anything
    return is_unknown or not op.results or role_of(op) in ("input", "output") or has_effects(op, editor.table)


def keep_only(editor: Editor, needed: Collection[Operation]) -> None:
    for op in reversed([*editor.program.walk()]):
        if op not in needed and op.block and (op.block is editor.program.block or op.block.op in needed):
            editor.erase(op)
