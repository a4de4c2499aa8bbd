"""A weight under other dims. Its elements stay where they are."""

from collections.abc import Iterator

from pirls.ir.types import DenseTensor, Dims
from pirls.ir.weight import Weight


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
