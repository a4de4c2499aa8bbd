"""What lowerings and rewrites ask of a tensor."""

from pirls.dialects.registry import dtype_name
from pirls.formats.written import Unfaithful
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor

END = 2**31 - 1  # of any axis, and the most that a legacy attribute holds


def dims_of(value: Value | None) -> tuple[int, ...]:
    if not (value and isinstance(value.type, DenseTensor)):
        raise Unfaithful("works on what is not a dense tensor")
    return value.type.dims


def dtype_of(value: Value | None) -> str:
    assert value and isinstance(value.type, DenseTensor)
    return dtype_name(value.type.dtype)


def is_channels_last(op: Operation) -> bool:
    return "data_format" in op.attributes and op.plain("data_format").upper().endswith("C")
