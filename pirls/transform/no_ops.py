"""Removes the ops that give their operand back unchanged at inference."""

from collections import Counter

from pirls.analysis.propagation import analyse
from pirls.analysis.sharing import overwritten_values
from pirls.analysis.values import Values
from pirls.dialects.effects import RESHAPING_OPS, hands_out
from pirls.dialects.roles import role_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor
from pirls.transform.dropout import dropout_factor
from pirls.transform.editor import Editor
from pirls.transform.leftovers import erase_with_leftovers

_RESIZING = ("pd_op.expand", "pd_op.slice", "pd_op.tile")


def remove_no_ops(editor: Editor) -> None:
    """A copy stays if either side is overwritten, or if an output needs a tensor of its own."""
    editor.carry_types()
    values = analyse(editor.program, editor.table)
    overwritten = overwritten_values(editor.program, editor.table)
    originals: dict[Value, Value] = {}  # for each copy, the start of its chain
    for op in editor.program.walk():
        x = op.operands[0] if op.operands and op.results else None
        if x and x not in overwritten and op.results[0] not in overwritten and _does_nothing(op, values):
            originals[op.results[0]] = originals.get(x, x)
    needed = _needed_copies(editor, originals)
    removed = [copy.op for copy in originals if copy not in needed]
    for op in removed:
        if x := op.operands[0]:
            editor.replace_all_uses(op.results[0], x)
    erase_with_leftovers(editor, removed)


def _needed_copies(editor: Editor, originals: dict[Value, Value]) -> set[Value]:
    """Paddle cannot hand a tensor out twice. Its predictor removes some copies, so whole chains stay."""
    exits = [(op, v) for op in editor.program.walk() if hands_out(op) for v in op.operands if v]
    counts = Counter(originals.get(value, value) for _, value in exits)
    needed: set[Value] = set()
    for op, value in exits:
        original = originals.get(value, value)
        if counts[original] > 1 or role_of(original.op) or original.block is not op.block:
            while value in originals and value not in needed:
                needed.add(value)
                value = value.op.operands[0] or value
    return needed


def _does_nothing(op: Operation, values: Values) -> bool:
    x, result = values.type_of(op.operands[0]), values.type_of(op.results[0])
    if not (isinstance(x, DenseTensor) and isinstance(result, DenseTensor)) or x.dtype is not result.dtype:
        return False
    if op in values.conflicts or any(value.uses for value in op.results[1:]):
        return False
    unknown = sum(dim < 0 for dim in x.dims)
    match op.name:
        case "pd_op.assign" | "pd_op.cast":
            return True
        case "pd_op.dropout":
            return dropout_factor(op, values) == 1
        case "pd_op.scale":
            return op.plain("bias") == 0 and values.contents_of(op.operands[-1]) == (1,)
        case "pd_op.transpose":
            return tuple(range(len(x.dims))) == tuple(op.plain("perm") or ())
        case name if name in RESHAPING_OPS:  # the count of elements settles one unknown dim
            return x.dims == result.dims and unknown <= (0 not in x.dims)
    return op.name in _RESIZING and x.dims == result.dims and not unknown
