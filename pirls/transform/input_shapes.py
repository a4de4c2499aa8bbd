"""Sets the shapes of inputs, and infers every type again."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pirls.analysis.dynamism import cause_of_dynamism, is_dynamic
from pirls.analysis.propagation import analyse
from pirls.analysis.shapes.tensors import UNKNOWN, spell_dims
from pirls.analysis.values import Values
from pirls.base.findings import Error
from pirls.base.wording import counted, shortened
from pirls.dialects.roles import given_name, named_value, role_of
from pirls.ir.operations import Operation, Value
from pirls.ir.problems import Refusal
from pirls.ir.types import DenseTensor
from pirls.transform.editor import Editor
from pirls.transform.size_conflicts import Labels, explain_conflict, explain_ties

_LARGEST = 2**63 - 1


class Remarks(NamedTuple):
    notes: list[str]  # one for each output that stays dynamic
    warnings: list[str]


def set_input_shapes(
    editor: Editor, shapes: Mapping[str, Sequence[int]], labels: Labels | None = None
) -> Remarks:
    """`Error` and `Refusal` leave the shapes as they were."""
    program, table, labels = editor.program, editor.table, labels or {}
    given = dict(_retyped(editor, name, dims) for name, dims in shapes.items())
    before, values = analyse(program, table), analyse(program, table, given)
    if problems := explain_conflict(program, table, given, before, values, labels):
        raise Refusal(problems)
    warnings = explain_ties(program, before, values, labels)
    for value, type in given.items():
        if value.op.name == "pd_op.data":
            editor.set_attribute(value.op, "shape", list(type.dims))
    for value, inferred in values.types.items():
        editor.rewiring.set_type(value, inferred)
    editor.rewiring.stale.clear()  # the analysis has been everywhere
    notes = (_note(name, op, values, labels) for name, op in editor.named("output").items())
    return Remarks([note for note in notes if note], warnings)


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


def _note(name: str, output: Operation, values: Values, labels: Labels) -> str | None:
    value = named_value(output)
    type = values.type_of(value)
    if not value or not isinstance(type, DenseTensor) or not is_dynamic(type):
        return None
    cause = cause_of_dynamism(value, values)
    if role_of(cause.op) == "input":
        reason = f'the input "{shortened(given_name(cause.op))}"'
    else:
        reason = f"`{cause.op.name}`, which gives {labels.get(cause, cause.label)}"
    return f'the output "{shortened(name)}" stays dynamic ({spell_dims(type.dims)}) because of {reason}'
