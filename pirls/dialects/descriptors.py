"""How a dialect describes itself."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from pirls.ir.types import Type

# What a payload, or one field of it, holds.
Shape = Literal[
    "bool",
    "int",
    "ints",
    "int_lists",
    "float",
    "complex",
    "str",
    "strs",
    "type",
    "types",
    "attributes",
    "scalar",
    "dense_tensor",
    "process_mesh",
    "tensor_dist",
]
Fields = tuple[tuple[str, Shape], ...]
Payload = Shape | Fields | None  # the JSON's `D`: one item, a list of named fields, or nothing


class TypeKind(NamedTuple):
    """All that reading, writing, messages and completion know of one kind of type."""

    kind: str
    title: str
    explanation: str
    keyword: str  # how its text starts
    payload: Payload = None
    build: Callable[..., Type] | None = None  # from the payload's fields
    dtype: str = ""  # for an element type, the dtype attribute that names it
    size: int = 0  # for an element type, in bytes
    has_json: bool = True
    port: str = ""  # the kind of operand or result that holds it, in signatures and declarations
    noun: str = ""  # what a message calls that kind of port, if not the title
    template: str = ""  # what completion offers, with braces around the parts to overtype


class AttributeKind(NamedTuple):
    """All that reading, writing, messages and completion know of one kind of attribute."""

    kind: str
    title: str
    explanation: str
    example: str
    payload: Payload
    spell: Callable[[Any], str] | None = None  # Paddle's print of a value that holds no other attribute
    tag: str = ""  # `Int32` in `(Int32)1`
    has_json: bool = True


# generic: `: (operand types) -> result types`. branch: `-> result types {`. loop: `(cond=…, inputs=…) {`.
OpForm = Literal["generic", "branch", "loop"]


class Dialect(NamedTuple):
    """A named group of ops, with the types and attributes that it adds."""

    name: str
    json_id: str  # what JSON writes before the dot
    explanation: str
    types: tuple[TypeKind, ...] = ()
    attributes: tuple[AttributeKind, ...] = ()
    open: bool = False  # users add its ops, so an unknown one is no error
    op_forms: Mapping[str, OpForm] = {}
    # For ops whose signatures Paddle does not publish.
    attribute_kinds: Mapping[str, Mapping[str, str]] = {}
    op_explanations: Mapping[str, str] = {}
    interfaces: Mapping[str, str] = {}  # its traits and interfaces, with what each means
