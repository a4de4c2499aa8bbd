"""A `dropout` at inference only multiplies: by 1, or in the mode `downgrade_in_infer` by 1 - p."""

from pirls.analysis.values import Values
from pirls.dialects.registry import ELEMENT_TYPES
from pirls.ir.attributes import to_f32
from pirls.ir.operations import Operation, best_type
from pirls.ir.types import DenseTensor
from pirls.transform.editor import Editor
from pirls.transform.leftovers import erase_with_leftovers

# In half precision, `scale` rounds at another step than `dropout`.
_EXACT_DTYPES = (ELEMENT_TYPES["float32"], ELEMENT_TYPES["float64"])


def dropout_factor(op: Operation, values: Values) -> float | None:
    """None for any other op, and for a `dropout` that draws numbers or whose mask is read."""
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
    """Each becomes a `scale`. Those that multiply by 1 are left to `remove_no_ops`."""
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
