"""Puts back the static dims that types alone lose, as those of `x.reshape([x.shape[0], -1])`."""

from pirls.analysis.dynamism import is_dynamic
from pirls.analysis.propagation import analyse
from pirls.analysis.sizes.table import Sizes
from pirls.analysis.values import Values
from pirls.ir.operations import Value
from pirls.ir.types import DenseTensor
from pirls.transform.editor import Editor


def sharper_types(editor: Editor, values: Values, sizes: Sizes) -> dict[Value, DenseTensor]:
    """The types that sizes make more static. `analyse` can carry them through branches, loops and vectors."""
    sharper = {}
    for value in (value for op in editor.program.walk() if not op.regions for value in op.results):
        if isinstance(type := values.type_of(value), DenseTensor) and is_dynamic(type) and value.uses:
            known = [dim if isinstance(dim, int) and dim > 0 else -1 for dim in sizes.dims_of(value) or ()]
            dims = tuple(old if old >= 0 else new for old, new in zip(type.dims, known, strict=False))
            if len(known) == len(type.dims) and dims != type.dims:
                sharper[value] = type._replace(dims=dims)
    return sharper


def adopt_types(editor: Editor, values: Values) -> None:
    for value, type in values.types.items():
        editor.rewiring.set_type(value, type)
    editor.rewiring.stale.clear()  # the analysis has been everywhere


def sharpen(editor: Editor) -> None:
    editor.carry_types()
    program, table = editor.program, editor.table
    is_open = any(is_dynamic(value.type) for op in program.walk() for value in op.results if value.uses)
    if is_open and (sharper := sharper_types(editor, Values(), Sizes(program, table))):
        adopt_types(editor, analyse(program, table, sharper))
