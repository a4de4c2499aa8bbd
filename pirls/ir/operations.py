"""Regions, blocks, operations and values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal

from pirls.ir.attributes import Attribute
from pirls.ir.order import Order
from pirls.ir.types import Type, compatible

Name = str | int  # `%7` in text, 7 in JSON
Attributes = Mapping[str, Attribute]
NO_ATTRIBUTES: Attributes = MappingProxyType({})
Elidable = Literal["results", "operands", "attributes", "regions", "ops"]
MAX_NESTING = 64  # of regions, and of types and attributes


class Value:
    """The result of an op, or an argument of a block."""

    __slots__ = ("name", "op", "type", "uses")

    def __init__(self, name: Name, type: Type | None, op: Operation) -> None:
        self.name = name
        self.type = type  # None where the source does not say, as on a broken line
        self.op = op  # for a block argument, the op that holds the block
        self.uses: list[Operation] = []  # once for each use, in no particular order

    @property
    def label(self) -> str:
        return self.name if isinstance(self.name, str) else f"value {self.name}"

    @property
    def block(self) -> Block | None:
        """The block in which the value can be used."""
        return self.op.block

    def __repr__(self) -> str:
        return f"<{self.label}: {self.type}>"


class Argument(Value):
    """A value that a block is given, such as a loop's variable."""

    __slots__ = ("attributes", "keyword", "owner", "type_is_stated")

    def __init__(self, name: Name, type: Type | None, owner: Block, keyword: str | None = None) -> None:
        super().__init__(name, type, owner.op)
        self.owner = owner
        self.keyword = keyword
        self.attributes = NO_ATTRIBUTES
        self.type_is_stated = type is not None

    @property
    def block(self) -> Block:
        return self.owner


class Unresolved(Value):
    """An operand that names no visible value. Its `op` is the op that uses it."""

    __slots__ = ()


class Operation:
    """One op, with its operands, attributes, results and regions."""

    __slots__ = (
        "attributes",
        "block",
        "broken",
        "elided",
        "name",
        "operand_types",
        "operands",
        "regions",
        "results",
        "types_are_stated",
    )

    def __init__(self, name: str, attributes: Attributes = NO_ATTRIBUTES) -> None:
        self.name = name
        self.attributes = attributes  # in the order that JSON lists them; shared between ops
        self.operands: Sequence[Value | None] = ()  # None is the null value
        self.results: Sequence[Value] = ()
        self.regions: Sequence[Region] = ()
        self.block: Block | None = None
        self.operand_types: tuple[Type, ...] | None = None  # as text repeats them on the op's line
        self.types_are_stated = True  # False: a printed `while`, whose results follow its inputs
        self.broken = False  # only its values could be read
        self.elided: tuple[Elidable, ...] = ()  # where its text has `...`; "ops" are those that it holds

    def walk(self) -> Iterator[Operation]:
        """Every op inside this one, each before those that it holds."""
        for region in self.regions:
            for block in region.blocks:
                for op in block.ops:
                    yield op
                    if op.regions:
                        yield from op.walk()

    def blocks(self) -> list[Block]:
        return [block for region in self.regions for block in region.blocks]

    def yields(self) -> list[Operation]:
        """The `cf.yield` of each block that ends with one."""
        return [end for block in self.blocks() for end in block.ops[-1:] if end.name == "cf.yield"]

    def plain(self, attribute: str) -> Any:
        """An attribute as a Python value, or None if the op lacks it."""
        held = self.attributes.get(attribute)
        return held.plain() if held else None

    def plain_attributes(self) -> dict[str, Any]:
        return {name: attribute.plain() for name, attribute in self.attributes.items()}

    def __repr__(self) -> str:
        return f"<{self.name}>"


class Block:
    """A list of ops, with the arguments that they may use."""

    __slots__ = ("_ops", "_order", "arguments", "op")

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.arguments: list[Argument] = []  # positional, then keyword
        self._ops: list[Operation] | None = []
        self._order: Order[Operation] | None = None

    @property
    def ops(self) -> list[Operation]:
        """The ops in order. An edit makes a new list, so this one is safe to walk while editing."""
        if self._ops is None:
            self._ops = list(self.order)
        return self._ops

    @property
    def order(self) -> Order[Operation]:
        """The ops as an `Order`. It is made on demand, since most programs are only read."""
        if self._order is None:
            self._order = Order(self.ops)
        return self._order

    def changing(self) -> Order[Operation]:
        """The order, for one insertion or removal."""
        order, self._ops = self.order, None
        return order

    def append(self, op: Operation) -> None:
        op.block = self
        self.ops.append(op)
        self._order = None

    def splice(self, start: int, stop: int, ops: Sequence[Operation]) -> None:
        self.ops[start:stop] = ops
        self._order = None


class Region:
    """A body of an op, such as one branch of an `if`."""

    __slots__ = ("blocks",)

    def __init__(self, blocks: Sequence[Block] = ()) -> None:
        self.blocks = list(blocks)


def type_is_stated(value: Value) -> bool:
    return value.type_is_stated if isinstance(value, Argument) else value.op.types_are_stated


def best_type(value: Value) -> Type | None:
    """A value's type. Paddle does not print it for every definition, but it does for every use."""
    if not type_is_stated(value):
        for user in value.uses:
            for operand, stated in zip(user.operands, user.operand_types or (), strict=False):
                if operand is value and (value.type is None or compatible(stated, value.type)):
                    return stated
    return value.type
