"""Reads the headers of the tensors in a `.pdiparams` file, and seeks past their data."""

import io
import math
import os
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from pirls.dialects.registry import TYPE_KINDS
from pirls.ir.types import Dims, SimpleType

# By their numbers in Paddle's `VarType`.
_DTYPES = {
    0: "bool",
    1: "i16",
    2: "i32",
    3: "i64",
    4: "f16",
    5: "f32",
    6: "f64",
    20: "ui8",
    21: "i8",
    22: "bf16",
    23: "c64",
    24: "c128",
    32: "f8e4m3fn",
    33: "f8e5m2",
}
DTYPE_CODES = {kind: code for code, kind in _DTYPES.items()}
_WIDE_UNSIGNED = {36: 2, 37: 4, 38: 8}  # sizes of the dtypes that PIR has no type for
DTYPE_FIELD, DIM_FIELD = 0x08, 0x10
_MOST_LOD_LEVELS = 64
_LONGEST_DESCRIPTOR = 1024  # Paddle's nine dims need about a tenth of this
_MOST_BYTES = 1 << 40
_VARINT = re.compile(rb"[\x80-\xff]{0,9}[\x00-\x7f]")


class StoredTensor(NamedTuple):
    """What a tensor's header says, and where the tensor is in its file."""

    dtype: SimpleType
    dims: Dims
    start: int  # the offset of its header
    data: int
    end: int


class BadWeights(Exception):
    """The tensor at the offset `start` cannot be read. The message says what is wrong with its header."""

    def __init__(self, message: str, start: int) -> None:
        super().__init__(message)
        self.start = start


class Truncated(BadWeights):
    """The file ends inside a tensor. The message says where."""


def looks_like_weights(data: bytes) -> bool:
    try:
        return any(stored_tensors(io.BytesIO(data)))
    except BadWeights:
        return False


def stored_tensors(stream: BinaryIO) -> Iterator[StoredTensor]:
    """Each tensor in turn. Raises `BadWeights` on reaching one that is not whole."""
    size = stream.seek(0, os.SEEK_END)
    start = 0
    while start < size:
        tensor = _Header(stream, start, size).tensor()
        yield tensor
        start = tensor.end


class _Header:
    def __init__(self, stream: BinaryIO, start: int, size: int) -> None:
        self._stream = stream
        self._start = self._offset = start
        self._size = size

    def tensor(self) -> StoredTensor:
        self._version()
        for _ in range(self._length(8, _MOST_LOD_LEVELS, "LoD levels")):
            level = self._length(8, _MOST_BYTES, "bytes of LoD")
            self._offset += level
        self._version()
        code, dims = self._descriptor(self._take(self._length(4, _LONGEST_DESCRIPTOR, "bytes of descriptor")))
        if code in _DTYPES:
            dtype = SimpleType(_DTYPES[code])
            width = TYPE_KINDS[dtype.kind].size
        elif code in _WIDE_UNSIGNED:
            width = _WIDE_UNSIGNED[code]
            dtype = SimpleType(f"ui{8 * width}")
        else:
            raise BadWeights(f"has the unknown dtype {code}", self._start)
        length = width * math.prod(dims)
        present = self._size - self._offset
        if length > max(present, _MOST_BYTES):
            raise BadWeights("claims more than a terabyte of data", self._start)
        if length > present:
            raise Truncated(f"after {present:,} of the {length:,} bytes", self._start)
        return StoredTensor(dtype, dims, self._start, self._offset, self._offset + length)

    def _take(self, count: int) -> bytes:
        self._stream.seek(min(self._offset, self._size))
        data = self._stream.read(count)
        if len(data) < count:
            raise Truncated("in the header", self._start)
        self._offset += count
        return data

    def _version(self) -> None:
        if any(self._take(4)):
            raise BadWeights("is not a tensor's header", self._start)

    def _length(self, width: int, most: int, unit: str) -> int:
        length = int.from_bytes(self._take(width), "little")
        if length > most:
            raise BadWeights(f"claims {length:,} {unit}", self._start)
        return length

    def _descriptor(self, data: bytes) -> tuple[int, Dims]:
        """A protobuf message of one dtype and any number of dims, each a tag and a varint."""
        varints = _VARINT.findall(data)
        numbers = [sum((byte & 0x7F) << 7 * n for n, byte in enumerate(varint)) for varint in varints]
        tags, values = numbers[::2], numbers[1::2]
        if b"".join(varints) != data or tags != [DTYPE_FIELD] + [DIM_FIELD] * (len(values) - 1) or not values:
            raise BadWeights("has no readable dtype and shape", self._start)
        if any(dim >> 63 for dim in values[1:]):
            raise BadWeights("has a negative dim", self._start)
        return values[0], tuple(values[1:])


def varint(number: int) -> bytes:
    number &= (1 << 64) - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)
