"""Paddle's predictor merges equal ops, and loses an output if two then read one tensor."""

from collections.abc import Hashable

from pirls.dialects.effects import has_effects
from pirls.dialects.roles import FETCH
from pirls.ir.operations import Value
from pirls.transform.editor import Editor
from pirls.transform.equal_constants import telling_attributes


def separate_equal_outputs(editor: Editor) -> None:
    """Copies an output until it is computed like no earlier one. Simplifying can make two alike."""
    known: dict[Hashable, int] = {}
    numbers: dict[Value | None, int] = {}  # equal for values that are computed alike

    def number_of(name: str, operands: list[int], attributes: Hashable = frozenset(), index: int = 0) -> int:
        # Paddle knows that some ops commute, and a needless copy does no harm.
        return known.setdefault((name, *sorted(operands), attributes, index), len(known))

    taken: set[int] = set()
    copies = {}
    for op in editor.program.block.ops:
        operands = [numbers.get(value, -1) for value in op.operands]
        if op.name == FETCH and operands:
            number, copies[op] = operands[0], 0
            while number in taken:
                number = number_of("pd_op.assign", [number])
                copies[op] += 1
            taken.add(number)
        attributes = op if op.regions or has_effects(op, editor.table) else telling_attributes(op)
        for index, value in enumerate(op.results):
            numbers[value] = number_of(op.name, operands, attributes, index)
    for op, count in copies.items():
        for _ in range(count):
            editor.set_operand(op, 0, editor.insert("assign", op.operands[:1], before=op).results[0])
