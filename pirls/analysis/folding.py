"""The constants that values hold, where the ops that define them say."""

import math
from itertools import islice

from pirls.base.caches import content_cache
from pirls.dialects.effects import changed_operands
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Argument, Unresolved, Value
from pirls.ir.types import DenseTensor, Type

Number = bool | int | float
# A tuple for a list, in which None is an element that is known only when the program runs.
Constant = Number | tuple[Number | None, ...]

FOLDED_OPS = frozenset(("pd_op.full", "pd_op.full_int_array", "builtin.combine"))
_LONGEST = 64  # a longer `full` is data, and no shape or list of axes


class Folder:
    """Looks at a value's uses only once, so it holds only while the program does not change."""

    def __init__(self) -> None:
        self._constants: dict[Value, Constant | None] = {}

    def constant_of(self, value: Value | None) -> Constant | None:
        """None if the value is not a constant. A `full` of one element is a number."""
        if value is None or value.op.name not in FOLDED_OPS:
            return None
        if value not in self._constants:
            self._constants[value] = self._fold(value)
        return self._constants[value]

    def _fold(self, value: Value) -> Constant | None:
        op = value.op
        if op.broken or isinstance(value, Argument | Unresolved):
            return None
        if op.name == "builtin.combine":
            elements = tuple(map(self._element, op.operands))
            return elements if any(element is not None for element in elements) else None
        for user in value.uses:
            changed = changed_operands(user.name, len(user.operands))
            if changed is None or (changed and any(user.operands[index] is value for index in changed)):
                return None
        named = op.attributes.get
        if op.name == "pd_op.full":
            return _full(named("value"), named("shape"), named("dtype"), value.type)
        return _int_array(named("value"))

    def _element(self, value: Value | None) -> Number | None:
        constant = self.constant_of(value) if value and value.op.name != "builtin.combine" else None
        if isinstance(constant, tuple):
            return constant[0] if len(constant) == 1 else None
        return constant


def constant_of(value: Value | None) -> Constant | None:
    """For one value. Many share a `Folder`."""
    return Folder().constant_of(value)


def _plain(attribute: Attribute | None) -> object:
    return attribute.plain() if attribute else None


def _int_array(value: Attribute | None) -> Constant | None:
    numbers = _plain(value)
    return numbers if isinstance(numbers, tuple) and all(type(n) is int for n in numbers) else None


@content_cache(1024)
def _full(
    value: Attribute | None, dims: Attribute | None, element: Attribute | None, type: Type | None
) -> Constant | None:
    number, shape, dtype = map(_plain, (value, dims, element))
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
        spelled = f"[{','.join(islice(elements, longest))}]"
        return spelled if len(spelled) <= longest else f"{spelled[:longest].rpartition(',')[0]},…]"
    return f"{constant:g}" if isinstance(constant, float) else str(constant).lower()
