"""What it takes to run a `.pdmodel`: the names and types of its inputs and parameters."""

from collections import defaultdict
from typing import Any

from pirls.base.findings import Error
from pirls.dialects.registry import ELEMENT_TYPES
from pirls.documents.files import read_bytes
from pirls.formats.pdmodel.model import DTYPE_NUMBERS
from pirls.ir.types import DenseTensor
from pirls.serial.impostors import HEAD_SIZE, impostor

Types = dict[str, DenseTensor]
_ELEMENTS = {number: ELEMENT_TYPES[dtype] for dtype, number in DTYPE_NUMBERS.items()}
_FIXED_WIDTHS = {1: 8, 5: 4}  # by protobuf's wire type


def inputs_and_parameters(path: str) -> tuple[Types, Types]:
    data = read_bytes(path)
    try:
        block = _fields(_fields(data)[1][0])
        variables = {fields[1][0].decode(): fields for fields in map(_fields, block[3])}
        types = {name: type for name, fields in variables.items() if (type := _tensor(fields[2][0]))}
        feeds = [op for op in map(_fields, block[4]) if op[3] == [b"feed"]]
        names = [_fields(op[2][0])[2][0].decode() for op in sorted(feeds, key=_column)]
        parameters = {name: types[name] for name in sorted(types) if any(variables[name][3])}
        return {name: types[name] for name in names}, parameters
    except (LookupError, ValueError, TypeError, AttributeError):
        what = impostor(data[:HEAD_SIZE]) or "cut short, or no model in Paddle 2's format"
        raise Error(f"cannot run {path}: it is {what if data else 'empty'}") from None


def _column(feed: dict[int, list[Any]]) -> int:
    return next((each[3][0] for each in map(_fields, feed[4]) if each[1] == [b"col"]), 0)


def _tensor(type: bytes) -> DenseTensor | None:
    for dense in _fields(type)[3]:
        description = _fields(_fields(dense)[1][0])
        dims = tuple(dim if dim < 1 << 63 else -1 for dim in description[2])
        return DenseTensor(_ELEMENTS[description[1][0]], dims)
    return None


def _fields(message: bytes) -> dict[int, list[Any]]:
    """Each field's values by its number: integers, or else bytes."""
    fields, at = defaultdict[int, list[Any]](list), 0
    while at < len(message):
        key, at = _varint(message, at)
        number, at = (_FIXED_WIDTHS[key & 7], at) if key & 5 else _varint(message, at)
        if key & 7 and at + number > len(message):
            raise ValueError
        fields[key >> 3].append(message[at : (at := at + number)] if key & 7 else number)
    return fields


def _varint(message: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while message[at] & 128:
        number, shift, at = number | (message[at] & 127) << shift, shift + 7, at + 1
    return number | message[at] << shift, at + 1
