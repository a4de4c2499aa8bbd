"""Which values Paddle's predictor may merge, because they are computed alike."""

from collections.abc import Hashable, Iterable

from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import role_of
from pirls.ir.operations import Operation, Value


class Numbering:
    """Gives one number to values that may be merged. Too many only cost a copy, so any op may commute."""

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
