"""Erases whatever the outputs do not depend on, once inputs or outputs have changed."""

from collections.abc import Iterable, Iterator

from pirls.analysis.needs import needed_ops
from pirls.analysis.sharing import Sharing
from pirls.dialects.effects import is_in_place
from pirls.dialects.roles import role_of
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation
from pirls.transform.editor import Editor
from pirls.transform.prune import keep_only


def cut(editor: Editor, keep: Iterable[Operation] = ()) -> list[Operation]:
    """Unlike `prune`, this drops inputs and ops with effects. It returns those that ran only for effect."""
    sharing = Sharing(editor.program, editor.table)
    ops = [*editor.program.walk()]

    def writers_before(op: Operation) -> Iterator[Operation]:
        """Within a loop any write may come first, and a write to a parameter is there at the next run."""
        for value in filter(None, op.operands):
            for writer in sharing.writers_of(value):
                if role_of(value.op) == "parameter" or position_of(writer)[:2] <= position_of(op)[:2]:
                    yield writer

    needed = needed_ops([*(op for op in ops if role_of(op) == "output"), *keep], writers_before)
    keep_only(editor, needed)
    return [op for op in ops if op not in needed and _is_for_effect(op)]


def _is_for_effect(op: Operation) -> bool:
    is_plumbing = op.name.startswith("cf.") or is_in_place(op.name)
    return not is_plumbing and (not op.results or op.name == "pd_op.print")
