"""Inputs, outputs, parameters and vectors."""

from pirls.dialects.roles import given_name
from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.model import LegacyOp, Variable


def _list_variable(lowering: Lowering, type: str) -> tuple[Variable, int]:
    """The variable that holds all feeds or all fetches, and the next column in it."""
    block = lowering.blocks[0]
    holder = next((variable for variable in block.variables if variable.kind == type), None)
    holder = holder or lowering.new("float32", (), type, "feed" if type == "feed" else "fetch")
    return holder, sum(op.type == type for op in block.ops)


@lowers("data feed")
def data(lowering: Lowering, op: Operation) -> None:
    variable = lowering.new_like(op.results[0].type, given_name(op))
    lowering.bind(op.results[0], [variable])
    feeds, column = _list_variable(lowering, "feed")
    feed = LegacyOp("feed", {"X": [feeds]}, {"Out": [variable]}, {"col": ("int", column)})
    lowering.block.ops.insert(column, feed)


@lowers("builtin.parameter")
def parameter(lowering: Lowering, op: Operation) -> None:
    variable = lowering.new_like(op.results[0].type, given_name(op))
    variable.is_parameter = True
    lowering.bind(op.results[0], [variable])


@lowers("fetch")
def fetch(lowering: Lowering, op: Operation) -> None:
    """Readers name an output after its variable."""
    variable, name = lowering.variable(op.operands[0]), given_name(op)
    is_named = variable.is_parameter or any(
        variable in (*other.inputs["X"], *other.outputs["Out"])
        for other in lowering.block.ops
        if other.type in ("feed", "fetch")
    )
    if is_named and variable.name != name:
        source, variable = variable, lowering.new(variable.dtype, variable.dims)
        lowering.emit("assign", {"X": source}, {"Out": variable})
    variable.name = name
    fetches, column = _list_variable(lowering, "fetch")
    lowering.block.ops.append(
        LegacyOp("fetch", {"X": [variable]}, {"Out": [fetches]}, {"col": ("int", column)})
    )


@lowers("builtin.combine")
def combine(lowering: Lowering, op: Operation) -> None:
    lowering.bind(op.results[0], [lowering.variable(value) for value in op.operands])


@lowers("builtin.split builtin.slice")
def elements(lowering: Lowering, op: Operation) -> None:
    first = op.attributes["index"].value if op.name == "builtin.slice" else 0
    for value, variable in zip(op.results, lowering.variables(op.operands[0])[first:], strict=False):
        lowering.bind(value, [variable])
