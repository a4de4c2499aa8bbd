"""The bytes of a `.pdiparams` file, a chunk at a time."""

import struct
from collections.abc import Iterable, Iterator

from pirls.base.varints import varint
from pirls.ir.types import DenseTensor
from pirls.ir.weight import Weight
from pirls.weights.headers import DIM_FIELD, DTYPE_CODES, DTYPE_FIELD
from pirls.weights.stored import StoredWeight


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
