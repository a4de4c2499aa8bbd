"""Adds nodes to a graph. It hides how opsets differ, and leaves no node for what is known beforehand."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from math import copysign, inf, isfinite, prod
from typing import Any

from pirls.formats.onnx.graph import DTYPES, Extent, Graph, Node, Operand, Tensor

END = 2**63 - 1  # of any axis
LARGEST_FLOAT = 3.4028234663852886e38
_LIMITS = {"float32": LARGEST_FLOAT * (1 + 2**-25), "float16": 65520.0}  # from which a number is infinite
_AXES_AS_INPUT = {"Squeeze": 13, "Unsqueeze": 13, "ReduceSum": 13}  # from this opset, and otherwise from 18


class Builder:
    def __init__(self, opset: int) -> None:
        self.opset = opset
        self.graph = Graph()  # where new nodes go
        self.layer = ""
        self.unsqueezed: dict[Tensor, tuple[Tensor, list[int]]] = {}  # from what, and at which axes
        self._constants: dict[object, Tensor] = {}
        self._measured: ChainMap[tuple[Tensor, int | None], Tensor] = ChainMap()

    def __call__(self, type: str, *inputs: Any, dtype: str = "", **attributes: Any) -> Tensor:
        """A number among the inputs gets the dtype of the first tensor, and a list is of sizes."""
        like = next((each.dtype for each in inputs if isinstance(each, Tensor)), "int64")
        return self.several(type, [dtype or like], *inputs, **attributes)[0]

    def several(self, type: str, dtypes: Sequence[str], *inputs: Any, **attributes: Any) -> list[Tensor]:
        like = next((each.dtype for each in inputs if isinstance(each, Tensor)), "int64")
        tensors = [None if each is None else self.tensor(each, like) for each in inputs]
        node = Node(type, tensors, [], attributes, self.layer)
        node.outputs = [Tensor(self, dtype, node=node) for dtype in dtypes]
        self.graph.nodes.append(node)
        return node.outputs

    @contextmanager
    def subgraph(self, *inputs: Tensor) -> Iterator[Graph]:
        """Its outputs become those of its own nodes, as ONNX demands."""
        outer, measured = self.graph, self._measured
        self.graph, self._measured = (graph := Graph([*inputs])), measured.new_child()
        yield graph
        own = {output for node in graph.nodes for output in node.outputs}
        for at, output in enumerate(graph.outputs):
            if output not in own or output in graph.outputs[:at]:
                graph.outputs[at] = self("Identity", output)
                graph.outputs[at].is_list = output.is_list
        self.graph, self._measured = outer, measured

    def tensor(self, given: Operand | Sequence[Extent], dtype: str = "int64") -> Tensor:
        if isinstance(given, Tensor):
            return given
        return self.listed(given) if isinstance(given, Sequence) else self.constant([given], dtype, ())

    def constant(self, numbers: Sequence[Any], dtype: str, dims: Sequence[int] | None = None) -> Tensor:
        held = tuple(_held(number, dtype) for number in numbers)
        shape = (len(held),) if dims is None else tuple(dims)
        key = (repr(held), dtype, shape)  # 0.0 equals -0.0
        return self._constants.setdefault(key, Tensor(self, dtype, shape, numbers=held))

    def listed(self, extents: Sequence[Extent]) -> Tensor:
        parts = []
        for is_computed, run in groupby(extents, lambda each: isinstance(each, Tensor)):
            group: list[Any] = [*run]
            parts += (
                [self.unsqueeze(each, 0) for each in group]
                if is_computed
                else [self.constant(group, "int64")]
            )
        return self.concat(parts, 0) if parts else self.constant([], "int64")

    def filled(self, number: Operand, dtype: str, shape: Tensor | Sequence[Extent]) -> Tensor:
        value = self.cast(self.tensor(number, dtype), dtype)
        if value.numbers:
            return self("ConstantOfShape", shape, dtype=dtype, value=self.constant(value.numbers, dtype))
        return self("Expand", value, shape)

    def cast(self, x: Tensor, dtype: str) -> Tensor:
        if x.dtype == dtype:
            return x
        if x.numbers is not None:
            return self.constant(x.numbers, dtype, x.dims)
        return self.shaped(self("Cast", x, dtype=dtype, to=DTYPES[dtype][0]), x.dims)

    def shaped(self, x: Tensor, dims: Sequence[Extent] | None) -> Tensor:
        """Notes the dims that it has."""
        x.dims = None if dims is None else [-1 if isinstance(dim, Tensor) else dim for dim in dims]
        return x

    def shape(self, x: Tensor) -> Tensor:
        if x.dims is not None and -1 not in x.dims:
            return self.listed(x.dims)
        if (x, None) not in self._measured:
            self._measured[x, None] = self("Shape", x, dtype="int64")
        return self._measured[x, None]

    def size(self, x: Tensor, axis: int) -> Extent:
        if x.dims is not None and x.dims[axis] >= 0:
            return x.dims[axis]
        if (x, axis) not in self._measured:
            self._measured[x, axis] = self.gather(self.shape(x), axis)
        return self._measured[x, axis]

    def sizes(self, x: Tensor) -> list[Extent]:
        assert x.dims is not None
        return [self.size(x, axis) for axis in range(len(x.dims))]

    def reshape(self, x: Tensor, shape: Sequence[Extent]) -> Tensor:
        """A 0 copies a dim."""
        dims = [dim for dim in shape if isinstance(dim, int)]
        if len(dims) < len(shape) or x.dims is None:
            return self("Reshape", x, shape)
        dims = [x.dims[axis] if dim == 0 and axis < len(x.dims) else dim for axis, dim in enumerate(dims)]
        if -1 in dims and min(x.dims, default=1) > 0:
            dims[dims.index(-1)] = prod(x.dims) // -prod(dims)
        if dims == [*x.dims] and (dims.count(-1) <= 1 or not any(shape)):
            return x
        if x.numbers is not None:
            return self.constant(x.numbers, x.dtype, dims)
        if x.weight:
            key = (x.weight, *dims)
            return self._constants.setdefault(key, Tensor(self, x.dtype, dims, x.name, weight=x.weight))
        return self.shaped(self("Reshape", x, shape), dims)

    def along(self, type: str, x: Tensor, axes: Sequence[int], **attributes: Any) -> Tensor:
        if self.opset >= _AXES_AS_INPUT.get(type, 18):
            return self(type, x, [*axes], **attributes)
        return self(type, x, axes=[*axes], **attributes)

    def unsqueeze(self, x: Tensor, *axes: int) -> Tensor:
        """The axes are those of the result."""
        if not axes or x.dims is None:
            return self.along("Unsqueeze", x, axes) if axes else x
        dims, rank = [*x.dims], len(x.dims) + len(axes)
        for axis in (ascending := sorted(axis % rank for axis in axes)):
            dims.insert(axis, 1)
        if x.is_stored and 0 not in dims:
            return self.reshape(x, dims)
        out = self.shaped(self.along("Unsqueeze", x, ascending), dims)
        self.unsqueezed[out] = x, ascending
        return out

    def concat(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        return parts[0] if len(parts) == 1 else self("Concat", *parts, axis=axis)

    def gather(self, x: Tensor, index: Extent | Sequence[int], axis: int = 0) -> Tensor:
        return self("Gather", x, self.tensor(index), axis=axis)

    def slice(self, x: Tensor, axis: int, start: Extent, end: Extent = END, step: Extent = 1) -> Tensor:
        return self("Slice", x, [start], [end], [axis], *[[step]] * (step != 1))

    def transpose(self, x: Tensor, *order: int) -> Tensor:
        if [*order] == sorted(order):
            return x
        return self.shaped(self("Transpose", x, perm=[*order]), x.dims and [x.dims[axis] for axis in order])

    def counted(self, end: Extent, dtype: str = "int64") -> Tensor:
        counted = self.shaped(self("Range", 0, end, 1), [end])
        return self.cast(counted, dtype)

    def where(self, condition: Tensor, x: Operand, y: Operand) -> Tensor:
        dtype = next(each.dtype for each in (x, y) if isinstance(each, Tensor))
        return self("Where", condition, self.tensor(x, dtype), self.tensor(y, dtype), dtype=dtype)

    def equal(self, x: Tensor, y: Operand) -> Tensor:
        return self("Equal", x, y, dtype="bool")

    def extreme(self, type: str, x: Tensor, y: Operand) -> Tensor:
        """`Max` or `Min`, which take integers from opset 12."""
        if self.opset >= 12 or "float" in x.dtype:
            return self(type, x, y)
        return self.where(x > y if type == "Max" else x < y, x, y)

    def least(self, one: Extent, other: Extent) -> Extent:
        if isinstance(one, int) and isinstance(other, int):
            return min(one, other)
        return self.extreme("Min", self.tensor(one), other)

    def top(self, x: Tensor, count: Extent, axis: int = -1, largest: bool = True) -> list[Tensor]:
        """The values and their indices. Of equal ones, the earlier comes first."""
        return self.several("TopK", [x.dtype, "int64"], x, [count], axis=axis, largest=largest)

    def places(self, mask: Tensor) -> Tensor:
        """Where a vector is true."""
        return self.gather(self("NonZero", mask, dtype="int64"), 0)


def _held(number: Any, dtype: str) -> Any:
    if dtype == "bool":
        return bool(number)
    if "float" in dtype:
        return copysign(inf, number) if abs(number) >= _LIMITS.get(dtype, inf) else float(number)
    bits = int(dtype.rpartition("t")[2])
    lowest = 0 if dtype == "uint8" else -(2 ** (bits - 1))
    clamped = max(lowest, min(number, lowest + 2**bits - 1))
    return int(clamped) if isfinite(clamped) else lowest
