"""Turns a program into a graph, op by op."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pirls.analysis.layers import layer_path
from pirls.analysis.sizes.algebra import Dim
from pirls.analysis.sizes.table import Sizes
from pirls.dialects.op_table import table_of
from pirls.formats.onnx import ops
from pirls.formats.onnx.building import Builder
from pirls.formats.onnx.graph import Extent, Tensor
from pirls.formats.registry import Registry
from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Block, Operation, Value
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor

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
        self.program, self.named_sizes = program, Sizes(program, table_of(program))
        self.lists: dict[Value, TensorList] = {}
        self.parameters: dict[str, Tensor] = {}
        self.ports: dict[Tensor, Value] = {}  # the graph's inputs and outputs
        self._tensors: dict[Value, list[Tensor]] = {}
        self.lower(program.block)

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
                for value, each in zip(
                    op.results, found if isinstance(found, tuple) else [found], strict=False
                ):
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

    def integers(self, op: Operation, name: str, operand: int = 1) -> list[int]:
        """Those of an attribute, or of the constant operand that stands for it."""
        if name not in op.attributes:
            return [int(number) for part in self.parts(op.operands[operand]) for number in part.numbers or ()]
        return [*given] if isinstance(given := op.plain(name), tuple) else [given]

    def axis(self, op: Operation, operand: int = 1) -> int:
        """Counted from the front of the first operand."""
        [axis] = self.integers(op, "axis", operand)
        return axis % max(len(self.parts(op.operands[0])[0].dims or ()), 1)


def _static(dims: Sequence[Dim]) -> list[int]:
    return [dim if isinstance(dim, int) else -1 for dim in dims]
