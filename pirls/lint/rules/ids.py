"""Ids, dtypes, layouts and places that claim to be Paddle's, but are not."""

import json
import re
from collections.abc import Iterable, Iterator

from pirls.analysis.facts import Facts
from pirls.base.caches import content_cache
from pirls.base.suggestions import did_you_mean, is_slip, suggest
from pirls.base.wording import shortened
from pirls.dialects.pd_op import CUSTOM_PLACE, DTYPES, LAYOUTS, PLACES
from pirls.dialects.registry import (
    ATTRIBUTES_BY_ID,
    DIALECTS,
    DIALECTS_BY_JSON_ID,
    ELEMENT_TYPES,
    TYPE_KINDS,
    TYPES_BY_ID,
)
from pirls.ir.attributes import Attribute
from pirls.ir.problems import Part
from pirls.ir.types import DenseTensor, DistTensor, OpaqueType, SelectedRows, ShapedType, Type, Vector
from pirls.lint.examples import INPUT
from pirls.lint.rule import FactProblem, Rule

UNKNOWN_ID = Rule(
    "unknown-id",
    "error",
    "A type id, attribute id, dtype, layout or kind of place is not one of Paddle's. "
    "Types and attributes of unknown dialects are never errors.",
    failing=INPUT.replace("float32", '(pd_op.DataType)"f32"'),
    passing=INPUT,
)

# Paddle's reader takes these in any case.
_LAYOUTS = {layout.upper() for layout in (*LAYOUTS, "ANYLAYOUT", "MKLDNNLAYOUT", "UNDEFINED")}
_DTYPES_BY_SHORT_NAME = {name: dtype for dtype, t in ELEMENT_TYPES.items() for name in (t.kind, str(t))}
_KEYWORDS = [kind.keyword for kind in TYPE_KINDS.values()]
_LONG_FORMS = {"string": "str", "int32": "i32", "int64": "i64", "int": "i32", "float": "f32", "double": "f64"}


def check_ids(facts: Facts) -> Iterator[FactProblem]:
    """Checks attributes and result types. A bad type is reported at its definition, and not at its uses."""
    for name, attribute in zip(facts.attribute_names, facts.attribute_values, strict=True):
        if message := _about_attribute(attribute):
            yield UNKNOWN_ID.problem(message, Part("attribute", name))
    for index, type in enumerate(facts.results):
        if type and (message := _about_type(type)) and message not in map(_about_type, facts.operands):
            yield UNKNOWN_ID.problem(message, Part("result_type", index))


def _first(messages: Iterable[str | None]) -> str | None:
    return next(filter(None, messages), None)


@content_cache(4096)
def _about_type(type: Type | None) -> str | None:
    if isinstance(type, OpaqueType):
        return _about_id(type.json, "a type", TYPES_BY_ID) if type.json else _about_keyword(type.text)
    if isinstance(type, Vector):
        return _first(map(_about_type, type.elements))
    if isinstance(type, DistTensor):
        return _about_type(type.tensor)
    if isinstance(type, DenseTensor | SelectedRows):
        return _about_type(type.dtype) or _about_layout(type.layout)
    return _about_type(type.dtype) if isinstance(type, ShapedType) else None


@content_cache(4096)
def _about_attribute(attribute: Attribute) -> str | None:
    value = attribute.value
    match attribute.kind:
        case "array":
            return _first(map(_about_attribute, value))
        case "type":
            return _about_type(value)
        case "opaque" if value[1]:
            return _about_id(value[1], "an attribute", ATTRIBUTES_BY_ID)
        case "dtype" if value not in DTYPES:
            meant = suggest(_DTYPES_BY_SHORT_NAME.get(value, value), DTYPES)
            return f"`{shortened(value)}` is not a dtype{meant.advice()}"
        case "layout":
            return _about_layout(value)
        case "place":
            return _about_place(*value)
    return None


def _about_id(kept: str, role: str, known: Iterable[str]) -> str | None:
    node = json.loads(kept)
    id = node.get("#") if isinstance(node, dict) else None
    if not isinstance(id, str) or id in known:
        return None
    number, _, name = id.partition(".")
    dialect = DIALECTS_BY_JSON_ID.get(number)
    if dialect is None or dialect.open:
        return None
    kind = ELEMENT_TYPES[name[2:]].kind if name[2:] in ELEMENT_TYPES else _LONG_FORMS.get(name[2:], name[2:])
    moved = [each for each in known if each.endswith(f".{name[:2]}{kind}")]
    return f"`{shortened(id)}` is not {role} id{suggest(moved[0] if moved else id, known, 0.8).advice()}"


def _about_keyword(text: str) -> str | None:
    """Reports only a slip in a type's keyword, since Paddle also prints types that it cannot save."""
    word = re.split(r"[<\[]", text)[0]
    if word.partition(".")[0] not in DIALECTS or word in _KEYWORDS:
        return None
    meant = next((keyword for keyword in (*_KEYWORDS, "builtin.tensor") if is_slip(word, keyword)), None)
    return f"`{word}` is not a type{did_you_mean(meant)}" if meant and meant != word else None


def _about_layout(layout: str) -> str | None:
    if layout.upper() in _LAYOUTS:
        return None
    return f"`{shortened(layout)}` is not a layout{suggest(layout, LAYOUTS).advice()}"


def _about_place(kind: int, device: int, name: str) -> str | None:
    if kind not in PLACES and not 0 <= kind <= CUSTOM_PLACE:
        return f"{kind} is not a kind of place"
    # A plug-in may call its device anything, and `npu`, `gcu` and `mlu` are real.
    meant = [known for known in PLACES.values() if sorted(known) == sorted(name.lower()) and known != name]
    meant += [known for known in PLACES.values() if len(known) > 3 and is_slip(name, known) and known != name]
    return f"`{shortened(name)}` is not a place{did_you_mean(meant[0])}" if meant else None
