"""Weights that stay in their file until someone asks for them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from pirls.base.findings import Error
from pirls.ir.types import DenseTensor
from pirls.weights.headers import StoredTensor, stored_tensors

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
