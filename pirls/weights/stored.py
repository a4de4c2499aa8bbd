"""Weights that stay in their file until someone asks for them, and the bytes of a new file."""

import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from pirls.base.findings import Error
from pirls.ir.program import Weight
from pirls.ir.types import DenseTensor, Dims
from pirls.weights.headers import DIM_FIELD, DTYPE_CODES, DTYPE_FIELD, StoredTensor, stored_tensors, varint

_CHUNK = 1 << 20


class WeightsFile:
    """A weights file as it is now. Once it has changed, reading it is an error."""

    def __init__(self, path: str) -> None:
        self.name = path  # as the user knows it
        self.path = os.path.realpath(path)
        try:
            self.version: tuple[int, ...] | None = _version(os.stat(self.path))
        except OSError:
            self.version = None

    def require_unchanged(self) -> None:
        if WeightsFile(self.path).version != self.version:
            raise Error(f"{self.name} has changed or gone since its model was loaded; load the model again")

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        self.require_unchanged()
        try:
            with open(self.path, "rb") as stream:
                yield stream
        except OSError as error:
            raise Error(f"cannot read {self.name}: {error.strerror or error}") from None
        finally:
            self.require_unchanged()

    def weights(self) -> list["StoredWeight"]:
        """The file's weights in order. Only their headers are read."""
        with self.opened() as stream:
            return [StoredWeight(self, tensor) for tensor in stored_tensors(stream)]


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns


class StoredWeight:
    """A weight whose numbers stay in their file."""

    def __init__(self, file: WeightsFile, tensor: StoredTensor) -> None:
        self.file = file
        self.tensor = tensor

    @property
    def type(self) -> DenseTensor:
        return DenseTensor(self.tensor.dtype, self.tensor.dims)

    def chunks(self) -> Iterator[bytes]:
        return self._from(self.tensor.data)

    def chunks_with_header(self) -> Iterator[bytes]:
        return self._from(self.tensor.start)

    def _from(self, start: int) -> Iterator[bytes]:
        with self.file.opened() as stream:
            stream.seek(start)
            for offset in range(start, self.tensor.end, _CHUNK):
                yield stream.read(min(_CHUNK, self.tensor.end - offset))


class ReshapedWeight:
    """A weight under other dims. Its elements stay where they are."""

    def __init__(self, weight: Weight, dims: Dims) -> None:
        self.source = source_of(weight)
        self.type = DenseTensor(weight.type.dtype, dims)

    def chunks(self) -> Iterator[bytes]:
        return self.source.chunks()


def source_of(weight: Weight) -> Weight:
    """The weight that holds the elements."""
    return weight.source if isinstance(weight, ReshapedWeight) else weight


def file_chunks(weights: Iterable[Weight]) -> Iterator[bytes]:
    for weight in weights:
        if isinstance(weight, StoredWeight):
            yield from weight.chunks_with_header()  # which may hold a LoD
        else:
            yield _header(weight.type)
            yield from weight.chunks()


def _header(type: DenseTensor) -> bytes:
    numbers = [DTYPE_FIELD, DTYPE_CODES[type.dtype.kind], *(n for dim in type.dims for n in (DIM_FIELD, dim))]
    descriptor = b"".join(map(varint, numbers))
    return struct.pack("<IQIi", 0, 0, 0, len(descriptor)) + descriptor
