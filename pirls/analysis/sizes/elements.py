"""The elements of small tensors that are computed from sizes, and the span of those that index."""

from array import array
from collections.abc import Callable, Sequence
from fractions import Fraction
from math import ceil, floor, isfinite, prod
from typing import Any

from pirls.analysis.contents import EVALUATORS, LONGEST, MOVING_OPS, Call, Small, held_as, is_small
from pirls.analysis.shapes.tensors import tensors_of
from pirls.analysis.sizes.algebra import Dim, Size, ceiling, is_named, maximum, minimum, product
from pirls.analysis.sizes.reasoning import Reasoner
from pirls.analysis.sizes.step import Element, Ratio, Sized, Step, as_dim
from pirls.base.caches import content_cache
from pirls.dialects.effects import RESHAPING_OPS
from pirls.dialects.registry import DTYPE_NAMES
from pirls.ir.types import DenseTensor, Type

_FINEST = 1024  # floats compute exactly with fractions down to this one
_SIZES_TRIED = 1 << 14
_KEEPING_SPAN = frozenset(
    (
        *RESHAPING_OPS,
        *(f"pd_op.{name}" for name in ("assign", "cast", "expand", "expand_as", "flip", "tile", "transpose")),
    )
)
_SPANNING = _KEEPING_SPAN | {
    f"pd_op.{name}"
    for name in ("add", "arange", "cumsum", "full_like", "full_with_tensor", "scale", "subtract")
}


def contents_of(step: Step, dims: Sequence[Dim]) -> tuple[Element, ...] | None:
    """The elements of the op's first result."""
    op = step.op
    if op.name not in EVALUATORS or Size in map(type, dims):
        return None
    if not isinstance(size := product(dims), int) or size > LONGEST:
        return None
    parts = [part for each in step.operands for part in (each if isinstance(each, list) else [each])]
    if op.operands and op.name != "pd_op.assign_value_" and not any(part and part.contents for part in parts):
        return None
    types = [each for value in op.operands for each in tensors_of(value.type if value else None)]
    operands, dtype = [*map(_small, parts, types)], _dtype(op.results[0].type)
    call = Call(operands, op.plain_attributes(), dtype, size)
    symbolic = [any(isinstance(each, Size | Ratio) for each in small.contents) for small in operands]
    found: Sequence[Any] | None
    if not any(symbolic) or (op.name in MOVING_OPS and not any(symbolic[MOVING_OPS[op.name] :])):
        found = EVALUATORS[op.name](call)
    else:
        found = _computed(op.name.removeprefix("pd_op."), call, step.under)
    if found is None or len(found) != size:
        return None
    held = tuple(_held(each, dtype, step.under) for each in found)
    return held if any(each is not None for each in held) else None


def _dtype(type: Type | None) -> str:
    return DTYPE_NAMES.get(type.dtype, "") if isinstance(type, DenseTensor) else ""


def _small(part: Sized | None, type: Type | None) -> Small:
    dims: Any = part.dims if part else (-1,)
    if not part or not all(isinstance(dim, int) for dim in dims) or not is_small(dims):
        return Small("", (-1, -1), ())
    contents: Any = part.contents or (None,) * prod(dims)
    return Small(_dtype(type), dims, contents)


def _held(element: Element, dtype: str, under: Reasoner) -> Element:
    if not isinstance(element, Size | Ratio):
        return held_as(dtype, element)
    if dtype in ("float32", "float64"):
        return element
    if isinstance(element, Ratio):
        is_positive = "int" in dtype and under.is_at_least(element.numerator, 0)
        return rounded(element, floor) if is_positive else None
    if dtype == "bool":
        return _negated(_equal(under, element, 0))
    return under.simplified(element) if dtype in ("int32", "int64") else None


