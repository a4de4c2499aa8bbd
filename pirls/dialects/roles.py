"""Which ops are a program's inputs, outputs and parameters, and which of them train it."""

from typing import Literal

from pirls.dialects.op_table import OpTable
from pirls.dialects.placement import original_name
from pirls.ir.operations import Operation, Value

Role = Literal["input", "output", "parameter"]
PARAMETER = "builtin.parameter"
FETCH = "pd_op.fetch"
INPUT_OPS = ("pd_op.data", "pd_op.feed")

# Each op's role, and the attribute that names it.
NAMED_OPS: dict[str, tuple[Role, str]] = {
    **dict.fromkeys(INPUT_OPS, ("input", "name")),
    FETCH: ("output", "name"),
    "builtin.shadow_output": ("output", "output_name"),
    PARAMETER: ("parameter", "parameter_name"),
}


def role_of(op: Operation) -> Role | None:
    entry = NAMED_OPS.get(original_name(op))
    return entry[0] if entry else None


def given_name(op: Operation) -> str:
    """The name of an input, an output or a parameter. Empty for any other op."""
    entry = NAMED_OPS.get(original_name(op))
    name = op.attributes.get(entry[1]) if entry else None
    return str(name.value) if name else ""


def named_value(op: Operation) -> Value | None:
    """What an output reads, or what an input or a parameter gives."""
    return next(iter(op.operands if role_of(op) == "output" else op.results), None)


def is_persistable(op: Operation) -> bool:
    flag = op.attributes.get("persistable")
    return flag is None or flag.plain() not in (False, (False,))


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
