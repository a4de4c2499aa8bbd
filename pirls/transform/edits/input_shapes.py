"""Sets the shapes of inputs, and infers every type again."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat

from pirls.analysis.dynamism import cause_of_dynamism
from pirls.analysis.propagation import analyse
from pirls.analysis.shapes.tensors import UNKNOWN, spell_dims
from pirls.analysis.sizes.table import Sizes
from pirls.analysis.values import Values
from pirls.base.findings import Error
from pirls.base.wording import counted, shortened
from pirls.dialects.roles import given_name, named_value, role_of
from pirls.ir.operations import Block, Operation, Value
from pirls.ir.problems import Refusal
from pirls.ir.types import DenseTensor, Dims
from pirls.transform.editor import Editor
from pirls.transform.edits.size_conflicts import Labels, Resizing
from pirls.transform.simplifications.known_branches import inline_branches, known_branches
from pirls.transform.simplifications.sharpening import adopt_types, sharper_types

_LARGEST = 2**63 - 1
_USUAL_SIZE = 224  # a multiple of the common strides and windows


def set_input_shapes(
    editor: Editor,
    shapes: Mapping[str, Sequence[int]],
    labels: Labels | None = None,
    *,
    inlines: bool = False,
) -> list[str]:
    """Returns notes on what stays dynamic or is inlined. `Error` and `Refusal` change no shape.

    A branch that the shapes decide replaces its `if` if `inlines`, or else if the shapes do not fit an `if`.
    """
    program, table, labels = editor.program, editor.table, labels or {}
    given = dict(_retyped(editor, name, dims) for name, dims in shapes.items())
    before, values = analyse(program, table), analyse(program, table, given)
    inlined = 0
    while branches := _to_inline(editor, values, inlines):
        inline_branches(editor, branches)
        inlined += len(branches)
        values = analyse(program, table, given)
    sizes = Sizes(program, table, {value: type.dims for value, type in given.items()})
    if problem := Resizing(editor, given, before, labels).conflict(values, sizes):
        raise Refusal([problem])
    if sharper := sharper_types(editor, values, sizes):
        values = analyse(program, table, given | sharper)
    outputs = {name: named_value(op) for name, op in editor.named("output").items()}
    dynamic = {name: value for name, value in outputs.items() if value and _unknown_dims(value, values)}
    static = _with_static_inputs(editor, before, values) if dynamic else values
    notes = [_note(name, value, values, static, labels) for name, value in dynamic.items()]
    if inlined:
        notes.append(f"the shapes decide {counted(inlined, '`if` op')}, so only the branch taken is left")
    for value, type in given.items():
        if value.op.name == "pd_op.data":
            editor.set_attribute(value.op, "shape", list(type.dims))
    adopt_types(editor, values)
    return notes


def _to_inline(editor: Editor, values: Values, is_wanted: bool) -> dict[Operation, Block]:
    is_needed = any(op.block is not editor.program.block for op in values.conflicts)
    return known_branches(editor, values) if is_wanted or is_needed else {}


def _retyped(editor: Editor, name: str, dims: Sequence[int]) -> tuple[Value, DenseTensor]:
    inputs, quoted = editor.named("input"), f'"{shortened(name)}"'
    if name not in inputs:
        listed = ", ".join(f'"{shortened(each)}"' for each in inputs)
        raise Error(f"no input is named {quoted}; the model has {listed or 'none'}")
    value = named_value(inputs[name])
    type = editor.type_of(value) if value else None
    if not value or not isinstance(type, DenseTensor):
        raise Error(f"the input {quoted} is no dense tensor, so its shape cannot be set")
    if len(dims) != len(type.dims):
        has = f"{counted(len(type.dims), 'dim')} ({spell_dims(type.dims)})"
        raise Error(f"the input {quoted} has {has}, not {len(dims)}")
    for dim in dims:
        if dim != UNKNOWN and (dim % 1 or not 0 < dim <= _LARGEST):
            raise Error(f"the input {quoted} cannot have a dim of {dim}: give a size from 1 up, or -1")
    return value, type._replace(dims=tuple(map(int, dims)))


def _dims(value: Value, values: Values) -> Dims:
    type = values.type_of(value)
    return type.dims if isinstance(type, DenseTensor) else ()


def _unknown_dims(value: Value, values: Values) -> int:
    return sum(dim < 0 for dim in _dims(value, values))


def _with_static_inputs(editor: Editor, before: Values, after: Values) -> Values:
    """Tries a size for each dynamic dim, to see what stays dynamic anyway. `after` if those do not work."""
    tried: dict[Value, DenseTensor] = {}
    for value in filter(None, map(named_value, editor.named("input").values())):
        if isinstance(type := after.type_of(value), DenseTensor):
            choices = zip(type.dims, _dims(value, before), chain([1], repeat(_USUAL_SIZE)), strict=False)
            tried[value] = type._replace(dims=tuple(next(s for s in each if s >= 0) for each in choices))
    if not any(_unknown_dims(value, after) for value in tried):
        return after
    static = analyse(editor.program, editor.table, tried)
    return static if static.conflicts.keys() <= after.conflicts.keys() else after


def _note(name: str, output: Value, values: Values, static: Values, labels: Labels) -> str:
    """An input is blamed only for the dims that its size would settle."""
    lasting = _unknown_dims(output, static)
    views = [values] * (lasting < _unknown_dims(output, values)) + [static] * bool(lasting)
    reasons = dict.fromkeys(_reason(cause_of_dynamism(output, each), labels) for each in views)
    shape = spell_dims(_dims(output, values))
    return f'the output "{shortened(name)}" stays dynamic ({shape}) because of {" and ".join(reasons)}'


def _reason(cause: Value, labels: Labels) -> str:
    if role_of(cause.op) == "input":
        return f'the input "{shortened(given_name(cause.op))}"'
    return f"`{cause.op.name}`, which gives {labels.get(cause, cause.label)}"
