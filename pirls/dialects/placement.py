"""Lowered and distributed ops and tensors, seen as the plain ones that they stand for."""

import re

from pirls.base.caches import content_cache
from pirls.dialects.registry import ELEMENT_TYPES
from pirls.ir.operations import Operation
from pirls.ir.types import DenseTensor, DistTensor, OpaqueType, Type, Vector

# A placed tensor is opaque, since it has no JSON form, but its text states the dims and the dtype.
_PLACED = re.compile(r"(\w+)_tensor<((?:-?[0-9]{1,19}x)*)(\w+)>")


@content_cache(4096)
def placed(type: Type | None) -> tuple[str, DenseTensor] | None:
    """The place and the tensor of a lowered type such as `cpu_tensor<2xf32>`."""
    found = _PLACED.fullmatch(type.text) if isinstance(type, OpaqueType) else None
    if not found:
        return None
    dims = tuple(map(int, found[2].split("x")[:-1]))
    dtype = next((each for each in ELEMENT_TYPES.values() if str(each) == found[3]), None)
    return (found[1], DenseTensor(dtype, dims)) if dtype else None


def unplaced(type: Type | None) -> Type | None:
    """The type as it was before lowering."""
    if isinstance(type, Vector):
        return Vector(tuple(unplaced(each) or each for each in type.elements))
    found = placed(type)
    return found[1] if found else type


def whole(type: Type | None) -> Type | None:
    """The type without its place or its distribution."""
    if isinstance(type, Vector):
        return Vector(tuple(whole(each) or each for each in type.elements))
    return type.tensor if isinstance(type, DistTensor) else unplaced(type)


def original_name(op: Operation) -> str:
    """The op's name before it was lowered, if it was."""
    name = op.attributes.get("op_name") if "_kernel" in op.name else None
    return str(name.value) if name and name.kind == "str" else op.name


def is_kernel(op: Operation) -> bool:
    return original_name(op) != op.name


def unlowered(op: Operation) -> Operation:
    """A stand-in under the original name, for asking what the op does. It is in no program."""
    if not is_kernel(op):
        return op
    twin = Operation(original_name(op), op.attributes)
    twin.operands, twin.operand_types, twin.results = op.operands, op.operand_types, op.results
    return twin
