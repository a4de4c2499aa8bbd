"""The constants that values hold, where the ops that define them say."""

import math

from pirls.dialects import catalog
from pirls.dialects.releases import NEWEST
from pirls.ir.operations import Argument, Operation, Unresolved, Value
from pirls.ir.types import DenseTensor, Type

Number = bool | int | float
# A tuple for a list, in which None is an element that is known only when the program runs.
Constant = Number | tuple[Number | None, ...]

FOLDED_OPS = frozenset(("pd_op.full", "pd_op.full_int_array", "builtin.combine"))
_LONGEST = 64  # a longer `full` is data, and no shape or list of axes


def constant_of(value: Value | None) -> Constant | None:
    """None if the value is not a constant. A `full` of one element is a number."""
    if value is None or isinstance(value, Argument | Unresolved):
        return None
    op = value.op
    if op.name not in FOLDED_OPS or op.broken:
        return None
    if op.name == "builtin.combine":
        elements = tuple(map(_element, op.operands))
        return elements if any(element is not None for element in elements) else None
    if any(_may_change(user, value) for user in value.uses):
        return None
    return _full(op, value.type) if op.name == "pd_op.full" else _int_array(op)


def _may_change(user: Operation, value: Value) -> bool:
    """An in-place op overwrites its operand, and a loop's input may be a placeholder."""
    if not user.name.endswith("_"):
        return user.name == "pd_op.while"
    signature = catalog.lookup(user.name, NEWEST)
    if signature is None or len(signature.operands) != len(user.operands):
        return True
    overwritten = {operand for _, operand in signature.inplace}
    ports = zip(signature.operands, user.operands, strict=True)
    return any(operand is value and port.name in overwritten for port, operand in ports)


def _plain(op: Operation, name: str) -> object:
    return op.attributes[name].plain() if name in op.attributes else None


def _element(value: Value | None) -> Number | None:
    constant = constant_of(value) if value and value.op.name != "builtin.combine" else None
    if isinstance(constant, tuple):
        return constant[0] if len(constant) == 1 else None
    return constant


def _int_array(op: Operation) -> Constant | None:
    numbers = _plain(op, "value")
    return numbers if isinstance(numbers, tuple) and all(type(n) is int for n in numbers) else None


def _full(op: Operation, type: Type | None) -> Constant | None:
    number, shape, dtype = _plain(op, "value"), _plain(op, "shape"), _plain(op, "dtype")
    if not (isinstance(number, int | float) and isinstance(type, DenseTensor) and shape == type.dims):
        return None
    if dtype == "bool":
        number = bool(number)
    elif "int" in str(dtype):
        if not math.isfinite(number):
            return None
        number = int(number)
    if all(dim == 1 for dim in type.dims):
        return number
    return (number,) * type.dims[0] if len(type.dims) == 1 and 0 <= type.dims[0] <= _LONGEST else None


def spell_constant(constant: Constant, longest: int) -> str:
    """`?` is an element that is known only when the program runs."""
    if isinstance(constant, tuple):
        elements = ("?" if element is None else spell_constant(element, longest) for element in constant)
        spelled = f"[{','.join(elements)}]"
        return spelled if len(spelled) <= longest else f"{spelled[:longest].rpartition(',')[0]},…]"
    return f"{constant:g}" if isinstance(constant, float) else str(constant).lower()
