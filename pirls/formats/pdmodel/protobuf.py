"""A legacy program as the bytes of a `ProgramDesc`. Protobuf's own package is not pure Python."""

import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from pirls.base.varints import varint
from pirls.formats.pdmodel.model import DTYPE_NUMBERS, LegacyBlock, LegacyOp, Variable

_PADDLE_2_6_2 = 2006002
_KIND_NUMBERS = {"tensor": 7, "feed": 9, "fetch": 10, "scopes": 11, "array": 13}


def _integer(field: int, number: int) -> bytes:
    return varint(field << 3) + varint(number)


def _single(field: int, number: float) -> bytes:
    return varint(field << 3 | 5) + struct.pack("<f", number)


def _double(field: int, number: float) -> bytes:
    return varint(field << 3 | 1) + struct.pack("<d", number)


def _message(field: int, *parts: bytes) -> bytes:
    payload = b"".join(parts)
    return varint(field << 3 | 2) + varint(len(payload)) + payload


def _string(field: int, text: str) -> bytes:
    return _message(field, text.encode(errors="surrogatepass"))


def _scalar(field: int, number: float) -> bytes:
    if isinstance(number, float):
        return _message(field, _integer(1, 3), _double(4, number))
    kind = 1 if isinstance(number, bool) else 2
    return _message(field, _integer(1, kind), _integer(kind + 1, number))


# Each kind's `AttrType`, its field, and how one element is written.
_ATTRIBUTE_KINDS: dict[str, tuple[int, int, Callable[[int, Any], bytes]]] = {
    "int": (0, 3, _integer),
    "float": (1, 4, _single),
    "string": (2, 5, _string),
    "ints": (3, 6, _integer),
    "floats": (4, 7, _single),
    "strings": (5, 8, _string),
    "boolean": (6, 10, _integer),
    "booleans": (7, 11, _integer),
    "block": (8, 12, _integer),
    "long": (9, 13, _integer),
    "longs": (11, 15, _integer),
    "float64s": (12, 16, _double),
    "var": (13, 17, _string),
    "vars": (14, 18, _string),
    "float64": (15, 19, _double),
    "scalars": (17, 21, _scalar),
}


def _attribute(name: str, kind: str, value: Any) -> bytes:
    number, field, write = _ATTRIBUTE_KINDS[kind]
    elements = value if kind.endswith("s") else [value]
    return _message(4, _string(1, name), _integer(2, number), *(write(field, each) for each in elements))


def _slots(field: int, slots: Mapping[str, Sequence[Variable]]) -> Iterable[bytes]:
    for slot in sorted(slots):
        yield _message(field, _string(1, slot), *(_string(2, variable.name) for variable in slots[slot]))


def _op(op: LegacyOp) -> bytes:
    attributes = (_attribute(name, *op.attributes[name]) for name in sorted(op.attributes))
    return _message(4, *_slots(1, op.inputs), *_slots(2, op.outputs), _string(3, op.type), *attributes)


def _variable(variable: Variable) -> bytes:
    type = [_integer(1, _KIND_NUMBERS[variable.kind])]
    if variable.kind in ("tensor", "array"):
        dims = (_integer(2, dim) for dim in variable.dims)
        tensor = _message(1, _integer(1, DTYPE_NUMBERS[variable.dtype]), *dims)
        type.append(_message(3 if variable.kind == "tensor" else 4, tensor, _integer(2, 0)))
    is_persistable = variable.is_parameter or variable.kind in ("feed", "fetch")
    flags = _integer(3, is_persistable), _integer(5, variable.is_parameter)
    return _message(3, _string(1, variable.name), _message(2, *type), *flags)


def _block(block: LegacyBlock) -> bytes:
    numbers = _integer(1, block.index), _integer(2, block.parent)
    return _message(1, *numbers, *map(_variable, block.variables), *map(_op, block.ops))


def encode(blocks: Sequence[LegacyBlock]) -> bytes:
    return b"".join(map(_block, blocks)) + _message(4, _integer(1, _PADDLE_2_6_2))
