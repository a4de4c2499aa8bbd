"""What shape functions take and give.

An operand arrives as a `Tensor`, a list of them, or None if it is left out. One that stands for an IntArray
arrives as `Ints`, and one that stands for a Scalar as a number, or None if it is not a constant. An attribute
arrives as its plain value. Whatever a function is not sure of, it gives as unknown: a dim of -1, no dims, no
dtype, or None for a whole result.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from pirls.analysis.constants import Constant
from pirls.ir.types import DenseTensor, Dims, Type, Vector

UNKNOWN = -1
REAL_OF = {"complex64": "float32", "complex128": "float64"}
COMPLEX_OF = {real: whole for whole, real in REAL_OF.items()}
Ints = tuple[int | None, ...] | None  # None: not even the length is known


class Tensor(NamedTuple):
    dtype: str  # such as "float32"
    dims: Dims
    constant: Constant | None = None

    @property
    def rank(self) -> int:
        return len(self.dims)

    def shaped(self, dims: Sequence[int] | None) -> "Result":
        return Result(self.dtype, dims)

    def typed(self, dtype: str | None) -> "Result":
        return Result(dtype, self.dims)


class Result(NamedTuple):
    dtype: str | None
    dims: Sequence[int] | None


One = Tensor | Result | None
Output = One | list[Tensor] | list[Result] | list[One]  # a list is a vector
Outputs = Output | tuple[Output, ...]  # results past the end of a tuple are unknown
ShapeFunction = Callable[..., Outputs]
_F = TypeVar("_F", bound=ShapeFunction)

FUNCTIONS: dict[str, ShapeFunction] = {}
TAKING_ALL: set[ShapeFunction] = set()


def infers(*names: str) -> Callable[[_F], _F]:
    """Registers a function under Paddle's names for it, such as `ConvInferMeta`.

    An op's full name, such as `pd_op.feed`, overrides whatever function that op has.
    """

    def register(function: _F) -> _F:
        assert FUNCTIONS.keys().isdisjoint(names), names
        FUNCTIONS.update(dict.fromkeys(names, function))
        return function

    return register


def takes_all(function: _F) -> _F:
    """The function gets all operands and attributes, and not just those that Paddle's own function gets."""
    TAKING_ALL.add(function)
    return function


class Conflict(Exception):
    """The op is sure to fail. The message follows a phrase such as `matmul of 2x3 and 4x5:`."""

    def __init__(self, message: str, attribute: str = "") -> None:
        super().__init__(message)
        self.attribute = attribute  # the one to blame, if any


def require_at_least(least: int, attribute: str, *numbers: int | float | None) -> None:
    """None is a number that is not known."""
    for number in numbers:
        if number is not None and number < least:
            raise Conflict(f"`{attribute}` must be at least {least}, not {number}", attribute)


def require_one_dtype(**operands: Tensor | None) -> None:
    """An operand that is left out passes."""
    given = [(name, tensor.dtype) for name, tensor in operands.items() if tensor]
    for (first, wanted), (name, dtype) in pairwise(given):
        if dtype != wanted:
            raise Conflict(f"`{first}` is {wanted}, but `{name}` is {dtype}")


def tensors_of(type: Type | None) -> tuple[Type | None, ...]:
    """A vector's elements, or else the type itself."""
    return type.elements if isinstance(type, Vector) else (type,)


def dims_in(type: Type | None) -> Dims:
    """A dense tensor's dims, or those of a vector's tensors in one row. Empty for any other type."""
    if isinstance(type, Vector):
        return tuple(dim for each in type.elements for dim in dims_in(each))
    return type.dims if isinstance(type, DenseTensor) else ()


def spell_dims(dims: Sequence[int]) -> str:
    return "x".join(map(str, dims)) or "a 0-d tensor"


def product(dims: Sequence[int]) -> int:
    if 0 in dims:
        return 0
    total = 1
    for dim in dims:
        if dim < 0:
            return UNKNOWN
        total *= dim
    return total


def differ(left: int, right: int) -> bool:
    return left >= 0 and right >= 0 and left != right


def axis_in(axis: int, rank: int, attribute: str = "axis") -> int:
    """The axis, counted from the front. A 0-d tensor takes the axes of a 1-d one."""
    limit = max(rank, 1)
    if not -limit <= axis < limit:
        raise Conflict(f"{attribute} {axis} is out of range for {rank} dims", attribute)
    return axis % limit


def broadcast(left: Sequence[int], right: Sequence[int]) -> list[int]:
    rank = max(len(left), len(right))
    dims = []
    for a, b in zip([1] * (rank - len(left)) + [*left], [1] * (rank - len(right)) + [*right], strict=True):
        if differ(a, b) and 1 not in (a, b):
            raise Conflict(f"{a} and {b} cannot be broadcast together")
        dims.append(b if a == 1 else a if b == 1 else 0 if 0 in (a, b) else max(a, b))
    return dims


def constant_ints(ints: Ints) -> tuple[int, ...] | None:
    """None unless every element is known."""
    return None if ints is None or None in ints else tuple(n for n in ints if n is not None)


def replaced(dims: Sequence[int], axis: int, size: int) -> list[int]:
    return [*dims[:axis], size, *dims[axis + 1 :]]
