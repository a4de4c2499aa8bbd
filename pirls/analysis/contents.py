"""What the ops that compute shapes give, element by element. Only small tensors are followed."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from pirls.analysis.constants import Number
from pirls.analysis.shapes.tensors import product
from pirls.ir.attributes import to_f32

# In row-major order. None is an element that is known only when the program runs.
Contents = tuple[Number | None, ...]
LONGEST = 64  # a longer tensor is data, and no shape or list of axes
_FLOAT32_MAX = 3.4028e38
LARGEST_EXACT = 2**53  # attributes hold integers as doubles


class Small(NamedTuple):
    dtype: str
    dims: tuple[int, ...]
    contents: Contents


class Call(NamedTuple):
    operands: Sequence[Small]  # with each vector spread out
    attributes: Mapping[str, Any]
    dtype: str  # of the result
    size: int


Elements = Sequence[Number | None] | None


def _whole(tensor: Small) -> list[int] | None:
    numbers = [int(n) for n in tensor.contents if n is not None and n % 1 == 0]
    return numbers if len(numbers) == len(tensor.contents) else None


def _same(call: Call) -> Elements:
    return call.operands[0].contents


def _repeated(call: Call) -> Elements:
    x = call.operands[0]
    return x.contents * (call.size // len(x.contents)) if x.contents and len(x.dims) <= 1 else None


def _expanded(call: Call) -> Elements:
    return _repeated(call) if len(call.operands[0].contents) in (1, call.size) else None


def _concat(call: Call) -> Elements:
    *parts, axis = call.operands
    is_in_order = axis.contents == (0,) or all(len(part.dims) == 1 for part in parts)
    return [n for part in parts for n in part.contents] if is_in_order else None


def _stack(call: Call) -> Elements:
    parts = call.operands
    is_in_order = call.attributes.get("axis") == 0 or all(len(part.contents) == 1 for part in parts)
    return [n for part in parts for n in part.contents] if is_in_order else None


def _slice(call: Call) -> Elements:
    x, *rest = call.operands
    bounds = [each[0] for each in map(_whole, rest) if each and len(each) == 1]
    if len(x.dims) != 1 or len(bounds) != len(rest) or len(bounds) not in (2, 3) or 0 in bounds[2:]:
        return None
    return x.contents[slice(*bounds)]


def _gather(call: Call) -> Elements:
    x, size = call.operands[0], len(call.operands[0].contents)
    if len(x.dims) != 1 or len(call.operands) < 2:
        return None
    indexes = call.operands[1].contents
    return [x.contents[i] if isinstance(i, int) and 0 <= i < size else None for i in indexes]


def _arange(call: Call) -> Elements:
    match [*map(_whole, call.operands)]:
        case [[start], [_], [step]]:
            return [start + step * index for index in range(call.size)]
    return None


def _scale(call: Call) -> Elements:
    factor, bias = call.operands[-1].contents[:1], call.attributes.get("bias")
    if not factor or factor[0] is None or not isinstance(bias, int | float):
        return None
    times = factor[0]
    if "float" not in call.dtype:
        if times % 1 or bias % 1:  # kernels differ in when they round
            return None
        times, bias = int(times), int(bias)

    def scaled(n: Number) -> Number | None:
        first = held_as(call.dtype, n * times if is_after else n + bias)
        return None if first is None else first + bias if is_after else first * times

    is_after = call.attributes.get("bias_after_scale")
    return [None if n is None else scaled(n) for n in call.operands[0].contents]


def _each(function: Callable[..., Number | None], count: int) -> Callable[[Call], Elements]:
    def apply(call: Call) -> Elements:
        columns = [x.contents * call.size if len(x.contents) == 1 else x.contents for x in call.operands]
        if len(columns) != count or any(len(column) != call.size for column in columns):
            return None
        if len({x.dtype for x in call.operands[-2:]}) > 1:
            return None
        return [None if None in row else function(*row) for row in zip(*columns, strict=True)]

    return apply


def _reduced(function: Callable[[Any], Number]) -> Callable[[Call], Elements]:
    def apply(call: Call) -> Elements:
        numbers = _whole(call.operands[0])
        return [function(numbers)] if numbers and call.size == 1 and "float" not in call.dtype else None

    return apply


def _divide(a: Number, b: Number) -> Number | None:
    if isinstance(a, float):
        return a / b if b else None
    return a // b if b and a % b == 0 else None


def _listed(call: Call) -> Elements:
    given = call.attributes.get("values")
    numbers = given if isinstance(given, tuple) else (given,) * call.size
    return [n if isinstance(n, int | float) and abs(n) <= LARGEST_EXACT else None for n in numbers]


def _full(call: Call) -> Elements:
    number = call.attributes.get("value")
    if not isinstance(number, int | float) or ("int" in call.dtype and not math.isfinite(number)):
        return None
    held = int(number) if "int" in call.dtype else bool(number) if call.dtype == "bool" else number
    return [held] * call.size


def _int_array(call: Call) -> Elements:
    numbers = call.attributes.get("value")
    return numbers if isinstance(numbers, tuple) and all(type(n) is int for n in numbers) else None


_BINARY: dict[str, Callable[..., Number | None]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": _divide,
    # Releases round a negative quotient differently.
    "floor_divide": lambda a, b: a // b if a >= 0 and b > 0 else None,
    "remainder": lambda a, b: a % b if a >= 0 and b > 0 else None,
    "maximum": max,
    "minimum": min,
    "equal": lambda a, b: None if isinstance(a, float) and 0 < abs(a - b) < 1e-8 else a == b,
    "not_equal": lambda a, b: None if isinstance(a, float) and 0 < abs(a - b) < 1e-8 else a != b,
    "less_than": operator.lt,
    "less_equal": operator.le,
    "greater_than": operator.gt,
    "greater_equal": operator.ge,
    "logical_and": lambda a, b: bool(a and b),
    "logical_or": lambda a, b: bool(a or b),
    "logical_xor": lambda a, b: bool(a) != bool(b),
}
_UNARY: dict[str, Callable[..., Number | None]] = {
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "logical_not": operator.not_,
    "sqrt": lambda n: math.sqrt(n) if n >= 0 else None,
}
_BY_SHORT_NAME: dict[str, Callable[[Call], Elements]] = {
    **dict.fromkeys(("assign", "cast", "flatten", "reshape", "squeeze", "unsqueeze"), _same),
    **{name: _each(function, 2) for name, function in _BINARY.items()},
    **{name: _each(function, 1) for name, function in _UNARY.items()},
    **{each.__name__: _reduced(each) for each in (all, any, max, min, sum, math.prod)},
    "arange": _arange,
    "assign_value": _listed,
    "assign_value_": _listed,
    "concat": _concat,
    "expand": _expanded,
    "full": _full,
    "full_int_array": _int_array,
    "full_like": lambda call: call.operands[-1].contents[:1] * call.size,
    "full_with_tensor": _expanded,
    "gather": _gather,
    "index_select": _gather,
    "scale": _scale,
    "slice": _slice,
    "stack": _stack,
    "strided_slice": _slice,
    "where": _each(lambda condition, a, b: a if condition else b, 3),
}
EVALUATORS = {f"pd_op.{name}": function for name, function in _BY_SHORT_NAME.items()}

# Those that only move elements, and how many of their first operands they move.
MOVING_OPS: dict[str, int] = {
    **{
        f"pd_op.{name}": 1
        for name, function in _BY_SHORT_NAME.items()
        if function in (_same, _expanded, _gather, _slice)
    },
    **dict.fromkeys(("pd_op.concat", "pd_op.full_like", "pd_op.stack"), LONGEST),
}


def is_small(dims: Sequence[int]) -> bool:
    return 0 <= product(dims) <= LONGEST and min(dims, default=0) >= 0


def held_as(dtype: str, number: Number | None) -> Number | None:
    """The number as a tensor holds it. None where it overflows, or its rounding is not followed."""
    if not isinstance(number, int | float) or not math.isfinite(number):
        return None
    match dtype:
        case "bool":
            return bool(number)
        case "int32" | "int64":
            limit = 2 ** (int(dtype[3:]) - 1)
            return int(number) if -limit <= number < limit else None
        case "float32" if abs(number) < _FLOAT32_MAX:
            return to_f32(number)
        case "float64":
            return float(number)
    return None
