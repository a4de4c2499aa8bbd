"""The small face of the model that the API shows, so that the model itself is free to change."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

from pirls.api.mappings import Names, WeightsByName, weight_of
from pirls.base.findings import Error
from pirls.base.wording import shortened
from pirls.dialects.plain_values import is_list, plain_value
from pirls.dialects.registry import dtype_name
from pirls.dialects.roles import Role, given_name, named_value, role_of
from pirls.documents.shapes import plain_sizes
from pirls.ir import operations
from pirls.ir.editing import position_of
from pirls.ir.types import ShapedType, tensor_of
from pirls.models.model import Model


class Program:
    """A program, as `load` and `loads` return it."""

    __slots__ = ("_model",)

    def __init__(self, model: Model) -> None:
        self._model = model

    def walk(self) -> Iterator[Operation]:
        """Every op in order, each before the ops in its regions. Ops inserted meanwhile are left out."""
        ops = [*self._model.program.walk()]
        return (Operation(op, self._model) for op in ops if self._model.holds(op))

    @property
    def inputs(self) -> Mapping[str, Value]:
        return self._named("input")

    @property
    def outputs(self) -> Mapping[str, Value]:
        """What each `fetch` reads."""
        return self._named("output")

    @property
    def parameters(self) -> Mapping[str, Value]:
        return self._named("parameter")

    @property
    def weights(self) -> WeightsByName:
        """Each parameter's numbers, to get or set."""
        return WeightsByName(self._model)

    def add_parameter(self, name: str, array: Any) -> Value:
        """Add a parameter. `array` is a NumPy array, or another parameter's weights."""
        _require(isinstance(name, str), "a parameter's name", name)
        return Value(self._model.editor.add_parameter(name, weight_of(array)), self._model)

    def insert(
        self,
        name: str,
        operands: Iterable[Any],
        attributes: Mapping[str, Any] | None = None,
        *,
        before: Operation | None = None,
        after: Operation | None = None,
        types: Iterable[tuple[str, Sequence[int]]] | None = None,
    ) -> Operation:
        """Add an op, by default before the outputs. Numbers and lists among the operands become ops too."""
        from pirls.transform.building import tensor_type

        _require(isinstance(name, str), "an op's name", name)
        _require(is_list(operands), "a list of operands", operands)
        _require(attributes is None or isinstance(attributes, Mapping), "a mapping of attributes", attributes)
        pairs = [*types] if types is not None and is_list(types) else []
        is_paired = all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs)
        _require(types is None or (is_list(types) and is_paired), "a list of (dtype, shape)", types)
        op = self._model.editor.insert(
            name,
            _unwrapped(operands),
            attributes,
            before=None if before is None else _op_of(before),
            after=None if after is None else _op_of(after),
            types=None if types is None else [tensor_type(*pair) for pair in pairs],
        )
        return Operation(op, self._model)

    def find(self, pattern: str) -> list[Match]:
        """The ops at which a pattern of `pirls find` matches, in order."""
        from pirls.query.matching import Search, require_known_ops
        from pirls.query.patterns import parse

        _require(isinstance(pattern, str), "a pattern", pattern)
        model, parsed = self._model, parse(pattern)
        if model.is_edited:
            model.editor.carry_types()
        require_known_ops(parsed, [model.program])
        return [
            Match(Operation(op, model), {name: Value(value, model) for name, value in captures.items()})
            for op, captures in Search(parsed, model.program).matches
        ]

    def _named(self, role: Role) -> Mapping[str, Value]:
        values = {name: named_value(op) for name, op in self._model.editor.named(role).items()}
        return Names(role, {name: Value(value, self._model) for name, value in values.items() if value})

    def __repr__(self) -> str:
        return f"<Program from {self._model.path}>"


