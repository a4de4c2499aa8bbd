"""Turns a program into legacy ops, and collects the few that the format turns out not to hold."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from pirls.analysis.constants import Constant
from pirls.analysis.values import Values
from pirls.dialects.op_table import table_of
from pirls.dialects.registry import dtype_name
from pirls.dialects.roles import given_name, role_of
from pirls.formats.form import Form
from pirls.formats.pdmodel import ops
from pirls.formats.pdmodel.model import (
    DTYPE_NUMBERS,
    LegacyBlock,
    LegacyOp,
    Variable,
    VariableKind,
    legacy_signature,
)
from pirls.formats.registry import Registry
from pirls.formats.written import Unfaithful, unstored_parameters
from pirls.ir.attributes import fits, to_f32
from pirls.ir.operations import Block, Operation, Value
from pirls.ir.program import Program
from pirls.ir.types import NULL_TYPE, DenseTensor, TensorArray, Type, Vector

Slot = Variable | Value | None | Sequence[Variable | Value]
lowers = Registry[Callable[["Lowering", Operation], None]](ops)


class Conventions(NamedTuple):
    """Where runtimes want the same program written differently. The defaults are as Paddle 2 exports."""

    has_scalars: bool = True  # or else a tensor without dims gets the shape [1]
    fills_exactly: bool = True  # or else `fill_constant` goes through float32
    resizes_placeholders: bool = True  # or else what a region sets must start with its final rank
    divides_down: bool = False  # `elementwise_div` floors integers, in float32, and stands for `floor_divide`
    finds_parameters_in_branches: bool = True  # or else a branch reads only the results of ops
    sets_loop_variables_at_once: bool = True  # or else one by one, so that none may share another's memory
    keeps_bounds_apart: bool = True  # or else those of `set_value` share memory, unless a `cast` gives them
    empties_arrays: bool = True  # before each run, or else an empty one is assigned to them
    has_rnn: Callable[[Operation], bool] = lambda op: True  # or else the layer becomes a loop over its steps


class Lowering:
    def __init__(self, program: Program, conventions: Conventions) -> None:
        self.program = program
        self.table = table_of(program)
        self.conventions = conventions
        self.blocks = [LegacyBlock(0)]
        self.block = self.blocks[0]  # where new ops and variables go
        self.refused = dict(unstored_parameters(program))
        self.named: dict[str, Variable] = {}  # inputs, outputs and parameters
        self.values = Values()
        self._variables: dict[Value, list[Variable]] = {}
        taken = {given_name(op) for op in program.walk() if role_of(op)}
        self._names: Iterator[str] = (name for n in count() if (name := f"tmp_{n}") not in taken)
        self.lower_ops(program.block)

    def lower_ops(self, block: Block) -> None:
        for op in block.ops:
            try:
                if not (lower := lowers.get(op.name)):
                    raise Unfaithful("has, in this form, no legacy op that pirls can write")
                lower(self, op)
            except Unfaithful as refusal:
                self.refused[op] = refusal
                for value in op.results:  # so that its users are judged by themselves
                    size = len(value.type.elements) if isinstance(value.type, Vector) else 1
                    self._variables.setdefault(value, [Variable("")] * size)

    def form(self, op: Operation) -> Form:
        return Form(op, self.values, self.table)

    def constant(self, value: Value | None) -> Constant | None:
        """The whole contents of a small tensor, if they are known."""
        found = self.values.constant_of(value)
        return None if isinstance(found, tuple) and None in found else found

    def new(self, dtype: str, dims: Sequence[int], name: str = "", kind: VariableKind = "tensor") -> Variable:
        if dtype not in DTYPE_NUMBERS:
            raise Unfaithful(f"works on {dtype}, which the legacy format lacks")
        if not self.conventions.has_scalars and kind == "tensor":
            dims = dims or (1,)
        variable = Variable(name or next(self._names), dtype, tuple(max(dim, -1) for dim in dims), kind)
        self.block.variables.append(variable)
        return variable

    def new_like(self, type: Type | None, name: str = "") -> Variable:
        if not isinstance(type, DenseTensor | TensorArray):
            raise Unfaithful(f"works on {type}, which the legacy format lacks")
        kind: VariableKind = "array" if isinstance(type, TensorArray) else "tensor"
        return self.new(dtype_name(type.dtype), type.dims, name, kind)

    def bind(self, value: Value, variables: Sequence[Variable]) -> None:
        self._variables[value] = [*variables]

    def variables(self, slot: Slot) -> list[Variable]:
        """A result gets its variables when they are first asked for. A vector has one for each element."""
        if isinstance(slot, Variable):
            return [slot]
        if not isinstance(slot, Value):
            return [variable for each in slot or () for variable in self.variables(each)]
        if slot not in self._variables:
            types = slot.type.elements if isinstance(slot.type, Vector) else [slot.type]
            self.bind(slot, [self.new_like(type) for type in types if type is not NULL_TYPE])
        return self._variables[slot]

    def variable(self, value: Value | None) -> Variable:
        [variable] = self.variables(value)
        return variable

    def cast(self, x: Variable, dtype: str) -> Variable:
        if x.dtype == dtype:
            return x
        return self.apply("cast", dtype, x.dims, X=x, in_dtype=x.dtype, out_dtype=dtype)

    def apply(self, type: str, dtype: str, dims: Sequence[int], /, **parts: Any) -> Variable:
        """Emits an op whose `Out` is a new variable, and gives that."""
        out = self.new(dtype, dims)
        self.emit(type, Out=out, **parts)
        return out

    def emit(self, type: str, /, **parts: Any) -> LegacyOp:
        """Fills in defaults, since not every runtime has them, and makes up the outputs that must be there.

        The parts are inputs and outputs, each a `Slot`, and attributes. A dtype may be given by its name.
        An attribute that Paddle 2 does not describe is a (kind, value).
        """
        signature = legacy_signature(type)
        inputs, outputs = self._slots(parts, signature.inputs), self._slots(parts, signature.outputs)
        described = {*signature.inputs, *signature.outputs, *signature.attributes}
        attributes = {name: value for name, value in parts.items() if name not in described}
        for name, (kind, default) in signature.attributes.items():
            if (value := parts.get(name, default)) is not None:
                attributes[name] = kind, _converted(name, value, kind)
        op = LegacyOp(type, inputs, outputs, attributes)
        like = next(iter(op.writes()), Variable(""))
        for slot, flags in signature.outputs.items():
            if slot not in outputs and not flags:
                outputs[slot] = [self.new(like.dtype, [-1])]
        self.block.ops.append(op)
        return op

    def _slots(self, parts: Mapping[str, Slot], names: Mapping[str, str]) -> dict[str, list[Variable]]:
        slots = ((name, self.variables(slot)) for name, slot in parts.items() if name in names)
        return {name: variables for name, variables in slots if variables}


def _converted(name: str, value: Any, kind: str) -> Any:
    if kind.endswith("s"):
        elements = value if isinstance(value, list | tuple) else [value]
        return [_converted(name, element, kind[:-1]) for element in elements]
    if kind in ("int", "long"):
        number = DTYPE_NUMBERS.get(value, -1) if isinstance(value, str) else value
        if number != int(number) or not fits("i32" if kind == "int" else "i64", int(number)):
            raise Unfaithful(f"has the `{name}` {value}, which the legacy op cannot hold", name)
        return int(number)
    return to_f32(value) if kind == "float" else value
