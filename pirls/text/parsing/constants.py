"""Turns the parse trees of types and attribute values into what they mean."""

import json
import math
import re
from collections.abc import Collection, Mapping
from typing import Any

from lark import Token

from pirls.base.suggestions import did_you_mean, nearest
from pirls.base.wording import shortened
from pirls.dialects.descriptors import Shape
from pirls.dialects.pd_dist import REDUCTIONS, default_dim_names
from pirls.dialects.pd_op import DTYPES, place_named
from pirls.dialects.registry import ATTRIBUTE_KINDS, ELEMENT_TYPES, PORT_KINDS, TYPE_KINDS
from pirls.ir.attributes import NULL_ATTRIBUTE, SURROGATE, Attribute, fits, to_f32
from pirls.ir.types import (
    NULL_TYPE,
    DenseTensor,
    DistTensor,
    OpaqueType,
    SparseCsrTensor,
    Type,
    Vector,
)
from pirls.text.parsing.grammar import (
    Node,
    child,
    extent,
    first_node,
    first_token,
    nodes,
    syntax_error_at,
    tokens,
)
from pirls.text.parsing.literals import INTEGER, TYPE_WORDS, Literal, Written, typed

# By the keyword without its dialect, whose name has changed over time.
_SHAPED = {kind.keyword.rpartition(".")[2]: kind.build for kind in PORT_KINDS.values() if kind.build}
# A lowered program's types start with a device: `cpu_tensor<…>`.
_LOWERED = re.compile(r"\w+_(tensor|tensor_array|selectedrows|sparse\w+)<")
_TAGS = {f"({kind.tag})": kind.kind for kind in ATTRIBUTE_KINDS.values() if kind.tag}
_TAGS |= {"(Array)": "array", "(Type)": "type"}
_TAGS |= {tag.replace("(pd_op.", "(pd."): kind for tag, kind in _TAGS.items()}  # the dialect's name in 2023


def string_of(token: Token) -> str:
    if token.type in ("STRING", "WHILE_2023"):
        return token[1:-1].replace('\\"', '"')
    if token.type != "EXACT_STRING":
        return str(token)
    try:
        text: str = json.loads(token[1:], strict=False)
    except ValueError:
        raise syntax_error_at(
            token, r'in e"…", a backslash starts one of \" \\ \n \r \t \b \f \uXXXX'
        ) from None
    if SURROGATE.search(text):
        raise syntax_error_at(token, "this string holds half of a surrogate pair")
    return text


def _integer(text: str, where: Node | Token) -> int:
    if len(text) > 21 or not fits("i64", int(text)):
        raise syntax_error_at(where, f"{shortened(text, 30)} does not fit in a 64-bit integer")
    return int(text)


def _integers(token: Token) -> tuple[int, ...]:
    return tuple(-1 if text == "?" else _integer(text, token) for text in re.findall(r"-?\d+|\?", token))


def _number(token: Token) -> str:
    if INTEGER.fullmatch(token):
        _integer(token, token)
    elif math.isinf(float(token)) and "inf" not in token:
        raise syntax_error_at(token, f"{shortened(token, 30)} does not fit in a 64-bit float")
    return str(token)


def extras_of(node: Node, known: Collection[str]) -> dict[str, Node]:
    """The entries of the `@{…}` in a node."""
    entries: dict[str, Node] = {}
    for extra in nodes(child(node, "extras") or node, "extra"):
        key, value = nodes(extra, "key", "value", "attributes")
        name = string_of(first_token(key))
        if name in entries:
            raise syntax_error_at(key, f"`{shortened(name)}` is given twice")
        if name not in known:
            allowed = f"it takes {', '.join(known)}" if known else "it takes nothing"
            raise syntax_error_at(key, f"`@{{…}}` has no `{shortened(name)}` here; {allowed}")
        entries[name] = value
    return entries


def field_of(node: Node, shape: Shape, text: str) -> Any:
    """The value of one entry of `@{…}`."""
    if node.data != "value":
        raise syntax_error_at(node, "expected a value here, but found a list of attributes")
    atom = first_node(node)
    if item := {"ints": "int", "int_lists": "ints", "strs": "str", "types": "type"}.get(shape):
        if atom.data != "list":
            raise syntax_error_at(node, "expected a list in `[…]`")
        item_shape: Any = item
        return tuple(field_of(value, item_shape, text) for value in nodes(atom, "value"))
    if shape == "int":
        if atom.data != "number" or not INTEGER.fullmatch(first_token(atom)):
            raise syntax_error_at(node, "expected an integer")
        return _integer(first_token(atom), node)
    if shape == "str":
        if atom.data not in ("string", "named"):
            raise syntax_error_at(node, "expected a string")
        return string_of(first_token(atom))
    type = type_of(node, text)
    if shape == "dense_tensor" and not isinstance(type, DenseTensor):
        raise syntax_error_at(node, "expected a type `tensor<…>`")
    return type


