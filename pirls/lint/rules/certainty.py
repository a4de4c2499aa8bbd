"""When types say enough to be held against an op."""

from pirls.ir.operations import Operation
from pirls.ir.types import NULL_TYPE, DenseTensor, DistTensor, OpaqueType, Type, Vector, compatible


def is_known(type: Type | None) -> bool:
    return type is not None and not isinstance(type, OpaqueType)


def dense(type: Type | None) -> DenseTensor | None:
    """The whole dense tensor, however it is distributed. None for any other type."""
    whole = type.tensor if isinstance(type, DistTensor) else type
    return whole if isinstance(whole, DenseTensor) else None


def contradicts(left: Type | None, right: Type | None) -> bool:
    """Whether no value can have both types. The null type stands for a gradient that nobody wants."""
    if not (left and right and is_known(left) and is_known(right)) or NULL_TYPE in (left, right):
        return False
    if isinstance(left, Vector) and isinstance(right, Vector):
        return len(left.elements) != len(right.elements) or any(
            map(contradicts, left.elements, right.elements)
        )
    return not compatible(dense(left) or left, dense(right) or right)


def operand_types(op: Operation) -> tuple[Type | None, ...]:
    """The types of the operands as the op's line repeats them, or else as they are defined."""
    if op.operand_types and len(op.operand_types) == len(op.operands):
        return op.operand_types
    return tuple(value.type if value else NULL_TYPE for value in op.operands)
