"""Attributes from Python's and NumPy's own values, and back."""

import math
import re
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from pirls.dialects.pd_op import DTYPES, LAYOUTS, PLACES, UNDEFINED_DTYPE, place_named
from pirls.dialects.spelling import spell_attribute
from pirls.ir.attributes import INTEGER_BITS, SURROGATE, Attribute, fits, from_plain, to_f32

_PLAIN_KINDS = frozenset(
    {"bool", "i32", "i64", "index", "f32", "f64", "c64", "c128", "str", "tensorname", "intarray", "null"}
)
_PLACE = re.compile(r"(?:Place\()?(\w+)(?::(\d{1,9}))?\)?")


class Unfit(Exception):
    """A value cannot be an attribute of some kind. The message says what was expected."""


def plain_value(attribute: Attribute) -> Any:
    """An attribute as a Python value. An array is a tuple, and a kind that Python lacks is its print."""
    if attribute.kind == "array":
        return tuple(map(plain_value, attribute.value))
    if attribute.kind == "scalar":
        return attribute.value[1]
    return attribute.value if attribute.kind in _PLAIN_KINDS else spell_attribute(attribute)


def without_numpy(value: Any) -> Any:
    """The value in Python's own types. Interning would hand a NumPy number to whoever asks for its equal."""
    return value.tolist() if hasattr(value, "tolist") and not isinstance(value, type) else value


def is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | set | frozenset)


def attribute_from(value: Any, kind: str) -> Attribute:
    """An attribute of a signature's kind, such as `i32[]`. If `kind` is empty, the value's type decides."""
    value = without_numpy(value)
    if isinstance(value, Attribute):
        return value
    kind = kind or _kind_of(value)
    if kind.endswith("[]") or kind == "intarray":
        if not is_list(value):
            raise Unfit("a list")
        try:
            elements = [attribute_from(each, "i64" if kind == "intarray" else kind[:-2]) for each in value]
        except Unfit as unfit:
            raise Unfit(f"a list in which each element is {unfit}") from None
        if kind == "intarray":
            return Attribute(kind, tuple(element.value for element in elements))
        return Attribute("array", tuple(elements))
    return from_plain(kind, _leaf(value, kind))


def _kind_of(value: object) -> str:
    kinds = ((bool, "bool"), (int, "i32"), (float, "f32"), (str, "str"), (list | tuple, "[]"))
    if kind := next((kind for types, kind in kinds if isinstance(value, types)), None):
        return kind
    raise Unfit("a boolean, a number, a string or a list")


def _leaf(value: Any, kind: str) -> object:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if kind in INTEGER_BITS:
        is_whole = is_number and (isinstance(value, Integral) or float(value).is_integer())
        if is_whole and fits(kind, int(value)):
            return int(value)
        raise Unfit(f"an integer of {INTEGER_BITS[kind]} bits")
    match kind, value:
        case "bool", bool():
            return value
        case "bool", _:
            raise Unfit("True or False")
        case "f32" | "f64", _ if is_number and _is_in_range(value, kind):
            return float(value)
        case "f32" | "f64", _:
            raise Unfit(f"a number in the range of a {kind[1:]}-bit float")
        case "str" | "tensorname", str() if SURROGATE.search(value):  # as from a shell in another encoding
            raise Unfit("text that can be written as UTF-8")
        case "str" | "tensorname", str():
            return str(value)
        case "str" | "tensorname", _:
            raise Unfit("a string")
        case "scalar", bool() | int() | float():
            return {bool: "bool", int: "int64"}.get(type(value), "float64"), value
        case "dtype", _:
            return _dtype(value)
        case "layout", str() if value in LAYOUTS:
            return str(value)
        case "layout", _:
            raise Unfit('a layout, such as "NCHW"')
        case "place", str() if (place := _PLACE.fullmatch(value)) and place[1] in PLACES.values():
            return place_named(place[1], int(place[2] or 0))
        case "place", _:
            raise Unfit('a place, such as "cpu" or "gpu:0"')
    raise Unfit(f"of the kind {kind}, which Python has no value for")


def _is_in_range(number: float, kind: str) -> bool:
    try:
        return math.isinf(number) or not math.isinf(to_f32(number) if kind == "f32" else number)
    except OverflowError:  # an integer that no float can hold
        return False


def _dtype(value: object) -> str:
    name = getattr(value, "__name__", None) or str(value)  # NumPy has both classes and objects for them
    name = {"Undefined": UNDEFINED_DTYPE, "bool_": "bool"}.get(name, name)
    if name not in DTYPES:
        raise Unfit('a dtype, such as "float32"')
    return name
