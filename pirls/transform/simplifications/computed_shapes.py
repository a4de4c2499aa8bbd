"""Replaces shapes, and the small tensors that are computed from them, with constants."""

from collections.abc import Iterator, Sequence

from pirls.analysis.constants import Number
from pirls.analysis.contents import LARGEST_EXACT
from pirls.analysis.propagation import analyse
from pirls.analysis.sharing import changing_values, reads_any
from pirls.analysis.values import Values
from pirls.dialects.effects import CONSTANT_OPS, SHAPE_OPS
from pirls.dialects.registry import ELEMENT_TYPES
from pirls.dialects.roles import role_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor, Type
from pirls.transform.editor import Editor
from pirls.transform.prune import erase_with_leftovers
from pirls.transform.simplifications.known_branches import inline_branches, known_branches

_DTYPES: dict[Type, str] = {
    ELEMENT_TYPES[name]: name for name in ("bool", "int32", "int64", "float32", "float64")
}


def fold_computed_shapes(editor: Editor) -> None:
    """A branch that shapes decide is inlined, since Paddle's predictor fails on an `if` of a constant."""
    while True:
        editor.carry_types()
        values = analyse(editor.program, editor.table)
        if not (branches := known_branches(editor, values)):
            break
        inline_branches(editor, branches)
    known = [*_known(editor, values)]
    kept = _behind_conditions(editor, {value for value, _, _ in known})
    known = [each for each in known if each[0] not in kept]
    # All are inserted first, since inserting after a replacement would carry types each time.
    constants = [_constant(editor, value.op, type, numbers) for value, type, numbers in known]
    for (value, _, _), constant in zip(known, constants, strict=True):
        editor.replace_all_uses(value, constant)
    folded = dict.fromkeys(value.op for value, _, _ in known)
    erase_with_leftovers(editor, [op for op in folded if not any(value.uses for value in op.results)])


def _behind_conditions(editor: Editor, known: set[Value]) -> set[Value]:
    """What an `if` that stays is computed from, if the predictor could then fold its condition."""
    constant: set[Value | None] = {None, *known}
    kept: list[Value] = []
    for op in editor.program.walk():
        if not constant.issuperset(op.operands) or role_of(op) == "input":
            continue
        if op.name == "pd_op.if":
            kept += filter(None, op.operands)
        elif not op.regions:
            constant.update(op.results)
    seen = {*kept}
    for value in kept:
        sources = {*filter(None, value.op.operands)} - seen if value.op.name not in SHAPE_OPS else set()
        kept += sources
        seen |= sources
    return seen


def _known(editor: Editor, values: Values) -> Iterator[tuple[Value, DenseTensor, list[Number]]]:
    changing = changing_values(editor.program, editor.table)
    for op in editor.program.walk():
        is_shape = op.name in SHAPE_OPS
        if not (reads_any(op, changing) or op.name in CONSTANT_OPS or op in values.conflicts):
            for value in op.results:
                type = values.type_of(value)
                if value.uses and isinstance(type, DenseTensor) and type.dtype in _DTYPES:
                    # What overwrites a shape can as well overwrite its constant.
                    contents = values.measured(op) if is_shape else values.contents_of(value) or None
                    numbers = [n for n in contents or () if n is not None and abs(n) <= LARGEST_EXACT]
                    if contents is not None and len(numbers) == len(contents):
                        yield value, type, numbers


def _constant(editor: Editor, before: Operation, type: DenseTensor, numbers: Sequence[Number]) -> Value:
    dtype, floats = _DTYPES[type.dtype], [*map(float, numbers)]
    attributes: dict[str, object]
    if dtype == "int64" and len(type.dims) == 1:
        name, attributes = "full_int_array", {"value": numbers, "place": "cpu"}
    elif len({*map(repr, floats)}) == 1:
        name, attributes = "full", {"shape": type.dims, "value": floats[0], "place": "cpu"}
    else:
        name, attributes = "assign_value", {"shape": type.dims, "values": floats}
    types = [DenseTensor(type.dtype, type.dims)]
    return editor.insert(name, (), attributes | {"dtype": dtype}, before=before, types=types).results[0]
