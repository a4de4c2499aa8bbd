"""Ops that Paddle has lowered to kernels, such as `data(phi_kernel)`."""

from pirls.ir.operations import Operation


def original_name(op: Operation) -> str:
    """The op's name before it was lowered, if it was."""
    name = op.attributes.get("op_name") if "_kernel" in op.name else None
    return str(name.value) if name and name.kind == "str" else op.name


def is_kernel(op: Operation) -> bool:
    return original_name(op) != op.name


def unlowered(op: Operation) -> Operation:
    """A stand-in under the original name, for asking what the op does. It is in no program."""
    if not is_kernel(op):
        return op
    twin = Operation(original_name(op), op.attributes)
    twin.operands, twin.operand_types, twin.results = op.operands, op.operand_types, op.results
    return twin
