"""Types and attributes to and from JSON, as the dialects' descriptors lay them out.

Encoding gives compact JSON text, or raises `NoJsonForm`. Decoding takes parsed JSON, or raises `Malformed`.
"""

import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from pirls.base.caches import content_cache
from pirls.base.wording import shortened
from pirls.dialects.descriptors import Payload
from pirls.dialects.pd_dist import REDUCTIONS
from pirls.dialects.registry import (
    ATTRIBUTE_IDS,
    ATTRIBUTE_KINDS,
    ATTRIBUTES_BY_ID,
    DIALECTS,
    TYPE_IDS,
    TYPE_KINDS,
    TYPES_BY_ID,
)
from pirls.ir.attributes import INTEGER_BITS, Attribute, to_f32
from pirls.ir.operations import MAX_NESTING
from pirls.ir.types import OpaqueType, SimpleType, Type
from pirls.serial.floats import float_json
from pirls.serial.nodes import Malformed, boolean, fields, integer, item, items, member, string, unexpected

_NOT_FINITE = {"NaN": math.nan, "INF": math.inf, "-INF": -math.inf}
_SINGLE_PRECISION = ("f32", "c64", "float32", "complex64")
_OPAQUE_TEXT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*(?:\.[A-Za-z_][A-Za-z0-9_]*)+)(<.*>)?", re.DOTALL)
_PLAIN_BRACKETS = re.compile(r"(<([\w ,.:=?*+]|-(?!>)|<[\w ,.:=?*+]*>)*>)?", re.ASCII)

quoted: Callable[[Any], str] = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":")
).encode


class NoJsonForm(Exception):
    """The message names what JSON cannot hold."""


def listed(elements: Iterable[str]) -> str:
    return f"[{','.join(elements)}]"


@content_cache(8192)
def encode_type(type: Type) -> str:
    if isinstance(type, OpaqueType):
        return _encode_opaque("type", type.text, type.json)
    kind = TYPE_KINDS[type.kind]
    if not kind.has_json:
        raise NoJsonForm(f"the {kind.title}")
    values = type._values()
    return _encode(
        TYPE_IDS[kind.kind], kind.payload, values if isinstance(kind.payload, tuple) else values[0]
    )


@content_cache(16384)
def encode_attribute(attribute: Attribute) -> str:
    value = attribute.value
    if attribute.kind == "opaque":
        return _encode_opaque("attribute", *value)
    kind, id = ATTRIBUTE_KINDS[attribute.kind], ATTRIBUTE_IDS[attribute.kind]
    if not kind.has_json:
        raise NoJsonForm(f"a {kind.title} attribute")
    if kind.payload == "float" and not math.isfinite(value):
        return f'{{"#":"{id}","VD":"{"NaN" if math.isnan(value) else "INF" if value > 0 else "-INF"}"}}'
    return _encode(id, kind.payload, value)


def _encode(id: str, payload: Payload, value: object) -> str:
    if payload is None:
        return f'{{"#":"{id}"}}'
    if payload == "scalar" and isinstance(value, tuple) and isinstance(value[1], complex):
        value = (value[0], value[1].real, value[1].imag)
    return f'{{"#":"{id}","D":{_encode_value(value)}}}'


def _encode_value(value: object) -> str:
    if type(value) is int:
        return str(value)
    if isinstance(value, tuple):
        return listed(map(_encode_value, value))
    if isinstance(value, Type):
        return encode_type(value)
    if isinstance(value, Attribute):
        return encode_attribute(value)
    if isinstance(value, complex):
        return _encode_value((value.real, value.imag))
    return float_json(value) if isinstance(value, float) else quoted(value)


def _encode_opaque(role: str, text: str, kept: str) -> str:
    if kept:
        try:
            node = json.loads(kept)
            member(node, "#", f"an unknown {role}", string)
            return _verbatim(node)
        except (ValueError, RecursionError, Malformed):
            raise NoJsonForm(f'the {role} `{shortened(kept)}`, which is not an object with a "#",') from None
    match = _OPAQUE_TEXT.fullmatch(text)
    if not match:
        raise NoJsonForm(f"the {role} `{shortened(text)}`")
    return quoted({"#": match[1], "D": match[2]} if match[2] else {"#": match[1]})


def decode_type(node: Any, depth: int = 0) -> Type:
    id = _id(node, "a type", depth)
    kind = TYPES_BY_ID.get(id)
    if kind is None and id in ATTRIBUTES_BY_ID:
        raise Malformed(f'expected a type, but "{id}" is an attribute', "#")
    if kind is None or not kind.has_json:
        return OpaqueType(*_decode_opaque(node))
    if kind.build is None:
        return SimpleType(kind.kind)
    value = member(node, "D", f'the type "{id}"', lambda data: _decode(data, kind.payload, kind.kind, depth))
    return kind.build(*value) if isinstance(kind.payload, tuple) else kind.build(value)


