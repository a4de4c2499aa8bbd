"""Weights as ONNX's ops want them. They stay in their file until they are written."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import Any, NamedTuple

from pirls.formats.onnx.graph import DTYPES, Tensor
from pirls.ir.types import DenseTensor


class Derived(NamedTuple):
    type: DenseTensor
    make: Callable[[], Iterator[bytes]]

    def chunks(self) -> Iterator[bytes]:
        return self.make()


def derived(like: Tensor, dtype: str, dims: Sequence[int], make: Callable[[], Iterator[bytes]]) -> Tensor:
    """A weight that is made from another, whose name it keeps."""
    assert like.weight
    return Tensor(like.make, dtype, dims, like.name, weight=Derived(like.weight.type, make))


def numbers_in(tensor: Tensor) -> Sequence[Any]:
    """The elements of a constant or a weight."""
    if not tensor.weight:
        return tensor.numbers or ()
    return array(DTYPES[tensor.dtype][1], b"".join(tensor.weight.chunks()))


def regrouped(parts: Sequence[Tensor], order: Sequence[int], dims: Sequence[int]) -> Tensor:
    """The parts one after another, each cut into equal blocks, which come in this order."""

    def chunks() -> Iterator[bytes]:
        for part in parts:
            assert part.weight
            data = b"".join(part.weight.chunks())
            size = len(data) // len(order)
            yield from (data[at * size : (at + 1) * size] for at in order)

    assert prod(dims) == sum(prod(part.dims or ()) for part in parts)
    return derived(parts[0], parts[0].dtype, dims, chunks)
