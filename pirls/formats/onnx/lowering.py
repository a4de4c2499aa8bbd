"""Turns a program into a graph, op by op."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pirls.analysis.layers import layer_path
from pirls.analysis.sizes.algebra import Dim
from pirls.analysis.sizes.table import Sizes
from pirls.analysis.values import Values
from pirls.dialects.op_table import table_of
from pirls.formats.form import Form
from pirls.formats.onnx import ops
from pirls.formats.onnx.building import Builder
from pirls.formats.onnx.graph import Extent, Tensor
from pirls.formats.registry import Registry
from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Block, Operation, Value
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor
from pirls.weights.parameters import parameter_name, saved_parameters

# A vector's tensors are a list, and several results a tuple. Results that are left out have no users.
Lowered = Tensor | list[Tensor] | tuple[Tensor | list[Tensor] | None, ...] | None
lowers = Registry[Callable[["Lowering", Operation], Lowered]](ops)


@dataclass(eq=False)
class TensorList:
    """Paddle changes such a list in place, and ONNX makes a new sequence each time."""

    now: Tensor


class Lowering(Builder):
    def __init__(self, program: Program, opset: int) -> None:
        super().__init__(opset)
        self._values, self._table = Values(), table_of(program)
        self.named_sizes = Sizes(program, self._table)
        self.lists: dict[Value, TensorList] = {}
        self.ports: dict[Tensor, Value] = {}  # the graph's inputs and outputs
        self._tensors: dict[Value, list[Tensor]] = {}
        self.parameters: dict[str, Tensor] = {}
        for op in saved_parameters(program):
            name, weight = parameter_name(op), program.weights[op]
            self.parameters[name] = Tensor(
                self, dtype_of(op.results[0]), weight.type.dims, name, weight=weight
            )
        self.lower(program.block)

    def form(self, op: Operation) -> Form:
        return Form(op, self._values, self._table)

    def lower(self, block: Block) -> None:
        outer = self.layer
        for op in block.ops:
            self.layer = "/".join(layer_path(op))
            if len(op.results) == 1 and not op.regions and (known := self._known(op)):
                self.bind(op.results[0], known)
            elif op.name != "cf.yield":
                lower = lowers.get(op.name)
                assert lower, op.name
                found = lower(self, op)
                results = found if isinstance(found, tuple) else (found,)
                for value, each in zip(op.results, results, strict=False):
                    self.bind(value, each)
        self.layer = outer

    def _known(self, op: Operation) -> Tensor | None:
        """A result that the static dims settle."""
        [value] = op.results
        if not op.operands or op.name == "pd_op.fetch" or not isinstance(value.type, DenseTensor):
            return None
        dims = self.static_dims(value)
        numbers = [] if min(dims, default=1) == 0 else self.named_sizes.numbers_of(value)
        return None if numbers is None else self.constant(numbers, dtype_of(value), dims)

    def bind(self, value: Value, given: Tensor | list[Tensor] | None) -> None:
        if isinstance(given, Tensor) and not given.is_stored and isinstance(value.type, DenseTensor):
            given.dims = self.static_dims(value)
        if isinstance(given, list):
            for part, dims in zip(given, self.named_sizes.parts_of(value), strict=False):
                part.dims = part.dims if part.is_stored else _static(dims)
        if given is not None:
            self._tensors[value] = given if isinstance(given, list) else [given]

    def static_dims(self, value: Value) -> list[int]:
        dims = self.named_sizes.dims_of(value)
        return [-1] * len(dims_of(value)) if dims is None else _static(dims)

    def __getitem__(self, value: Value | None) -> Tensor:
        [tensor] = self.parts(value)
        return tensor

    def parts(self, value: Value | None) -> list[Tensor]:
        return self._tensors[value] if value else []

    def operands(self, op: Operation) -> list[Tensor]:
        """Those that are not left out."""
        return [tensor for value in op.operands for tensor in self.parts(value)]

    def scalar(self, value: Value | None, dtype: str) -> Tensor:
        return self.cast(self.reshape(self[value], []), dtype)

    def extents(self, value: Value | None) -> list[Extent]:
        """The elements of an operand that lists sizes, as a tensor or as a vector."""
        found: list[Extent] = []
        for part in self.parts(value):
            if part.numbers is not None:
                found += map(int, part.numbers)
            elif not part.dims or part.dims[0] == 1:
                found.append(self.cast(self.reshape(part, []), "int64"))
            else:
                whole = self.cast(part, "int64")
                found += (self.gather(whole, at) for at in range(part.dims[0]))
        return found

    def extent_list(self, value: Value | None) -> Tensor:
        """The same as one tensor."""
        match self.parts(value):
            case [Tensor(dims=[_]) as whole]:
                return self.cast(whole, "int64")
        return self.listed(self.extents(value))


def _static(dims: Sequence[Dim]) -> list[int]:
    return [dim if isinstance(dim, int) else -1 for dim in dims]
