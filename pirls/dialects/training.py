"""The parts that ops play in training."""

from pirls.dialects.op_table import OpTable


def forward_name(op_name: str) -> str:
    """The op that this one is the first gradient of. Empty for any other op."""
    name = op_name.removesuffix("_")
    is_first = name.endswith("_grad") and not name.endswith(("_double_grad", "_triple_grad", "_grad_grad"))
    return name.removesuffix("_grad") if is_first else ""


def is_gradient(op_name: str) -> bool:
    return op_name.rstrip("_").endswith("_grad")


def is_optimizer(op_name: str, table: OpTable) -> bool:
    signature = table.signature(op_name)
    return signature is not None and any(port.name == "learning_rate" for port in signature.operands)


def trains(op_name: str, table: OpTable) -> bool:
    return is_gradient(op_name) or is_optimizer(op_name, table)