def _computed(name: str, call: Call, under: Reasoner) -> Sequence[Element] | None:
    columns: list[Any] = [
        x.contents * call.size if len(x.contents) == 1 else x.contents for x in call.operands
    ]
    if name in _REDUCTIONS:
        numbers = [each for each in map(as_dim, columns[0]) if each is not None]
        is_whole = call.size == 1 and len(numbers) == len(columns[0])
        return [_REDUCTIONS[name](numbers)] if is_whole else None
    if any(len(column) != call.size for column in columns):
        return None
    rows: list[Any] = [None if None in row else row for row in zip(*columns, strict=True)]
    if name == "scale" and call.attributes["bias_after_scale"]:
        bias = call.attributes["bias"]
        is_exact = "float" in call.dtype or all(row and as_dim(row[1]) is not None for row in rows)
        return (
            [row and (_add(times(*row), bias) if bias else times(*row)) for row in rows] if is_exact else None
        )
    if name in _OF_FRACTIONS and ("float" in call.dtype or name != "divide"):
        return [row and _OF_FRACTIONS[name](*row) for row in rows]
    if name in _OF_INTEGERS:
        wholes = [row and [*map(as_dim, row)] for row in rows]
        return [None if not row or None in row else _OF_INTEGERS[name](under, *row) for row in wholes]
    return None


def _exact(element: Element) -> Ratio | None:
    """The element as a fraction. None once it is rounded, since sums and products then stray from that."""
    if isinstance(element, float):
        element = Ratio(*element.as_integer_ratio()) if isfinite(element) else None
    if not isinstance(element, Ratio):
        return None if element is None else Ratio(element, 1)
    is_exact = (
        not element.factor and isinstance(element.denominator, int) and not _FINEST % element.denominator
    )
    return element if is_exact else None


def _fraction(numerator: Dim, denominator: Dim) -> Element:
    whole = numerator // denominator
    return whole if whole * denominator == numerator else Ratio(numerator, denominator)


def _add(one: Element, other: Element) -> Element:
    a, b = _exact(one), _exact(other)
    if b and isinstance(one, Ratio) and one.factor and not one.bias and isinstance(other, int | float):
        numerator = one.numerator * b.denominator + b.numerator * one.denominator
        return Ratio(numerator, one.denominator * b.denominator, one.factor, other)
    if not a or not b:
        return None
    return _fraction(a.numerator * b.denominator + b.numerator * a.denominator, a.denominator * b.denominator)


def times(one: Element, other: Element) -> Element:
    if other == 1:
        return one
    a, b = _exact(one), _exact(other)
    if a and b:
        return _fraction(a.numerator * b.numerator, a.denominator * b.denominator)
    dim, factor = (other, one) if b else (one, other)
    if not isinstance(dim, int | Size) or not isinstance(factor, float) or not 0 < factor < _FINEST:
        return None
    near = Fraction(factor).limit_denominator(_FINEST)
    return Ratio(dim * near.numerator, near.denominator, factor)


def subtracted(one: Element, other: Element) -> Element:
    return _add(one, times(other, -1))


def divided(one: Element, other: Element) -> Element:
    a, b = _exact(one), _exact(other)
    if not a or not b or (isinstance(b.numerator, int) and b.numerator <= 0):
        return None
    return _fraction(a.numerator * b.denominator, a.denominator * b.numerator)


def rounded(element: Element, how: Callable[[float], int]) -> Dim | None:
    """The element as a whole number. `how` is `floor` or `ceil`."""
    if not isinstance(element, Ratio):
        return how(element) if isinstance(element, float) else element
    if element.factor and not _rounds_as_its_fraction(element.factor, element.bias, how):
        return None
    return element.numerator // element.denominator if how is floor else ceiling(*element[:2])


@content_cache(64)
def _rounds_as_its_fraction(factor: float, bias: float, how: Callable[[float], int]) -> bool:
    near, single = Fraction(factor).limit_denominator(_FINEST), array("f", [factor])[0]
    top, bottom = near.numerator, near.denominator
    products = array("f", (size * single for size in range(_SIZES_TRIED)))
    sums = array("f", (each + bias for each in products))
    return all(how(found) == how((size * top + bias * bottom) / bottom) for size, found in enumerate(sums))


def _at_least(under: Reasoner, one: Dim, other: Dim) -> Dim | None:
    if under.is_at_least(one, other) or under.is_at_least(other, one + 1):
        return int(under.is_at_least(one, other))
    return minimum(maximum(one - other + 1, 0), 1) if is_named(one - other) else None


