"""Which values may be one tensor in memory, and which ops write to it."""

from collections.abc import Iterable, Iterator

from pirls.dialects.effects import SHARING_OPS, VECTOR_OPS, changed_operands, in_place_pairs, is_in_place
from pirls.dialects.op_table import OpTable
from pirls.ir.operations import Operation, Value
from pirls.ir.program import Program


class Sharing:
    """It errs towards sharing, and holds only while the program does not change."""

    def __init__(self, program: Program, table: OpTable) -> None:
        self._groups: dict[Value, list[Value]] = {}
        self._writers: dict[Value, list[Operation]] = {}  # by the first of a group
        ops = [*program.walk()]
        for op in ops:
            for one, other in _shared_by(op, table):
                if one and other:
                    self._join(one, other)
        for op in ops:
            for value in filter(None, written_by(op)):
                self._writers.setdefault(self.group_of(value)[0], []).append(op)

    def group_of(self, value: Value) -> list[Value]:
        return self._groups.get(value) or [value]

    def writers_of(self, value: Value) -> list[Operation]:
        return self._writers.get(self.group_of(value)[0], [])

    def _join(self, one: Value, other: Value) -> None:
        small, large = sorted((self._groups.setdefault(value, [value]) for value in (one, other)), key=len)
        if small is not large:
            large += small
            self._groups.update(dict.fromkeys(small, large))


def _shared_by(op: Operation, table: OpTable) -> Iterator[tuple[Value | None, Value | None]]:
    if op.name in SHARING_OPS:
        operands = op.operands if op.name in VECTOR_OPS else op.operands[:1]
        yield from ((result, operand) for result in op.results for operand in operands)
    elif op.name == "cf.stack_create":
        yield from zip(op.results, op.results[1:], strict=False)
    elif op.name == "cf.yield" and op.block:
        yield from zip(reversed(op.operands), reversed(op.block.op.results), strict=False)
    elif op.name == "pd_op.while":
        yield from zip(op.results, op.operands[1:], strict=False)
        for block in op.blocks():
            yield from zip(op.results, block.arguments, strict=False)
    elif is_in_place(op.name):
        for result, operand in in_place_pairs(table.signature(op.name)):
            yield from zip(op.results[result : result + 1], op.operands[operand:], strict=False)


def written_by(op: Operation) -> Iterable[Value | None]:
    if op.name in ("cf.tuple_push", "cf.tuple_pop"):
        return op.operands[:1]
    if not is_in_place(op.name) or _only_reads_statistics(op):
        return ()
    changed = changed_operands(op.name, len(op.operands))
    return op.operands if changed is None else [op.operands[index] for index in changed]


def _only_reads_statistics(op: Operation) -> bool:
    is_test, are_trained = (op.attributes.get(name) for name in ("is_test", "trainable_statistics"))
    return op.name.endswith("batch_norm_") and bool(
        is_test and is_test.value and not (are_trained and are_trained.value)
    )
