"""Describes the keys, ids and payloads of PIR JSON."""

from collections.abc import Callable
from typing import Any

from pirls.dialects.op_table import PARAMETER_FLAGS, PARAMETER_RESULT_FLAGS
from pirls.dialects.registry import ATTRIBUTES_BY_ID, DIALECTS, TYPES_BY_ID
from pirls.dialects.releases import RELEASES
from pirls.ide.constants import describe_constant, describe_kind
from pirls.ide.description import Description, literal
from pirls.serial.nodes import Malformed, Path
from pirls.serial.payloads import decode_attribute, decode_type

ValueAt = Callable[[Path], Any]

_DIALECT_IDS = ", ".join(f"{d.json_id} `{d.name}`" for d in DIALECTS.values() if d.json_id != d.name)
_VERSIONS = ", ".join(f"{release.version} is Paddle {release.name}" for release in RELEASES)
KEYS = {
    "#": "The id of an op, type, attribute, region or block. "
    f"A number before a dot is a dialect: {_DIALECT_IDS}.",
    "%": "The id of a value. Results count up from 1, block arguments down from -1, and 0 is the null value.",
    "I": "The op's operands (inputs).",
    "O": "The op's results (outputs).",
    "A": "The op's attributes.",
    "OA": "The attributes of the op's results, with one element for each result.",
    "DA": "The parameter's distribution attribute, `op_dist_attr`.",
    "QA": "The parameter's quantization attribute, `struct_name`.",
    "TT": "The value's type.",
    "N": "The attribute's name.",
    "AT": "The attribute itself: its id and payload.",
    "D": "The payload (data) of a type or an attribute.",
    "VD": "A float that JSON has no number for: `NaN`, `INF` or `-INF`.",
    "base_code": "What kind of file this is.",
    "magic": "Always `pir`.",
    "version": f"The format version: {_VERSIONS}.",
    "trainable": "Whether the attributes of results (`OA`) were saved.",
    "program": "The program: one region with one block.",
    "regions": "The regions that the program or the op holds.",
    "blocks": "The region's blocks.",
    "args": "The block's arguments.",
    "kwargs": "The block's keyword arguments.",
    "ops": "The block's ops, in order.",
}
# A parameter lists bare values, where other ops list named attributes.
PARAMETER_SLOTS = {"A": (*PARAMETER_FLAGS, "parameter_name"), "OA": tuple(PARAMETER_RESULT_FLAGS)}


def describe_key(path: Path, value_at: ValueAt) -> Description | None:
    key = path[-1]
    if not isinstance(key, str) or key not in KEYS:
        return None
    description: Description = [f"{literal(key)}: {KEYS[key]}"]
    if key in PARAMETER_SLOTS and _id_at(path[:-1], value_at) == "p":
        description.append(f"A parameter lists {', '.join(map(literal, PARAMETER_SLOTS[key]))}.")
    return description


def describe_node(path: Path, value_at: ValueAt, expected: str) -> Description | None:
    """A value that is part of a type, an attribute, a parameter's flags or the envelope."""
    match path:
        case ("base_code", str()):
            return describe_key(path, value_at)
        case (*_, "A" | "OA" as key, int(index)) if _id_at(path[:-2], value_at) == "p":
            slots = PARAMETER_SLOTS[str(key)]
            return [f"The parameter's {literal(slots[index])}."] if index < len(slots) else None
    return _describe_innermost(path, value_at, expected)


def _id_at(path: Path, value_at: ValueAt) -> str | None:
    node = value_at(path)
    id = node.get("#") if isinstance(node, dict) else None
    return id if isinstance(id, str) else None


def _describe_innermost(path: Path, value_at: ValueAt, expected: str) -> Description | None:
    root = next((depth + 1 for depth, key in enumerate(path) if key in ("TT", "AT")), len(path) + 1)
    found: tuple[int, str, bool] | None = None
    is_type = "TT" in path[:root]
    for depth in range(root, len(path) + 1):
        if (id := _id_at(path[:depth], value_at)) is None:
            continue
        # `NULL` and unknown ids do not say which they are, so they go by what holds them.
        if id != "NULL" and (id in TYPES_BY_ID or id in ATTRIBUTES_BY_ID):
            is_type = id in TYPES_BY_ID
        found = depth, id, is_type
        is_type = is_type or id == "0.a_type"
    if found is None:
        return None
    depth, id, is_type = found
    kind = TYPES_BY_ID.get(id) if is_type else ATTRIBUTES_BY_ID.get(id)
    node = value_at(path[:depth])
    try:
        description = describe_constant(decode_type(node) if is_type else decode_attribute(node), expected)
    except Malformed:
        return [*describe_kind(kind), "Its payload cannot be read."] if kind else None
    match path[depth:]:
        case ("D", int(index), *_) if kind and isinstance(kind.payload, tuple) and index < len(kind.payload):
            return [f"The {literal(kind.payload[index][0])} of:", *description]
    return description