def _fields(node: Node, shapes: Mapping[str, Shape], text: str) -> dict[str, Any]:
    return {name: field_of(value, shapes[name], text) for name, value in extras_of(node, shapes).items()}


def _unknown_json(node: Node, text: str) -> str | None:
    """The JSON that `unknown@{json:…}` stands for."""
    if first_token(first_node(node)) != "unknown" or not child(node, "extras"):
        return None
    kept: str = _fields(node, {"json": "str"}, text)["json"]
    try:
        json.loads(kept)
    except (ValueError, RecursionError):
        raise syntax_error_at(node, "`json` must hold valid JSON") from None
    return kept


def type_of(node: Node, text: str) -> Type:
    """The type that a `type` or `value` node stands for. `text` is what was parsed."""
    if kept := _unknown_json(node, text):
        return OpaqueType("", kept)
    type = _plain_type(first_node(node), text)
    if not child(node, "extras"):
        return type
    payload = TYPE_KINDS[type.kind].payload if type.kind in TYPE_KINDS else None
    shapes = {name: shape for name, shape in payload if name != "dist"} if isinstance(payload, tuple) else {}
    completed = type._replace(**_fields(node, shapes, text))
    if str(completed) != str(type):
        raise syntax_error_at(
            node, f"`@{{…}}` makes this {shortened(str(completed))}; change both, or remove one"
        )
    return completed


def _plain_type(atom: Node, text: str) -> Type:
    start = first_token(atom)
    match atom.data:
        case "shaped":
            return _shaped(atom, text)
        case "vector":
            return Vector(tuple(type_of(element, text) for element in nodes(first_node(atom), "type")))
        case "null_type":
            return NULL_TYPE
        case "named" if start in TYPE_WORDS:
            return TYPE_WORDS[start]
        case "named" if start == TYPE_KINDS[SparseCsrTensor.kind].keyword:
            return SparseCsrTensor()
        case "named" | "foreign":
            word = start.partition("<")[0]
            if "." in word or _LOWERED.match(start):
                return OpaqueType(str(start))
            meant = (
                str(ELEMENT_TYPES[word]) if word in ELEMENT_TYPES else nearest(word, [*TYPE_WORDS, "tensor"])
            )
            advice = did_you_mean(meant) if meant != word else ""
            if word == "tensor":
                raise syntax_error_at(
                    atom, "expected `<` and a shape after `tensor`, as in `tensor<2x3xf32>`"
                )
            raise syntax_error_at(atom, f"`{shortened(word)}` is not a type{advice}")
    raise syntax_error_at(atom, "expected a type")


def _shaped(atom: Node, text: str) -> Type:
    keyword = first_token(atom)
    dims = next(map(_integers, tokens(atom, "DIMS")), ())
    dtype = type_of(first_node(atom), text)
    dist = child(atom, "tensor_dist")
    if bool(dist) != (keyword == "pd_dist.tensor<"):
        raise syntax_error_at(atom, "a mesh and `dims_mappings` go in `pd_dist.tensor<…>`, and only there")
    if dist:
        return DistTensor(DenseTensor(dtype, dims), _tensor_dist(dist, text))
    return _SHAPED[keyword[:-1].rpartition(".")[2]](dtype, dims)


def _mesh(node: Node, text: str) -> Attribute:
    shape, ids = map(_integers, tokens(node, "INTS"))
    named = child(node, "mesh_names")
    names = field_of(first_node(named), "strs", text) if named else default_dim_names(shape)
    for token in tokens(node, "DIM_NAMES_2024"):
        names = tuple(re.findall(r"[^\s,\]}]+", token.partition("[")[2])) or names
    return Attribute("process_mesh", (shape, ids, names))


def _tensor_dist(node: Node, text: str) -> Attribute:
    partial = []
    for token in tokens(node, "PARTIAL"):
        how = token[:-1].rpartition(",")[2].strip()
        if how not in REDUCTIONS:
            raise syntax_error_at(
                token, f"expected one of {', '.join(REDUCTIONS)}, but found `{shortened(how)}`"
            )
        partial.append((_integers(token)[0], REDUCTIONS.index(how)))
    mapping = _integers(tokens(node, "INTS")[0])
    return Attribute("tensor_dist", (_mesh(first_node(node), text), mapping, tuple(partial)))


