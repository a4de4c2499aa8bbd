"""One op and its operands, as the functions that give its sizes see them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pirls.analysis.contents import LONGEST
from pirls.analysis.sizes.algebra import Dim, Size
from pirls.analysis.sizes.reasoning import Reasoner
from pirls.dialects.effects import CONSTANT_OPS, SHAPE_OPS
from pirls.dialects.signatures import Signature
from pirls.ir.operations import Argument, Operation, Value


class Ratio(NamedTuple):
    """A float that is computed from sizes."""

    numerator: Dim
    denominator: Dim
    factor: float = 0.0  # the float that it was really multiplied by, if the fraction only comes near that
    bias: float = 0.0  # what was added after that


Element = Dim | float | Ratio | None  # a truth is 0 or 1, and None is not known


class Sized(NamedTuple):
    """A tensor's dims and elements. For a list of tensors, the first dim is its length."""

    dims: tuple[Dim, ...]
    contents: tuple[Element, ...] | None = None
    span: tuple[Dim, Dim] | None = None  # its least and its greatest element, which both occur
    is_placeholder: bool = False  # it stands for a variable that a loop or a branch is yet to set


Known = Sized | list[Sized] | None  # a list is a vector

Dims = Sequence[Dim]
# The first result's dims, or a vector's. None leaves the op to its shape function.
SizeFunction = Callable[["Step"], Dims | list[Sized] | None]
SIZE_FUNCTIONS: dict[str, SizeFunction] = {}


class Untold(Exception):
    """An operand's rank, or a number that decides the result's, is not known."""


def sizes(names: str) -> Callable[[SizeFunction], SizeFunction]:
    """Registers a function for ops, or for all that have one of Paddle's shape functions."""

    def register(function: SizeFunction) -> SizeFunction:
        SIZE_FUNCTIONS.update(dict.fromkeys(names.split(), function))
        return function

    return register


class Step:
    def __init__(self, op: Operation, signature: Signature, operands: list[Known], under: Reasoner) -> None:
        self.op, self.signature, self.operands, self.under = op, signature, operands, under
        self._read: list[Value] = []

    def __getitem__(self, attribute: str) -> Any:
        return self.op.plain(attribute)

    def dims(self, index: int = 0) -> tuple[Dim, ...]:
        if not isinstance(operand := self.operands[index], Sized):
            raise Untold
        return operand.dims

    def parts(self) -> list[tuple[Dim, ...]]:
        """The dims of the tensors in the first operand."""
        if not isinstance(operand := self.operands[0], list):
            raise Untold
        return [part.dims for part in operand]

    def elements(self, name: str) -> list[Element]:
        """The elements of an attribute or an operand. Empty if it is left out."""
        if name in self.op.attributes:
            return [*given] if isinstance(given := self[name], tuple) else [given]
        index = next((at for at, port in enumerate(self.signature.operands) if port.name == name), None)
        if index is None or not (value := self.op.operands[index]):
            return []
        self._read.append(value)
        if isinstance(operand := self.operands[index], list):
            return [part.contents[0] if part.contents else None for part in operand]
        length = (*self.dims(index), 1)[0]
        if not operand or not isinstance(length, int) or length > LONGEST:
            raise Untold
        return [*(operand.contents or [None] * length)]

    def integers(self, name: str) -> list[Dim | None]:
        return [*map(as_dim, self.elements(name))]

    def constants(self, name: str) -> list[int]:
        found = self.integers(name)
        if not all(isinstance(each, int) for each in found):
            raise Untold
        return [each for each in found if isinstance(each, int)]

    def axis(self, rank: int) -> int:
        [axis] = self.constants("axis")
        return axis % rank

    def size(self, dim: Dim | None) -> Dim:
        """The dim, or a new symbol if it is not known."""
        if dim is not None:
            return dim
        return self.under.symbol("data" if any(map(depends_on_data, self._read)) else "unknown")


def as_dim(element: Element) -> Dim | None:
    if isinstance(element, float):
        return int(element) if element.is_integer() else None
    return element if isinstance(element, int | Size) else None


def depends_on_data(value: Value) -> bool:
    """Whether more than shapes and literals go into its elements."""
    reached, seen = [value], {value}
    for each in reached:
        op = each.op
        if isinstance(each, Argument) or op.regions or not (op.operands or op.name in CONSTANT_OPS):
            return True
        if op.name not in SHAPE_OPS:
            reached += (fresh := {*filter(None, op.operands)} - seen)
            seen |= fresh
    return False
