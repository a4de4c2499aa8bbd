"""Inputs, outputs, parameters and vectors."""

from pirls.dialects.roles import FETCH, PARAMETER, given_name, is_persistable
from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.model import LegacyOp, Variable, VariableKind
from pirls.formats.written import Unfaithful
from pirls.ir.operations import Operation

_LISTS = ("feed", "fetch")  # runtimes know these two variables by name


def _named(lowering: Lowering, op: Operation) -> Variable | None:
    """The variable that already has this op's name."""
    name = given_name(op)
    if name in _LISTS:
        raise Unfaithful(f'has the name "{name}", which the legacy format keeps for itself', "name")
    if op.name != PARAMETER and op.block is not lowering.program.block:
        raise Unfaithful("is in a region")
    return lowering.named.get(name)


def _declared(lowering: Lowering, op: Operation) -> Variable:
    variable = lowering.named[given_name(op)] = lowering.new_like(op.results[0].type, given_name(op))
    lowering.blocks[0].variables.append(lowering.block.variables.pop())
    lowering.bind(op.results[0], [variable])
    return variable


def _list_variable(lowering: Lowering, name: VariableKind) -> Variable:
    if name not in lowering.named:
        lowering.named[name] = lowering.new("float32", (), name, name)
    return lowering.named[name]


@lowers("data feed")
def data(lowering: Lowering, op: Operation) -> None:
    if _named(lowering, op):
        raise Unfaithful("shares its name with another tensor", "name")
    feeds, variable = _list_variable(lowering, "feed"), _declared(lowering, op)
    lowering.block.ops.append(LegacyOp("feed", {"X": [feeds]}, {"Out": [variable]}, {}))


@lowers(PARAMETER)
def parameter(lowering: Lowering, op: Operation) -> None:
    if not (is_persistable(op) or op.results[0].uses):
        return
    variable = _named(lowering, op)
    if variable is None:
        _declared(lowering, op).is_parameter = True
    elif variable.is_parameter:
        lowering.bind(op.results[0], [variable])
    else:
        raise Unfaithful("shares its name with another tensor", "parameter_name")


@lowers("fetch builtin.shadow_output")
def fetch(lowering: Lowering, op: Operation) -> None:
    """Runtimes name an output after its variable."""
    variable, name = lowering.variable(op.operands[0]), given_name(op)
    for result in op.results:
        lowering.bind(result, [variable])
    if op.name != FETCH and any(other.name == FETCH for other in lowering.program.block.ops):
        return  # it only names a value
    if variable.kind != "tensor":
        raise Unfaithful("gives a tensor array")
    if _named(lowering, op) not in (None, variable):
        raise Unfaithful("shares its name with another tensor", "name")
    if variable.name != name and variable.name in lowering.named:
        source, variable = variable, lowering.new(variable.dtype, variable.dims)
        lowering.emit("assign", X=source, Out=variable)
    variable.name, lowering.named[name] = name, variable
    fetches = _list_variable(lowering, "fetch")
    lowering.block.ops.append(LegacyOp("fetch", {"X": [variable]}, {"Out": [fetches]}, {}))


@lowers("builtin.combine")
def combine(lowering: Lowering, op: Operation) -> None:
    lowering.bind(op.results[0], [lowering.variable(value) for value in op.operands])


@lowers("builtin.split builtin.slice")
def elements(lowering: Lowering, op: Operation) -> None:
    first = op.attributes["index"].value if op.name == "builtin.slice" else 0
    for value, variable in zip(op.results, lowering.variables(op.operands[0])[first:], strict=False):
        lowering.bind(value, [variable])