def _op_dist(node: Node, text: str) -> Attribute:
    roles: dict[bool, list[Attribute]] = {True: [], False: []}
    for entry in nodes(node, "dist_entry"):
        value = typed(written_value(first_node(entry), text), "", "opaque")
        roles["operand" in first_token(entry)].append(value)
    chunk = -1
    for token in tokens(node, "NUMBER"):
        if not INTEGER.fullmatch(token):
            raise syntax_error_at(token, "expected an integer")
        chunk = _integer(token, token)
    return Attribute("op_dist", (_mesh(node, text), tuple(roles[True]), tuple(roles[False]), chunk))


def _place(node: Node, text: str) -> Attribute:
    token = first_token(first_node(node))
    name, _, device = token[len("Place(") : -1].partition(":")
    place = place_named(name or "undefined", _integer(device or "0", token))
    changes = _fields(node, {"kind": "int", "device": "int", "name": "str"}, text)
    fields = dict(zip(("kind", "device", "name"), place, strict=True)) | changes
    return Attribute("place", tuple(fields.values()))


def written_value(node: Node, text: str) -> Written:
    tag = next(iter(tokens(node, "TAG")), None)
    if tag is None:
        return _untagged(node, text)
    kind = _TAGS.get(tag)
    if kind is None:
        if "." not in tag and (close := nearest(tag, _TAGS, 0.75)):
            raise syntax_error_at(tag, f"`{tag}` is not a tag{did_you_mean(close)}")
        return Attribute("opaque", (text[slice(*extent(node))], ""))
    if kind == "type":
        return Attribute("type", type_of(node, text))
    if kind == "scalar":
        return _scalar(node, text)
    written = _untagged(node, text)
    if kind in ("dtype", "layout") and isinstance(written, Literal) and written.form == "string":
        return Attribute(kind, written.value)
    attribute = typed(written, kind, "str" if kind == "str" else "opaque")
    if attribute.kind != kind:
        raise syntax_error_at(
            node, f"{tag} cannot hold `{shortened(text[slice(*extent(first_node(node)))])}`"
        )
    return attribute


def _untagged(node: Node, text: str) -> Written:
    atom = first_node(node)
    start = first_token(atom)
    if kept := _unknown_json(node, text):
        return Attribute("opaque", ("", kept))
    if atom.data == "place":
        return _place(node, text)
    if atom.data in ("shaped", "vector", "null_type") or start == "pd_op.":
        return Attribute("type", type_of(node, text))
    extras_of(node, ())
    match atom.data:
        case "number":
            return Literal("number", _number(start))
        case "complex":
            return Literal("complex", tuple(map(_number, tokens(atom, "NUMBER"))))
        case "string":
            return Literal("string", string_of(start))
        case "named":
            return Literal("word", str(start))
        case "list":
            items = Literal("list", tuple(written_value(item, text) for item in nodes(atom, "value")))
            return typed(items, "intarray", "opaque") if start == "IntArray[" else items
        case "pointer":
            return Attribute("pointer", str(start))
        case "mesh":
            return _mesh(atom, text)
        case "tensor_dist":
            return _tensor_dist(atom, text)
        case "op_dist":
            return _op_dist(atom, text)
    return NULL_ATTRIBUTE if start == "<#AttrNull>" else Attribute("opaque", (str(start), ""))


def _is_uint64(text: str) -> bool:
    return text.isdecimal() and len(text) <= 20 and int(text) < 1 << 64


def _scalar(node: Node, text: str) -> Attribute:
    atom = first_node(node)
    numbers = [token if _is_uint64(token) else _number(token) for token in tokens(atom, "NUMBER")]
    whole = len(numbers) == 1 and INTEGER.fullmatch(numbers[0])
    natural = "int64" if whole else ("bool", "float64", "complex128")[len(numbers)]
    dtype = _fields(node, {"dtype": "str"}, text).get("dtype", natural)
    value: complex
    if dtype == "bool" and first_token(atom) in ("true", "false"):
        value = first_token(atom) == "true"
    elif dtype in DTYPES and whole and ("int" in dtype or dtype in ("float16", "bfloat16")):
        value = int(numbers[0])
    elif dtype in DTYPES and "float" in dtype and len(numbers) == 1:
        value = to_f32(float(numbers[0])) if dtype == "float32" else float(numbers[0])
    elif dtype in DTYPES and "complex" in dtype and len(numbers) == 2:
        parts = map(float, numbers)
        value = complex(*(map(to_f32, parts) if dtype == "complex64" else parts))
    else:
        raise syntax_error_at(node, f"this is not a Scalar of dtype {shortened(dtype)}")
    return Attribute("scalar", (dtype, value))
