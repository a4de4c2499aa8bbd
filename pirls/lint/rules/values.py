"""Values that are undefined or redefined, and operand types that contradict their definitions."""

from collections.abc import Iterator

from pirls.ir.operations import Argument, Operation, Unresolved, Value, type_is_stated
from pirls.ir.problems import Part, Problem, Retype
from pirls.ir.program import Program
from pirls.ir.scope import is_visible
from pirls.ir.types import DenseTensor, compatible
from pirls.lint.examples import RELU
from pirls.lint.rule import Rule

UNDEFINED_VALUE = Rule(
    "undefined-value",
    "error",
    "An operand names a value that is not defined before it, in its own region or one around it. "
    "Such a program cannot be written as JSON.",
    failing=RELU.replace('" (%0)', '" (%7)'),
    passing=RELU,
)
REDEFINED_VALUE = Rule(
    "redefined-value",
    "error",
    "A value is defined twice. Only regions that do not enclose each other may use the same name.",
    failing=RELU.replace("(%1)", "(%0)"),
    passing=RELU,
)
OPERAND_TYPE_MISMATCH = Rule(
    "operand-type-mismatch",
    "error",
    "An op repeats the type of an operand, and that is not the type of its definition. "
    "It is a warning if they differ only where a dim is unknown. `--fix` follows the definition.",
    failing=RELU.replace("(tensor<2xf32>)", "(tensor<3xf32>)"),
    passing=RELU,
)


def check_values(op: Operation, program: Program) -> list[Problem]:
    found = [*_redefinitions(op, program)] if program.scope.redefinitions else []
    if op.broken:
        return found
    stated = op.operand_types
    for index, value in enumerate(op.operands):
        if type(value) is Unresolved:
            message = _why_unresolved(value, program)
            found.append(UNDEFINED_VALUE.at(op, message, Part("operand", index)))
        elif stated and value and index < len(stated) and value.type is not stated[index]:
            found += _type_mismatch(op, index, value)
    return found


def _why_unresolved(use: Value, program: Program) -> str:
    definitions = program.scope.definitions.get(use.name)
    if not definitions:
        return f"{use.label} is not defined"
    if any(value.op is use.op or is_visible(value, use.op) for value in definitions):
        return f"{use.label} is used before it is defined"
    holder = definitions[-1].block
    inside = f" of `{holder.op.name}`" if holder else ""
    return f"{use.label} is out of scope: it is defined inside a region{inside}"


def _redefinitions(op: Operation, program: Program) -> Iterator[Problem]:
    defined = [(value, Part("result", index)) for index, value in enumerate(op.results)]
    defined += [(value, Part("argument", value)) for block in op.blocks() for value in block.arguments]
    for value, part in defined:
        if hidden := program.scope.redefinitions.get(value):
            role = "an argument" if isinstance(hidden, Argument) else "a result"
            message = f"{value.label} is already defined, as {role} of `{hidden.op.name}`"
            yield REDEFINED_VALUE.at(op, message, part)


def _type_mismatch(op: Operation, index: int, value: Value) -> Iterator[Problem]:
    assert op.operand_types
    stated, defined = op.operand_types[index], value.type
    if defined is None or str(stated) == str(defined):
        return
    # A `while` prints no types for its own values, and a loop may change their shapes, but not their dtypes.
    if not type_is_stated(value):
        if type(stated) is DenseTensor and type(defined) is DenseTensor and stated.dtype is not defined.dtype:
            message = f"{value.label} enters its loop as {defined}, but is used as {stated}"
            yield OPERAND_TYPE_MISMATCH.at(op, message, Part("operand_type", index))
        return
    message = f"{value.label} is defined as {defined}, but used as {stated}"
    problem = OPERAND_TYPE_MISMATCH.at(op, message, Part("operand_type", index), Retype(defined))
    yield problem._replace(severity="warning") if compatible(stated, defined) else problem
