"""An ONNX graph in memory. Its tensors get their names last."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pirls.ir.program import Weight

# For each dtype: its number in ONNX, and its letter in `struct`.
DTYPES = {
    "float32": (1, "f"),
    "uint8": (2, "B"),
    "int8": (3, "b"),
    "int16": (5, "h"),
    "int32": (6, "i"),
    "int64": (7, "q"),
    "bool": (9, "?"),
    "float16": (10, "e"),
    "float64": (11, "d"),
}


@dataclass(eq=False, slots=True)
class Tensor:
    """Its operators add nodes. `//` is for sizes, which are never negative."""

    make: Callable[..., Tensor] = field(repr=False)
    dtype: str
    dims: Sequence[int] | None = None  # with -1 for a dynamic one; None if even the rank is not tracked
    name: str = ""
    node: Node | None = field(default=None, repr=False)
    numbers: tuple[Any, ...] | None = None  # of a constant
    weight: Weight | None = None
    is_list: bool = False

    @property
    def is_stored(self) -> bool:
        return self.numbers is not None or self.weight is not None

    def __add__(self, other: Operand) -> Tensor:
        return self if other == 0 else self.make("Add", self, other)

    def __sub__(self, other: Operand) -> Tensor:
        return self if other == 0 else self.make("Sub", self, other)

    def __rsub__(self, other: Operand) -> Tensor:
        return self.make("Sub", other, self)

    def __mul__(self, other: Operand) -> Tensor:
        return self if other == 1 else self.make("Mul", self, other)

    def __truediv__(self, other: Operand) -> Tensor:
        return self if other == 1 else self.make("Div", self, other)

    def __rtruediv__(self, other: Operand) -> Tensor:
        return self.make("Div", other, self)

    def __mod__(self, other: Operand) -> Tensor:
        return self.make("Mod", self, other)

    def __rmod__(self, other: Operand) -> Tensor:
        return self.make("Mod", other, self)

    def __lt__(self, other: Operand) -> Tensor:
        return self.make("Less", self, other, dtype="bool")

    def __gt__(self, other: Operand) -> Tensor:
        return self.make("Greater", self, other, dtype="bool")

    def __and__(self, other: Tensor) -> Tensor:
        return self.make("And", self, other)

    def __or__(self, other: Tensor) -> Tensor:
        return self.make("Or", self, other)

    def __invert__(self) -> Tensor:
        return self.make("Not", self)

    __radd__, __rmul__, __floordiv__, __rfloordiv__ = __add__, __mul__, __truediv__, __rtruediv__


Operand = Tensor | float
Extent = Tensor | int  # a size, as a number or as an int64 without dims


@dataclass(eq=False, slots=True)
class Node:
    type: str
    inputs: list[Tensor | None]
    outputs: list[Tensor]
    attributes: dict[str, Any]
    layer: str
    name: str = ""

    @property
    def graphs(self) -> list[Graph]:
        return [each for each in self.attributes.values() if isinstance(each, Graph)]


@dataclass(eq=False)
class Graph:
    inputs: list[Tensor] = field(default_factory=list)
    outputs: list[Tensor] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)

    def walk(self) -> Iterator[Node]:
        for node in self.nodes:
            yield node
            for graph in node.graphs:
                yield from graph.walk()

    def drop_dead_nodes(self, needed: set[Tensor | None]) -> None:
        """Adds to `needed` what the others read."""
        needed.update(self.outputs)
        kept = []
        for node in reversed(self.nodes):
            if not needed.isdisjoint(node.outputs):
                kept.append(node)
                needed.update(node.inputs)
                for graph in node.graphs:
                    graph.drop_dead_nodes(needed)
        self.nodes = kept[::-1]
