"""The small, read-only face of the model that the API shows, so that the model itself is free to change."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from pirls.dialects.releases import Release
from pirls.dialects.spelling import spell_attribute
from pirls.ir import operations
from pirls.ir.attributes import Attribute
from pirls.project.conversion import sole_program
from pirls.project.document import Document, Options

_PLAIN_KINDS = frozenset(
    {"bool", "i32", "i64", "index", "f32", "f64", "c64", "c128", "str", "tensorname", "intarray", "null"}
)


class Program:
    """A program, as `load` and `loads` return it."""

    __slots__ = ("_document", "_model", "_path", "_text")

    def __init__(self, text: str, path: str, options: Options) -> None:
        self._text = text
        self._path = path
        self._document = Document(text, options)
        self._model = sole_program(self._document, path)

    def walk(self) -> Iterator[Operation]:
        """Every op in order, each before the ops in its regions."""
        return map(Operation, self._model.walk())

    def _document_for(self, targets: Sequence[Release]) -> Document:
        """Text that fits several releases counts as the target's, which `load` could not know."""
        if not targets:
            return self._document
        return Document(self._text, self._document.options.targeting(targets))

    def __repr__(self) -> str:
        return f"<Program from {self._path}>"


@dataclass(frozen=True, repr=False)
class Value:
    """The result of an op or an argument of a block. An operand equals the value that it names."""

    _value: operations.Value

    @property
    def type(self) -> str | None:
        """The type as Paddle prints it, or None if the value is not defined."""
        found = operations.best_type(self._value)
        return None if found is None else str(found)

    def __repr__(self) -> str:
        return f"<Value {self._value.name}: {self.type}>"


@dataclass(frozen=True, repr=False)
class Operation:
    _op: operations.Operation

    @property
    def name(self) -> str:
        return self._op.name

    @property
    def operands(self) -> tuple[Value | None, ...]:
        """None is an optional operand that was left out."""
        return tuple(None if value is None else Value(value) for value in self._op.operands)

    @property
    def results(self) -> tuple[Value, ...]:
        return tuple(map(Value, self._op.results))

    @property
    def attributes(self) -> Mapping[str, Any]:
        """Python's own values, with tuples for arrays. A kind that Python lacks is a string."""
        return MappingProxyType({name: _plain(value) for name, value in self._op.attributes.items()})

    @property
    def regions(self) -> tuple[tuple[Operation, ...], ...]:
        """The ops directly in each region."""
        return tuple(
            tuple(Operation(op) for block in region.blocks for op in block.ops) for region in self._op.regions
        )

    def __repr__(self) -> str:
        return f"<Operation {self.name}>"


def _plain(attribute: Attribute) -> Any:
    if attribute.kind == "array":
        return tuple(map(_plain, attribute.value))
    if attribute.kind == "scalar":
        return attribute.value[1]
    return attribute.value if attribute.kind in _PLAIN_KINDS else spell_attribute(attribute)
