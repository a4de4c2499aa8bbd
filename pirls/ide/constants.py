"""Describes types and attributes: a kind of them, or one in particular."""

import math

from pirls.base.wording import counted, counted_bytes
from pirls.dialects.descriptors import AttributeKind, TypeKind
from pirls.dialects.placement import placed
from pirls.dialects.registry import (
    ATTRIBUTE_DIALECTS,
    ATTRIBUTE_IDS,
    ATTRIBUTE_KINDS,
    TYPE_DIALECTS,
    TYPE_IDS,
    TYPE_KINDS,
)
from pirls.dialects.spelling import spell_attribute, spell_type
from pirls.ide.description import Code, Description, literal
from pirls.ir.attributes import Attribute
from pirls.ir.types import DenseTensor, DistTensor, ShapedType, TensorArray, Type
from pirls.serial.payloads import NoJsonForm, encode_attribute, encode_type

_MOST_ELEMENTS = 2**63 - 1


def describe_kind(kind: TypeKind | AttributeKind) -> Description:
    if isinstance(kind, TypeKind):
        role, dialect, id = "A type", TYPE_DIALECTS[kind.kind], TYPE_IDS[kind.kind]
    else:
        role, dialect, id = "An attribute", ATTRIBUTE_DIALECTS[kind.kind], ATTRIBUTE_IDS[kind.kind]
    identity = f"{role} of dialect {literal(dialect.name)}"
    identity += f", id {literal(id)}." if kind.has_json else "."
    if isinstance(kind.payload, tuple):
        identity += f" `D` lists {', '.join(literal(name) for name, _ in kind.payload)}."
    return [f"**{kind.title}**: {kind.explanation}", identity]


def describe_constant(constant: Type | Attribute, expected: str = "") -> Description:
    """`expected` is the kind that a signature gives the attribute, or its array. Text leaves that out."""
    return [*meaning_of(constant, expected), _json_form(constant)]


def meaning_of(constant: Type | Attribute, expected: str = "") -> Description:
    if isinstance(constant, Type):
        spelling = Code("pir", spell_type(constant, exact=True))
    else:
        kind = expected if constant.kind == "array" else expected.removesuffix("[]")
        spelling = Code("pir", spell_attribute(constant, exact=True, expected=kind))
    if isinstance(constant, Type) and (found := placed(constant)):
        place, tensor = found
        where = (
            "whose place is settled when the program runs" if place == "undefined" else f"on {literal(place)}"
        )
        return [spelling, f"**placed tensor**: A dense tensor {where}.", *_measures(tensor)]
    if constant.kind == "opaque":
        role = "A type" if isinstance(constant, Type) else "An attribute"
        return [spelling, f"{role} that pirls does not know. It is kept as it is written."]
    if isinstance(constant, Type):
        return [spelling, *describe_kind(TYPE_KINDS[constant.kind]), *_measures(constant)]
    return [spelling, *describe_kind(ATTRIBUTE_KINDS[constant.kind])]


def _json_form(constant: Type | Attribute) -> str | Code:
    try:
        return Code(
            "json", encode_type(constant) if isinstance(constant, Type) else encode_attribute(constant)
        )
    except NoJsonForm:
        return "It has no JSON form."


def _measures(type: Type) -> list[str]:
    if isinstance(type, DistTensor):
        local = DenseTensor(type.tensor.dtype, type.local_dims)
        return [f"Rank {len(type.tensor.dims)}, {_size(type.tensor)}. On each process: {_size(local)}."]
    if isinstance(type, DenseTensor):
        return [f"Rank {len(type.dims)}, {_size(type)}."]
    if isinstance(type, ShapedType) and not isinstance(type, TensorArray):
        # Paddle's print leaves a CSR tensor without dims.
        return [f"Rank {len(type.dims)}. If it were dense: {_size(type)}."] if type.dims else []
    kind = TYPE_KINDS[type.kind]
    return [f"{counted(kind.size, 'byte')} an element."] if kind.size else []


def _size(tensor: ShapedType) -> str:
    elements = math.prod(dim for dim in tensor.dims if dim >= 0)
    if elements > _MOST_ELEMENTS:
        return "more elements than Paddle can count"
    unknown = sum(dim < 0 for dim in tensor.dims) if elements else 0
    size = counted(elements, "element")
    element = TYPE_KINDS.get(tensor.dtype.kind)
    if element and element.size:
        size += f", {counted_bytes(elements * element.size)}"
    if unknown:
        size += f", times the unknown {'dim' if unknown == 1 else 'dims'}"
    return size