@dataclass(frozen=True, repr=False)
class Value:
    """The result of an op or an argument of a block. An operand equals the value that it names."""

    _value: operations.Value
    _model: Model = field(compare=False)

    @property
    def type(self) -> str | None:
        """The type as Paddle prints it, or None if the value is not defined."""
        found = self._model.type_of(self._value)
        return None if found is None else str(found)

    @property
    def shape(self) -> tuple[int, ...] | None:
        """The dims, with -1 for an unknown one. None for what is no tensor."""
        tensor = self._tensor()
        return tuple(max(dim, -1) for dim in tensor.dims) if tensor else None

    @property
    def sizes(self) -> list[int | str | None] | None:
        """Each dim is a number, a Python expression in the names of the inputs' dims, or None."""
        return None if (shape := self.shape) is None else plain_sizes(self._model.sizes(), self._value, shape)

    @property
    def dtype(self) -> str | None:
        tensor = self._tensor()
        return dtype_name(tensor.dtype) if tensor else None

    @property
    def op(self) -> Operation | None:
        """The op that gives it. None for an argument of a block, and for an undefined value."""
        return Operation(self._value.op, self._model) if type(self._value) is operations.Value else None

    @property
    def users(self) -> tuple[Operation, ...]:
        """The ops that use it, in order and each once."""
        return tuple(Operation(op, self._model) for op in sorted(set(self._value.uses), key=position_of))

    @property
    def name(self) -> str | None:
        """The name of an input, an output or a parameter."""
        if self.op and role_of(self._value.op):
            return given_name(self._value.op)
        outputs = [op for op in self._value.uses if role_of(op) == "output"]
        return given_name(min(outputs, key=position_of)) if outputs else None

    def replace_all_uses(self, new: Value, *, keep: Iterable[Operation] = ()) -> None:
        """Make every op use `new` instead, but those of `keep`."""
        _require(isinstance(_unwrapped(new), operations.Value), "a value", new)
        kept = {*map(_op_of, keep if is_list(keep) else [keep])}
        self._model.editor.replace_all_uses(self._value, new._value, kept)

    def _tensor(self) -> ShapedType | None:
        return tensor_of(self._model.type_of(self._value))

    def __repr__(self) -> str:
        return f"<Value {self._value.name}: {self.type}>"


@dataclass(frozen=True, repr=False)
class Operation:
    _op: operations.Operation
    _model: Model = field(compare=False)

    @property
    def name(self) -> str:
        return self._op.name

    @property
    def line(self) -> int | None:
        """Its line in the source, from 1. None for an op that was inserted or erased."""
        return self._model.line_of(self._op)

    @property
    def operands(self) -> tuple[Value | None, ...]:
        """None is an optional operand that was left out."""
        return tuple(None if value is None else Value(value, self._model) for value in self._op.operands)

    @property
    def results(self) -> tuple[Value, ...]:
        return tuple(Value(value, self._model) for value in self._op.results)

    @property
    def attributes(self) -> Mapping[str, Any]:
        """Python's own values, with tuples for arrays. A kind that Python lacks is a string."""
        return MappingProxyType({name: plain_value(value) for name, value in self._op.attributes.items()})

    @property
    def regions(self) -> tuple[tuple[Operation, ...], ...]:
        """The ops directly in each region."""
        return tuple(
            tuple(Operation(op, self._model) for block in region.blocks for op in block.ops)
            for region in self._op.regions
        )

    def erase(self) -> None:
        """Remove the op, whose results nothing may use. A parameter takes its weights with it."""
        self._model.editor.erase(self._op)

    def set_operand(self, index: int, value: Any) -> None:
        """Replace an operand by whatever an operand of `insert` may be."""
        _require(hasattr(index, "__index__"), "an operand's index", index)
        self._model.editor.set_operand(self._op, operator.index(index), _unwrapped(value))

    def set_attribute(self, name: str, value: Any) -> None:
        _require(isinstance(name, str), "an attribute's name", name)
        self._model.editor.set_attribute(self._op, name, value)

    def __repr__(self) -> str:
        return f"<Operation {self.name}>"


@dataclass(frozen=True, eq=False)
class Match:
    op: Operation
    _captures: Mapping[str, Value] = field(repr=False)

    def __getitem__(self, name: str) -> Value:
        """What `$name` captured."""
        return Names("captured value", self._captures)[name]

    def __contains__(self, name: str) -> bool:
        return name in self._captures


def _require(holds: bool, expected: str, given: object) -> None:
    if not holds:
        raise Error(f"expected {expected}, but got {shortened(repr(given))}")


def _op_of(op: object) -> operations.Operation:
    if not isinstance(op, Operation):
        advice = "; use its `.op`" if isinstance(op, Value) else ""
        raise Error(f"expected an op, but got {shortened(repr(op))}{advice}")
    return op._op


def _unwrapped(operand: Any) -> Any:
    if isinstance(operand, Operation):
        raise Error(f"expected a value, but got {operand!r}; use one of its `.results`")
    if isinstance(operand, Value):
        return operand._value
    return [*map(_unwrapped, operand)] if is_list(operand) and not hasattr(operand, "tolist") else operand
