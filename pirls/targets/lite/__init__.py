"""Paddle Lite, on ARM and on x86."""

import struct
from functools import partial

from pirls.formats.pdmodel.lowering import Conventions
from pirls.formats.pdmodel.writing import as_pdmodel
from pirls.ir.types import DenseTensor, SimpleType
from pirls.targets import legacy
from pirls.targets.lite.forms import FORMS
from pirls.targets.lite.neighbours import NEIGHBOURS
from pirls.targets.target import Support
from pirls.transform.editor import Editor
from pirls.weights.arrays import HeldWeight
from pirls.weights.parameters import saved_parameters


def _store_bools_as_floats(editor: Editor) -> None:
    """Paddle Lite aborts on a weights file with a tensor of bools, such as a detector's mask of anchors."""
    for op in saved_parameters(editor.program):
        [value] = op.results
        if isinstance(value.type, DenseTensor) and value.type.dtype.kind == "bool":
            floats = value.type._replace(dtype=SimpleType("f32"))
            editor.rewiring.set_type(value, floats)
            if weight := editor.program.weights.get(op):
                data = b"".join(struct.pack(f"<{len(chunk)}f", *chunk) for chunk in weight.chunks())
                editor.program.weights[op] = HeldWeight(floats, data)
            cast = editor.insert("cast", [value], {"dtype": "bool"}, after=op)
            editor.replace_all_uses(value, cast.results[0], keep=[cast])


_CONVENTIONS = Conventions(
    has_scalars=False,
    fills_exactly=False,
    resizes_placeholders=False,
    empties_arrays=False,
    keeps_bounds_apart=False,
    # Only Paddle heeds the lengths, and Paddle Lite leaves the last states unwritten.
    has_rnn=lambda op: op.plain("mode") in ("LSTM", "GRU") and not op.operands[3] and not op.results[2].uses,
)
_PREPARATIONS = (*legacy.PREPARATIONS, _store_bools_as_floats)
SUPPORT = Support(
    [FORMS], partial(as_pdmodel, _CONVENTIONS), NEIGHBOURS, _PREPARATIONS, needs_weights_file=True
)
