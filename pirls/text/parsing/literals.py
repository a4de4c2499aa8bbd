"""Attribute values as they are written, and the attributes that a signature makes of them."""

import math
import re
from typing import Any, NamedTuple

from pirls.base.caches import content_cache
from pirls.dialects.pd_op import DTYPES, LAYOUTS, UNDEFINED_DTYPE
from pirls.dialects.registry import TYPE_KINDS
from pirls.dialects.spelling import exact_float
from pirls.ir.attributes import INTEGER_BITS, Attribute, fits, to_f32
from pirls.ir.types import SimpleType

TYPE_WORDS = {kind.keyword: SimpleType(kind.kind) for kind in TYPE_KINDS.values() if kind.payload is None}
_WORDS = {
    **{word: Attribute("type", type) for word, type in TYPE_WORDS.items()},
    **{layout: Attribute("layout", layout) for layout in LAYOUTS},
    **{dtype: Attribute("dtype", dtype) for dtype in DTYPES},
    "Undefined": Attribute("dtype", UNDEFINED_DTYPE),
    "true": Attribute("bool", True),
    "false": Attribute("bool", False),
}
INTEGER = re.compile(r"[-+]?\d+")


class Literal(NamedTuple):
    """A value whose kind the text leaves open."""

    form: str  # number, string or word, with their text; complex, with two numbers; list, with its items
    value: Any


Written = Attribute | Literal


def untagged(written: Written) -> Written:
    """A number or a list of them, free to take the kind that today's signature gives it."""
    if isinstance(written, Literal):
        return Literal("list", tuple(map(untagged, written.value))) if written.form == "list" else written
    if written.kind in ("f32", "f64"):
        return Literal("number", exact_float(written.value, written.kind == "f32"))
    return Literal("number", str(written.value)) if written.kind in INTEGER_BITS else written


class UnknownWord(Exception):
    """A bare word in an attribute means nothing."""


@content_cache(16384)
def typed(written: Written, expected: str, unknown_words: str = "") -> Attribute:
    """The attribute of the expected kind. What cannot be of that kind takes its own, for a rule to report.

    `unknown_words` is the kind for a word that means nothing: str, opaque, or none to refuse it.
    """
    if isinstance(written, Attribute):
        return written
    form, value = written
    if form == "number" and unknown_words == "str":  # 2023 printed both of these as bare numbers
        if expected == "str":
            return Attribute("str", value)
        if expected == "bool" and value in ("0", "1"):
            return Attribute("bool", value == "1")
    if form == "number":
        return _number(value, expected)
    if form == "string":
        return Attribute("tensorname" if expected == "tensorname" else "str", value)
    if form == "word":
        return _word(value, expected, unknown_words)
    if form == "complex":
        parts = map(float, value)
        if expected == "c64":
            return Attribute("c64", complex(*map(to_f32, parts)))
        return Attribute("c128", complex(*parts))
    inner = "i64" if expected == "intarray" else expected[:-2] if expected.endswith("[]") else ""
    if not inner and any(_is_fraction(item) for item in value):
        inner = "f32"
    items = tuple(typed(item, inner, unknown_words) for item in value)
    untagged = all(isinstance(item, Literal) for item in value)
    if expected == "intarray" and untagged and all(item.kind == "i64" for item in items):
        return Attribute("intarray", tuple(item.value for item in items))
    return Attribute("array", items)


def _is_fraction(written: Written) -> bool:
    return isinstance(written, Literal) and written.form == "number" and not INTEGER.fullmatch(written.value)


def _number(text: str, expected: str) -> Attribute:
    if expected == "f64":
        return Attribute("f64", float(text))
    if expected != "f32" and INTEGER.fullmatch(text):
        whole = int(text)
        kinds = (expected, "i64") if expected in INTEGER_BITS else ("i32", "i64")
        return Attribute(next(kind for kind in kinds if fits(kind, whole)), whole)
    number = float(text)
    single = to_f32(number)
    overflows = math.isinf(single) and math.isfinite(number)
    return Attribute("f64", number) if overflows else Attribute("f32", single)


def _word(word: str, expected: str, unknown_words: str) -> Attribute:
    if unknown_words == "str" and (expected.startswith("str") or word not in _WORDS):
        return Attribute("str", word)
    if word in _WORDS:
        return _WORDS[word]
    if not unknown_words:
        raise UnknownWord(word)
    return Attribute("opaque", (word, ""))
