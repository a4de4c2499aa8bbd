"""Copies a program. Types, attributes and weights cannot change, so the copy shares them."""

from collections.abc import Sequence
from typing import NamedTuple

from pirls.ir.operations import Argument, Attributes, Block, Operation, Region, Unresolved, Value, best_type
from pirls.ir.program import Program
from pirls.ir.types import NULL_TYPE


class Blueprint(NamedTuple):
    """An op to be made, in terms of the original's values. A result of None is new, and has the null type."""

    name: str
    attributes: Attributes
    operands: Sequence[Value | None]
    results: Sequence[Value | None]


class Clone:
    """A copy of a program, with the maps between it and the original."""

    def __init__(self, original: Program) -> None:
        self.program = Program(original.version, original.trainable)
        self.program.declarations = original.declarations
        self.values: dict[Value, Value] = {}  # each original's copy
        self.origins: dict[object, Operation | Argument] = {self.program.module: original.module}
        self._weights = original.weights
        self._fill(self.program.block, original.block)

    def blueprint(self, original: Operation) -> Blueprint:
        """What to make in place of an op. A subclass overrides this to change ops as they are copied."""
        return Blueprint(original.name, original.attributes, original.operands, original.results)

    def _fill(self, block: Block, original: Block) -> None:
        for argument in original.arguments:
            copy = self.values[argument] = Argument(
                argument.name, best_type(argument), block, argument.keyword
            )
            copy.attributes = argument.attributes
            block.arguments.append(copy)
            self.origins[copy] = argument
        for op in original.ops:
            block.append(self._op(op))

    def _op(self, original: Operation) -> Operation:
        name, attributes, operands, results = self.blueprint(original)
        op = Operation(name, attributes)
        self.origins[op] = original
        if original in self._weights:
            self.program.weights[op] = self._weights[original]
        op.operands = tuple(self._use(value, op) if value else None for value in operands)
        op.results = tuple(self._define(value, op) for value in results)
        op.regions = tuple(Region([Block(op) for _ in region.blocks]) for region in original.regions)
        for region, before in zip(op.regions, original.regions, strict=True):
            for block, filled in zip(region.blocks, before.blocks, strict=True):
                self._fill(block, filled)
        return op

    def _use(self, value: Value, op: Operation) -> Value:
        copy = self.values.get(value) or Unresolved(value.name, best_type(value), op)
        copy.uses.append(op)
        return copy

    def _define(self, value: Value | None, op: Operation) -> Value:
        if value is None:
            return Value("", NULL_TYPE, op)
        copy = self.values[value] = Value(value.name, best_type(value), op)
        return copy
