"""Removes the ops that give their operand back unchanged at inference, and turns dropouts into scales."""

from collections import Counter

from pirls.analysis.propagation import analyse
from pirls.analysis.sharing import overwritten_values
from pirls.analysis.values import Values
from pirls.dialects.effects import RESHAPING_OPS, hands_out
from pirls.dialects.registry import ELEMENT_TYPES
from pirls.dialects.roles import role_of
from pirls.ir.attributes import to_f32
from pirls.ir.operations import Operation, Value, best_type
from pirls.ir.types import DenseTensor
from pirls.transform.editor import Editor
from pirls.transform.prune import erase_with_leftovers

_RESIZING = ("pd_op.expand", "pd_op.slice", "pd_op.tile")
# In half precision, `scale` rounds at another step than `dropout`.
_EXACT_DTYPES = (ELEMENT_TYPES["float32"], ELEMENT_TYPES["float64"])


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


def dropout_factor(op: Operation, values: Values) -> float | None:
    """What a `dropout` multiplies by at inference. None if it draws numbers or its mask is read."""
    if op.name != "pd_op.dropout" or len(op.operands) != 3 or any(mask.uses for mask in op.results[1:]):
        return None
    attributes = op.plain_attributes()
    if attributes.get("is_test") is not True:
        return None
    match attributes.get("mode"), values.contents_of(op.operands[2]):
        case "upscale_in_train", _:
            return 1.0
        case "downgrade_in_infer", [float() | int() as p]:
            return to_f32(1 - to_f32(p))
    return None


def replace_scaling_dropouts(editor: Editor) -> None:
    """Each dropout becomes a `scale`. Those that multiply by 1 are left to `remove_no_ops`."""
    editor.carry_types()
    values, scales = Values(), {}
    factors = {op: dropout_factor(op, values) for op in editor.program.walk() if op.name == "pd_op.dropout"}
    for op, factor in factors.items():
        type = best_type(op.results[0]) if factor not in (None, 1) and op.results else None
        if isinstance(type, DenseTensor) and type.dtype in _EXACT_DTYPES:
            layer = {name: each.value for name, each in op.attributes.items() if name == "struct_name"}
            scales[op] = editor.insert("scale", [op.operands[0], factor], layer, before=op, types=[type])
    for op, scale in scales.items():
        editor.replace_all_uses(op.results[0], scale.results[0])
    erase_with_leftovers(editor, scales)
