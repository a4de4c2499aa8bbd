"""Keeps outputs apart that are computed alike. The predictor would merge them, and lose all names but one."""

from collections.abc import Hashable

from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import FETCH, role_of
from pirls.ir.operations import Operation, Value
from pirls.transform.editor import Editor


def separate_twin_outputs(editor: Editor) -> None:
    ops = [*editor.program.block.ops]
    numbering = _Numbering(editor.table)
    for op in ops:
        numbering.add(op)
    fetched: set[int] = set()
    for fetch in (op for op in ops if op.name == FETCH and op.operands):
        while (value := fetch.operands[0]) in numbering.of and numbering.of[value] in fetched:
            copy = editor.insert("assign", [value], before=fetch)
            numbering.add(copy)
            editor.set_operand(fetch, 0, copy.results[0])
        fetched.add(numbering.of.get(value, -1))


class _Numbering:
    """Gives one number to values that may be merged. Too many only cost a copy, so any op may commute."""

    def __init__(self, table: OpTable) -> None:
        self.of: dict[Value | None, int] = {}
        self._table = table
        self._numbers: dict[Hashable, int] = {}

    def add(self, op: Operation) -> None:
        signature = self._table.signature(op.name)
        key: Hashable = op
        if signature and not op.regions and not role_of(op):
            attributes = tuple(op.attributes.get(spec.name) for spec in signature.attributes)
            key = op.name, attributes, tuple(sorted(self.of.get(value, -1) for value in op.operands))
        for index, value in enumerate(op.results):
            self.of[value] = self._numbers.setdefault((key, index), len(self._numbers))
