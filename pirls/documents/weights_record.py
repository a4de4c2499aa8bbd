"""The comment in which a text records its parameters, so that their weights can follow an edit.

It holds only checksums. So renaming with search and replace leaves it alone, and no old name lingers in it.
"""

import base64
import re
import struct
import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pirls.dialects.roles import PARAMETER
from pirls.ir.operations import Operation, Value
from pirls.ir.program import Program
from pirls.weights.parameters import parameter_name, saved_parameters

RECORD_START = "// weights-record: "
_MAGIC = b"PIRW\x01\x00"
# Known by its content, since an edit of the whole text may have changed the words before it.
_PAYLOAD = re.compile(rf"{base64.b64encode(_MAGIC).decode()}[\w+/=]*|(?<={RECORD_START})\S+")
Label = Callable[[Value], str]  # what a text calls a value


class Mark(NamedTuple):
    """The signs by which a parameter is known again. The last three are 0 if nothing uses it."""

    name: int  # a checksum, as are the next three
    label: int  # of its value
    user: int  # its first use, by that op's label; renumbering changes it
    place: int  # its first use, by position; adding or removing an op changes it
    turn: int  # the position of the op that first uses it, from 1


_FIELDS = len(Mark._fields)


class Record(NamedTuple):
    marks: tuple[Mark, ...]  # in the order of the weights file
    ops: int
    origin: int  # tells the model that the first text was printed from, and outlasts printing it again
    weights: int = 0  # the checksum of the weights file, if that was written with the text


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="backslashreplace"))


def record_of(program: Program, label: Label) -> Record:
    ops = [*program.walk()]
    users = [op for op in ops if op.name != PARAMETER]
    skeleton = checksum(" ".join(op.name for op in users))
    positions = {op: position for position, op in enumerate(users, 1)}

    def mark(parameter: Operation) -> Mark:
        name, value = checksum(parameter_name(parameter)), next(iter(parameter.results), None)
        user = min(
            filter(positions.__contains__, value.uses if value else ()),
            key=positions.__getitem__,
            default=None,
        )
        if value is None or user is None:
            return Mark(name, checksum(label(value)) if value else 0, 0, 0, 0)
        use = f"{user.name} {user.operands.index(value)}"
        by_label = checksum(" ".join([use, *map(label, user.results[:1])]))
        by_position = checksum(f"{use} {skeleton} {positions[user]}")
        return Mark(name, checksum(label(value)), by_label, by_position, positions[user])

    marks = tuple(map(mark, saved_parameters(program)))
    return Record(marks, len(ops), checksum(str([*map(tuple, marks)])))


def spelled(record: Record) -> str:
    numbers = [*record[1:], *(number for mark in record.marks for number in mark)]
    data = struct.pack(f"<{len(numbers)}I", *numbers)
    return base64.b64encode(_MAGIC + data + struct.pack("<I", zlib.crc32(data))).decode()


def find_record(lines: Sequence[str]) -> tuple[int, re.Match[str]] | None:
    """The line of the last record, and where it is spelled."""
    for index in reversed(range(len(lines))):
        if "//" in lines[index] and (found := _PAYLOAD.search(lines[index], lines[index].index("//"))):
            return index, found
    return None


def read_record(lines: Sequence[str]) -> Record | None:
    """The text's record. None if it has none, or a damaged one."""
    found = find_record(lines)
    try:
        data = base64.b64decode(found[1][0] if found else "").removeprefix(_MAGIC)
        ops, origin, weights, *numbers, expected = (number for (number,) in struct.iter_unpack("<I", data))
    except (ValueError, struct.error):
        return None
    if expected != zlib.crc32(data[:-4]) or len(numbers) % _FIELDS:
        return None
    marks = tuple(Mark(*numbers[at : at + _FIELDS]) for at in range(0, len(numbers), _FIELDS))
    return Record(marks, ops, origin, weights)
