"""Keeps outputs apart that are computed alike. The predictor would merge them, and lose all names but one."""

from collections.abc import Hashable, Iterable

from pirls.analysis.liveness import is_removable
from pirls.analysis.sharing import overwritten_values
from pirls.dialects.effects import VECTOR_OPS, has_effects, is_literal
from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import FETCH, role_of
from pirls.dialects.undescribed import required_attributes
from pirls.ir.operations import Operation, Value
from pirls.transform.editor import Editor
from pirls.transform.prune import erase_with_leftovers


def separate_twin_outputs(editor: Editor) -> None:
    """Two copies of one value would be merged too, so equal outputs form a chain, with one copy for each."""
    ops = [*editor.program.block.ops]
    numbering = _Numbering(ops, editor.table)
    contents = _Contents(editor)
    fetched: set[int] = set()
    chain_ends: dict[Hashable, Value] = {}
    copies: dict[Operation, Value] = {}  # by fetch
    for op in ops:
        contents.add(op)
        value = op.operands[0] if op.name == FETCH and op.operands else None
        if value is None or value not in numbering.of:
            continue
        held = contents.of(value)
        end = chain_ends.setdefault(held, value)
        if numbering.of[value] in fetched:
            type = editor.type_of(value)  # inferring it anew would walk the whole chain
            while numbering.of[end] in fetched:
                copy = editor.insert("assign", [end], before=op, types=[type] if type else None)
                numbering.add(copy)
                end = copy.results[0]
            value = copies[op] = chain_ends[held] = end
        fetched.add(numbering.of[value])
    twins = dict.fromkeys(value.op for fetch in copies for value in fetch.operands if value)
    for fetch, value in copies.items():
        editor.set_operand(fetch, 0, value)
    erase_with_leftovers(editor, [op for op in twins if is_removable(op, editor.table)])


class _Numbering:
    """Gives one number to values that the predictor may merge. Too many only cost a copy, so all commute."""

    def __init__(self, ops: Iterable[Operation], table: OpTable) -> None:
        self.of: dict[Value | None, int] = {}
        self._table = table
        self._numbers: dict[Hashable, int] = {}
        for op in ops:
            self.add(op)

    def add(self, op: Operation) -> None:
        signature = self._table.signature(op.name)
        key: Hashable = op
        if signature and not op.regions and not role_of(op):
            attributes = tuple(op.attributes.get(spec.name) for spec in signature.attributes)
            key = op.name, attributes, tuple(sorted(self.of.get(value, -1) for value in op.operands))
        for index, value in enumerate(op.results):
            self.of[value] = self._numbers.setdefault((key, index), len(self._numbers))


class _Contents:
    """Tells which values surely hold the same numbers. To `_Numbering`, `a - b` is like `b - a`."""

    def __init__(self, editor: Editor) -> None:
        self._table = editor.table
        self._overwritten = overwritten_values(editor.program, editor.table)
        self._last_writer: Operation | None = None
        self._keys: dict[Value | None, Hashable] = {}
        self._numbers: dict[Hashable, int] = {}

    def of(self, value: Value | None) -> Hashable:
        """A key for what the value holds after the ops that were added so far."""
        return (value, self._last_writer) if value in self._overwritten else self._keys.get(value, value)

    def add(self, op: Operation) -> None:
        if role_of(op):
            return
        signature = self._table.signature(op.name)
        if signature is None or not self._is_repeatable(op):
            self._last_writer = op
            return
        attributes = tuple(op.attributes.get(spec.name) for spec in required_attributes(signature))
        operands = () if is_literal(op) else tuple(map(self.of, op.operands))
        for index, value in enumerate(op.results):
            number = self._numbers.setdefault((op.name, attributes, operands, index), len(self._numbers))
            self._keys[value] = operands[0] if op.name == "pd_op.assign" and operands else number

    def _is_repeatable(self, op: Operation) -> bool:
        if (
            op.regions
            or op.broken
            or op.elided
            or not (op.name.startswith("pd_op.") or op.name in VECTOR_OPS)
        ):
            return False
        is_fixed = is_literal(op) or (op.name == "pd_op.dropout" and op.plain("is_test") is True)
        return is_fixed or not has_effects(op, self._table)
