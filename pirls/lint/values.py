"""Values that are undefined or redefined, and operand types that contradict their definitions."""

from collections.abc import Iterator

from pirls.ir.findings import Part, Problem
from pirls.ir.operations import Argument, Operation, Unresolved, Value, type_is_stated
from pirls.ir.program import Program
from pirls.ir.scope import is_visible
from pirls.ir.types import compatible


def check_values(op: Operation, program: Program) -> Iterator[Problem]:
    if program.scope.redefinitions:
        yield from _redefinitions(op, program)
    if op.broken:
        return
    stated = op.operand_types
    for index, value in enumerate(op.operands):
        if type(value) is Unresolved:
            message = _why_unresolved(value, program)
            yield Problem("undefined-value", "error", message, op, Part("operand", index))
        elif stated and value and index < len(stated) and value.type is not stated[index]:
            yield from _type_mismatch(op, index, value)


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
    for region in op.regions:
        defined += [(value, Part("argument", value)) for block in region.blocks for value in block.arguments]
    for value, part in defined:
        if hidden := program.scope.redefinitions.get(value):
            role = "an argument" if isinstance(hidden, Argument) else "a result"
            message = f"{value.label} is already defined, as {role} of `{hidden.op.name}`"
            yield Problem("redefined-value", "error", message, op, part)


def _type_mismatch(op: Operation, index: int, value: Value) -> Iterator[Problem]:
    assert op.operand_types
    stated, defined = op.operand_types[index], value.type
    # A `while` prints no types for its own values, and a loop may change their shapes.
    if defined is None or not type_is_stated(value) or str(stated) == str(defined):
        return
    message = f"{value.label} is defined as {defined}, but used as {stated}"
    part = Part("operand_type", index)
    yield Problem(
        "operand-type-mismatch", "warning" if compatible(stated, defined) else "error", message, op, part
    )
