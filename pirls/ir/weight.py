"""The numbers that a parameter holds."""

from collections.abc import Iterator
from typing import Protocol

from pirls.ir.types import DenseTensor


class Weight(Protocol):
    """The numbers of one parameter, wherever they are kept."""

    @property
    def type(self) -> DenseTensor: ...

    def chunks(self) -> Iterator[bytes]:
        """The elements in row-major order, little-endian, a few megabytes at a time."""
