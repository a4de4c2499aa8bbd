"""The constants that ops carry."""

from __future__ import annotations

import math
import re
import struct
from typing import Any

from pirls.ir.interning import Interned

INTEGER_BITS = {"i32": 32, "i64": 64, "index": 64}
SURROGATE = re.compile("[\ud800-\udfff]")  # no string may hold one, since UTF-8 cannot
_HOLDS_FLOATS = frozenset({"f32", "f64", "c64", "c128", "scalar"})


class Attribute(Interned):
    """A `kind`, which is the JSON id without `a_`, and a `value`:

    bool                bool
    i32, i64, index     int
    f32, f64            float
    c64, c128           complex
    str, tensorname     str
    dtype, layout       str, spelled as in JSON
    pointer             str, the address as printed
    type                Type
    array               tuple of Attribute
    intarray            tuple of int
    scalar              (dtype, number)
    place               (kind, device id, custom name)
    process_mesh        (shape, process ids, dim names)
    tensor_dist         (mesh, dims mapping, ((mesh axis, reduce type), ...))
    op_dist             (mesh, operand attributes, result attributes, chunk id)
    null                None
    opaque              (text, JSON), either of which may be empty
    """

    FIELDS = ("kind", "value")
    kind: str
    value: Any

    def __new__(cls, kind: str, value: Any) -> Attribute:
        # 0.0 equals -0.0, and NaN differs from itself; their spellings behave.
        return cls._intern(kind, value, key=(kind, repr(value)) if kind in _HOLDS_FLOATS else None)

    @property
    def id(self) -> str:
        return "NULL" if self.kind == "null" else f"a_{self.kind}"

    def plain(self) -> Any:
        """The value, with the elements of an array unwrapped too."""
        return tuple(element.plain() for element in self.value) if self.kind == "array" else self.value


NULL_ATTRIBUTE = Attribute("null", None)


def fits(kind: str, number: int) -> bool:
    limit = 1 << (INTEGER_BITS[kind] - 1)
    return -limit <= number < limit


def to_f32(number: float) -> float:
    """The nearest single-precision float, which is infinite for a number out of range."""
    try:
        return float(struct.unpack("f", struct.pack("f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def from_plain(kind: str, value: Any) -> Attribute:
    """An attribute of a signature's kind, such as `i32[]`, from a plain Python value."""
    if kind.endswith("[]"):
        return Attribute("array", tuple(from_plain(kind[:-2], element) for element in value))
    if kind in ("f32", "f64"):
        return Attribute(kind, to_f32(value) if kind == "f32" else float(value))
    return Attribute(kind, value)
