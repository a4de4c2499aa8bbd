"""Between weights and arrays. Whoever passes or asks for a NumPy array has NumPy."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from pirls.base.findings import Error
from pirls.dialects.registry import ELEMENT_TYPES, dtype_name
from pirls.ir.program import Weight
from pirls.ir.types import DenseTensor
from pirls.weights.headers import DTYPE_CODES


@dataclass(frozen=True, eq=False)
class HeldWeight:
    """A weight whose numbers are in memory."""

    type: DenseTensor
    data: bytes

    def chunks(self) -> Iterator[bytes]:
        yield self.data


def weight_from(given: Any) -> HeldWeight:
    """A weight with a copy of the array, so that changing the array afterwards changes no program."""
    if not hasattr(given, "__array__"):
        raise Error(f"expected a NumPy array or a parameter's weights, but got {type(given).__name__}")
    array = import_module("numpy").asarray(given)
    element = ELEMENT_TYPES.get(array.dtype.name)
    if element is None or element.kind not in DTYPE_CODES:
        raise Error(f"no parameter can have the dtype {array.dtype}; convert the array with `astype`")
    data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return HeldWeight(DenseTensor(element, tuple(array.shape)), data)


def array_from(weight: Weight) -> Any:
    """A weight as a NumPy array. NumPy lacks bfloat16, so that becomes float32, which holds it exactly."""
    numpy, dtype = import_module("numpy"), dtype_name(weight.type.dtype)
    if dtype.startswith("float8"):
        raise Error(f"NumPy has no dtype {dtype}; `tobytes()` gives these weights as they are stored")
    data = bytearray()
    for chunk in weight.chunks():
        data += chunk
    if dtype == "bfloat16":
        array = (numpy.frombuffer(data, "<u2").astype("uint32") << 16).view("float32")
    else:
        array = numpy.frombuffer(data, numpy.dtype(re.sub(r"^ui(?=\d)", "uint", dtype)).newbyteorder("<"))
    return array.reshape(weight.type.dims)
