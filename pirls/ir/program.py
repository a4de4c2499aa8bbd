"""A whole program, and the numbers that its parameters hold."""

from collections.abc import Iterator
from typing import Any, Literal, Protocol

from pirls.ir.operations import Block, Operation, Region
from pirls.ir.scope import Scope
from pirls.ir.types import DenseTensor


class Program:
    """The ops of one model or dump, and what its file says about them all."""

    def __init__(self, version: int, trainable: bool = True) -> None:
        self.version = version  # of the JSON format, which tells the Paddle release
        self.is_unversioned = False  # its JSON states version 0, so `version` is the one that fits
        self.trainable = trainable
        self.fragment = False  # a part of a program, or one from before Paddle 3.0
        self.origin: Literal["exact", "print", "json"] = "exact"  # the last two each leave some things out
        self.declarations: tuple[Any, ...] = ()  # the signatures of its project's own ops; see `table_of`
        self.weights: dict[Operation, Weight] = {}  # by parameter, so that they follow a rename
        self.module = Operation("builtin.module")
        self.block = Block(self.module)
        self.scope = Scope()
        self.module.regions = (Region([self.block]),)

    def walk(self) -> Iterator[Operation]:
        """Every op in order, each before the ops in its regions."""
        return self.module.walk()


class Weight(Protocol):
    """The numbers of one parameter, wherever they are kept."""

    @property
    def type(self) -> DenseTensor: ...

    def chunks(self) -> Iterator[bytes]:
        """The elements in row-major order, little-endian, a few megabytes at a time."""