def _equal(under: Reasoner, one: Dim, other: Dim) -> Dim | None:
    above, below = _at_least(under, one, other), _at_least(under, other, one)
    return 0 if 0 in (above, below) else None if above is None or below is None else above * below


def _negated(truth: Dim | None) -> Dim | None:
    return None if truth is None else 1 - truth


def _quotient(under: Reasoner, one: Dim, other: Dim) -> Dim | None:
    """None if the quotient may be negative, since releases round that differently."""
    return one // other if under.is_at_least(one, 0) and under.is_at_least(other, 1) else None


_REDUCTIONS: dict[str, Callable[[Sequence[Dim]], Dim]] = {
    "prod": product,
    "all": product,
    "sum": sum,
    **dict.fromkeys(("max", "any"), lambda dims: maximum(*dims)),
    "min": lambda dims: minimum(*dims),
}
_OF_FRACTIONS: dict[str, Callable[..., Element]] = {
    "add": _add,
    "subtract": subtracted,
    "multiply": times,
    "divide": divided,
    "floor": lambda a: rounded(a, floor),
    "ceil": lambda a: rounded(a, ceil),
}
_OF_INTEGERS: dict[str, Callable[..., Dim | None]] = {
    "divide": _quotient,
    "floor_divide": _quotient,
    "remainder": lambda under, a, b: a % b if under.is_at_least(b, 1) else None,
    "abs": lambda _, a: maximum(a, -a),
    "maximum": lambda _, a, b: maximum(a, b),
    "minimum": lambda _, a, b: minimum(a, b),
    "equal": _equal,
    "not_equal": lambda under, a, b: _negated(_equal(under, a, b)),
    "greater_equal": _at_least,
    "greater_than": lambda under, a, b: _at_least(under, a, b + 1),
    "less_equal": lambda under, a, b: _at_least(under, b, a),
    "less_than": lambda under, a, b: _at_least(under, b, a + 1),
    "logical_not": lambda _, a: 1 - a,
    "logical_and": lambda _, a, b: a * b,
    "logical_or": lambda _, a, b: maximum(a, b),
    "where": lambda _, truth, a, b: truth * a + (1 - truth) * b,
}


def span_of(step: Step, dims: Sequence[Dim]) -> tuple[Dim, Dim] | None:
    """The least and greatest element of a result that counts positions, which must fit what they index."""
    name = step.op.name
    if name not in _SPANNING or not (_span(step.operands[0]) or name == "pd_op.full_like"):
        return None
    if _dtype(step.op.results[0].type) not in ("int32", "int64", "float32"):
        return None
    spans = [*map(_span, step.operands)]
    match name.removeprefix("pd_op."), spans:
        case "arange", [(start, _), _, (int(stride), _)] if stride > 0:
            return start, start + (dims[0] - 1) * stride
        case ("full_like", [_, span]) | ("full_with_tensor", [span, _]):
            return span
        case "cumsum", [(1, 1), (int(axis), _)] if dims and not (step["flatten"] or step["exclusive"]):
            return 1, dims[axis]
        case "add", [(low, high), (least, most)] if low == high or least == most:
            return low + least, high + most
        case "subtract", [(low, high), (least, most)] if low == high or least == most:
            return low - most, high - least
        case "scale", [(low, high), (1, 1)] if (bias := as_dim(step["bias"])) is not None:
            return low + bias, high + bias
    return spans[0] if name in _KEEPING_SPAN else None


def _span(operand: object) -> tuple[Dim, Dim] | None:
    if not isinstance(operand, Sized):
        return None
    if not operand.contents:
        return operand.span
    numbers = [each for each in map(as_dim, operand.contents) if each is not None]
    is_listed = len(numbers) == len(operand.contents)
    return (minimum(*numbers), maximum(*numbers)) if is_listed else operand.span


def demand_within(step: Step, index: int, size: Dim) -> None:
    """Demands that the positions in the operand at `index` are below `size`."""
    if span := _span(step.operands[index]):
        step.under.demand_at_least(size, span[1] + 1)
