"""A weights file holds no names: its tensors bind to the parameters in the sorted order of theirs."""

from pirls.dialects.roles import is_persistable
from pirls.ir.operations import Operation
from pirls.ir.program import Program


def parameter_name(op: Operation) -> str:
    name = op.attributes.get("name" if op.name == "pd_op.data" else "parameter_name")
    return str(name.value) if name else ""


def saved_parameters(program: Program) -> list[Operation]:
    """The parameters that have a tensor in the weights file, in that file's order."""
    parameters = (op for op in program.walk() if op.name == "builtin.parameter")
    return sorted(filter(is_persistable, parameters), key=parameter_name)


def saved_variables(program: Program) -> list[Operation]:
    """What Paddle's Python saves: the saved parameters and the persistable inputs, each name once."""
    inputs = (op for op in program.walk() if op.name == "pd_op.data" and "persistable" in op.attributes)
    by_name = {parameter_name(op): op for op in [*filter(is_persistable, inputs), *saved_parameters(program)]}
    return sorted(by_name.values(), key=parameter_name)
