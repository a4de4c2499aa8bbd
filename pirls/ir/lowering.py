"""Ops that Paddle has lowered to kernels, such as `data(phi_kernel)`."""

from pirls.ir.operations import Operation


def original_name(op: Operation) -> str:
    """The op's name before it was lowered, if it was."""
    name = op.attributes.get("op_name") if "_kernel" in op.name else None
    return str(name.value) if name and name.kind == "str" else op.name
