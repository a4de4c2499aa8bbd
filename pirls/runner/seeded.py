"""Weights that are made up, the same for one name and seed."""

import struct
from collections.abc import Iterator
from math import floor, prod
from random import Random
from typing import NamedTuple

from pirls.base.findings import Error
from pirls.dialects.registry import dtype_name
from pirls.ir.types import DenseTensor
from pirls.runner.ranges import Range

# So many numbers repeat, since Python would take a minute to draw a large model's. It is a prime.
_PERIOD = 4099
_CODES = {"float16": "e", "float32": "f", "float64": "d", "bfloat16": "f", "bool": "?"}
_CODES |= {"int8": "b", "uint8": "B", "int16": "h", "int32": "i", "int64": "q"}


class SeededWeight(NamedTuple):
    name: str
    type: DenseTensor
    range: Range
    seed: int

    def scaled(self, gain: float) -> "SeededWeight":
        return self._replace(range=(self.range[0] * gain, self.range[1] * gain))

    def chunks(self) -> Iterator[bytes]:
        dtype, count = dtype_name(self.type.dtype), prod(self.type.dims)
        if dtype not in _CODES or min(self.type.dims, default=0) < 0:
            raise Error(f"cannot make up weights for `{self.name}`, which is {self.type}")
        draw, code = Random(f"{self.seed} {self.name}").uniform, _CODES[dtype]
        numbers = (draw(*self.range) for _ in range(min(count, _PERIOD)))
        elements = [struct.pack(f"<{code}", each if "float" in dtype else floor(each)) for each in numbers]
        if dtype == "bfloat16":
            elements = [element[2:] for element in elements]
        period = b"".join(elements)
        yield from (period for _ in range(count // _PERIOD))
        yield b"".join(elements[: count % _PERIOD])
