"""Erases the ops that a program can do without, and so their weights."""

from collections.abc import Collection

from pirls.analysis.needs import live_ops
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
