"""The constants of lowered and distributed programs."""

from pirls.analysis.constants import Constant
from pirls.dialects.effects import SHARING_OPS, written_by
from pirls.dialects.placement import original_name, unlowered, whole
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor


def kernel_literal(value: Value | None) -> Constant | None:
    """What a `full` or `full_int_array` gives, wherever it is placed, unless an op may change it."""
    if value is None or type(value) is not Value:
        return None
    name, tensor = original_name(value.op), whole(value.type)
    if name not in ("pd_op.full", "pd_op.full_int_array") or not isinstance(tensor, DenseTensor):
        return None
    if any(_may_change(unlowered(user), value) for user in value.uses):
        return None
    held = value.op.plain("value")
    if name == "pd_op.full_int_array":
        return held if isinstance(held, tuple) and all(isinstance(each, int) for each in held) else None
    if tensor.dims not in ((), (1,)) or not isinstance(held, int | float):
        return None
    if value.op.plain("dtype") in ("int32", "int64"):
        return int(held) if held % 1 == 0 else None
    return held


def _may_change(user: Operation, value: Value) -> bool:
    is_viewed = user.name in SHARING_OPS and user.operands[0] is value
    return is_viewed or user.name in ("pd_op.while", "cf.yield") or value in written_by(user)