def decode_attribute(node: Any, depth: int = 0) -> Attribute:
    id = _id(node, "an attribute", depth)
    kind = ATTRIBUTES_BY_ID.get(id)
    if kind is None and id in TYPES_BY_ID:
        raise Malformed(f'expected an attribute, but "{id}" is a type', "#")
    if kind is None or not kind.has_json:
        return Attribute("opaque", _decode_opaque(node))
    if kind.payload is None:
        return Attribute(kind.kind, None)
    owner = f'the attribute "{id}"'
    if kind.payload == "float" and "VD" in node:
        return Attribute(kind.kind, member(node, "VD", owner, _not_finite))
    value = member(node, "D", owner, lambda data: _decode(data, kind.payload, kind.kind, depth))
    if kind.kind == "tensor_dist":
        for index, entry in enumerate(value[2]):
            if len(entry) != 2 or not 0 <= entry[1] < len(REDUCTIONS):
                message = f"expected the list [mesh axis, reduction from 0 to {len(REDUCTIONS) - 1}]"
                raise Malformed(message, "D", 2, index)
    return Attribute(kind.kind, value)


def _id(node: Any, role: str, depth: int) -> str:
    if depth > MAX_NESTING:
        raise Malformed(f"types and attributes are nested more than {MAX_NESTING} deep")
    return member(node, "#", role, string)


def _decode(node: Any, payload: Payload, kind: str, depth: int) -> Any:
    match payload:
        case "str":
            return string(node)
        case "bool":
            return boolean(node)
        case "int":
            return integer(node, INTEGER_BITS.get(kind, 64))
        case "ints":
            return _integers(node)
        case "int_lists":
            return items(node, "a list of lists of integers", _integers)
        case "strs":
            return items(node, "a list of strings", string)
        case "float":
            return _real(node, kind)
        case "complex":
            return _complex(fields(node, "real", "imaginary"), 0, kind)
        case "scalar":
            return _scalar(node)
        case "type":
            return decode_type(node, depth + 1)
        case "types":
            return items(node, "a list of types", lambda element: decode_type(element, depth + 1))
        case "attributes":
            return items(node, "a list of attributes", lambda element: decode_attribute(element, depth + 1))
        case "dense_tensor":
            _require_id(node, "a type", TYPE_IDS["dtensor"])
            return decode_type(node, depth + 1)
        case "process_mesh" | "tensor_dist":
            _require_id(node, "an attribute", ATTRIBUTE_IDS[payload])
            return decode_attribute(node, depth + 1)
    assert payload
    shapes = (shape for _, shape in payload)
    named = fields(node, *(name for name, _ in payload))
    return items(named, "a list", lambda field: _decode(field, next(shapes), kind, depth))


def _require_id(node: Any, role: str, id: str) -> None:
    if member(node, "#", role, string) != id:
        raise unexpected(node["#"], f'"{id}"', "#")


def _integers(node: Any) -> tuple[int, ...]:
    return items(node, "a list of integers", integer)


def _not_finite(node: Any) -> float:
    if type(node) is not str or node not in _NOT_FINITE:
        raise unexpected(node, '"NaN", "INF" or "-INF"')
    return _NOT_FINITE[node]


def _real(node: Any, kind: str) -> float:
    if type(node) not in (int, float):
        raise unexpected(node, "a number")
    single = kind in _SINGLE_PRECISION
    number = float(str(node))  # by way of text, an integer that is too large gives infinity
    number = to_f32(number) if single else number
    if math.isinf(number):
        raise Malformed(f"this number is too large for a {32 if single else 64}-bit float")
    return number


def _real_or_null(node: Any, kind: str) -> float:
    """Outside a plain float attribute, Paddle writes whatever is not finite as null."""
    return math.nan if node is None else _real(node, kind)


def _complex(node: list[Any], start: int, kind: str) -> complex:
    real, imaginary = (item(node, at, lambda part: _real_or_null(part, kind)) for at in (start, start + 1))
    return complex(real, imaginary)


def _scalar(node: Any) -> tuple[str, complex]:
    if type(node) is list and node and node[0] in ("complex64", "complex128"):
        return node[0], _complex(fields(node, "dtype", "real", "imaginary"), 1, node[0])
    dtype = item(fields(node, "dtype", "value"), 0, string)
    if dtype == "bool":
        return dtype, item(node, 1, boolean)
    if dtype in ("float32", "float64") or (dtype in ("float16", "bfloat16") and type(node[1]) is not int):
        return dtype, item(node, 1, lambda number: _real_or_null(number, dtype))
    if not re.fullmatch(r"u?int(8|16|32|64)|b?float16", dtype):
        raise unexpected(dtype, 'the dtype of a number, such as "float32"', 0)
    return dtype, item(node, 1, lambda number: integer(number, 65 if dtype == "uint64" else 64))


def _decode_opaque(node: dict[str, Any]) -> tuple[str, str]:
    """(text, JSON): the text where it is sure to read back as this node, else the JSON."""
    id, data = node["#"], node.get("D", "")
    if type(data) is str and len(node) == 1 + bool(data) and id.partition(".")[0] not in DIALECTS:
        match = _OPAQUE_TEXT.fullmatch(id + data)
        if match and match[1] == id and _PLAIN_BRACKETS.fullmatch(data):
            return id + data, ""
    return "", _verbatim(node)


def _verbatim(node: Any, depth: int = 0) -> str:
    if depth > MAX_NESTING:
        raise Malformed(f"this payload is nested more than {MAX_NESTING} deep")
    if type(node) is list:
        return listed(items(node, "a list", lambda element: _verbatim(element, depth + 1)))
    if type(node) is dict:
        values = {key: member(node, key, "a payload", lambda v: _verbatim(v, depth + 1)) for key in node}
        return "{" + ",".join(f"{quoted(string(key))}:{value}" for key, value in values.items()) + "}"
    if type(node) is float:
        return float_json(_real(node, "f64"))
    return quoted(string(node) if type(node) is str else node)
