"""Stores a parameter in the shape in which it is used, such as a bias as 1xCx1x1."""

from collections import Counter
from math import prod

from pirls.analysis.propagation import analyse
from pirls.analysis.sharing import overwritten_values
from pirls.analysis.values import Values
from pirls.dialects.effects import RESHAPING_OPS, hands_out
from pirls.dialects.roles import PARAMETER
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor
from pirls.transform.editor import Editor
from pirls.transform.prune import erase_with_leftovers
from pirls.weights.stored import ReshapedWeight


def apply_parameter_reshapes(editor: Editor) -> None:
    """A parameter that is used in two shapes stays, since its weights would be stored twice."""
    editor.carry_types()
    program = editor.program
    values = analyse(program, editor.table)
    overwritten = overwritten_values(program, editor.table)
    mentions = Counter(op.attributes.get("parameter_name") for op in program.walk())
    for op in program.block.ops:
        if op.name != PARAMETER or mentions[op.attributes.get("parameter_name")] > 1:
            continue
        for value in op.results:
            while value not in overwritten and (type := _used_type(value, values)):
                _reshape(editor, value, type)


def _used_type(parameter: Value, values: Values) -> DenseTensor | None:
    """The type to which all its users reshape it."""
    own = parameter.type
    if not isinstance(own, DenseTensor) or not all(_is_reshape(op, parameter) for op in parameter.uses):
        return None
    match [*{values.type_of(op.results[0]) for op in parameter.uses}]:
        case [DenseTensor(dims=dims)] if min((*dims, *own.dims), default=0) >= 0:
            is_sound = prod(dims) == prod(own.dims) and not any(
                op in values.conflicts for op in parameter.uses
            )
            return own._replace(dims=dims) if is_sound else None
    return None


def _is_reshape(op: Operation, parameter: Value) -> bool:
    if op.name not in RESHAPING_OPS or not op.results or parameter in op.operands[1:]:
        return False
    return not any(map(hands_out, op.results[0].uses)) and not any(value.uses for value in op.results[1:])


def _reshape(editor: Editor, parameter: Value, type: DenseTensor) -> None:
    reshapes, weights = [*parameter.uses], editor.program.weights
    editor.rewiring.set_type(parameter, type)  # first, since a first edit is what binds the weights
    if parameter.op in weights:
        weights[parameter.op] = ReshapedWeight(weights[parameter.op], type.dims)
    for op in reshapes:
        editor.replace_all_uses(op.results[0], parameter)
    erase_with_leftovers(editor, reshapes)
