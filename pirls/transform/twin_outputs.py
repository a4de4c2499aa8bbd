"""Keeps outputs apart that are computed alike. The predictor would merge them, and lose all names but one."""

from pirls.analysis.numbering import Numbering
from pirls.dialects.roles import FETCH
from pirls.transform.editor import Editor


def separate_twin_outputs(editor: Editor) -> None:
    ops = [*editor.program.block.ops]
    numbering = Numbering(ops, editor.table)
    fetched: set[int] = set()
    for fetch in (op for op in ops if op.name == FETCH and op.operands):
        while (value := fetch.operands[0]) in numbering.of and numbering.of[value] in fetched:
            copy = editor.insert("assign", [value], before=fetch)
            numbering.add(copy)
            editor.set_operand(fetch, 0, copy.results[0])
        fetched.add(numbering.of.get(value, -1))
