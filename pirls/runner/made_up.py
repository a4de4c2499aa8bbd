"""Made-up numbers: the range that suits an input or a parameter, judged by its users, and weights in it."""

import struct
from collections.abc import Callable, Iterator
from math import floor, prod
from random import Random
from typing import NamedTuple

from pirls.analysis.values import Values
from pirls.base.findings import Error
from pirls.dialects.effects import RESHAPING_OPS, VECTOR_OPS
from pirls.dialects.op_table import OpTable
from pirls.dialects.registry import dtype_name
from pirls.graph.inlining import operand_ports, short_name
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor, Dims, Vector

Range = tuple[float, float]  # the upper end is left out
_MOVERS = (
    "assign cast concat expand flip slice split split_with_num stack strided_slice tile transpose unbind"
)
_MOVING_OPS = {*VECTOR_OPS, *RESHAPING_OPS, *(f"pd_op.{name}" for name in _MOVERS.split())}
_OF_POSITIVES = ("log", "log2", "log10", "log1p", "sqrt", "rsqrt", "reciprocal")
_NEAR_ONE: Range = (0.9, 1.1)
_GAIN = 1.3  # for the weights that `preparing.py` cannot measure, such as those of a loop
# So many numbers repeat, since Python would take a minute to draw a large model's. It is a prime.
_PERIOD = 4099
_CODES = {"float16": "e", "float32": "f", "float64": "d", "bfloat16": "f", "bool": "?"}
_CODES |= {"int8": "b", "uint8": "B", "int16": "h", "int32": "i", "int64": "q"}


def plain_range(type: DenseTensor, *, is_parameter: bool) -> Range:
    """The range of a tensor whose use is unknown. A vector may be a variance, and an integer an index."""
    if not _is_float(type):
        return (0, 2) if type.dtype.kind == "bool" else (0, 1)
    if not is_parameter:
        return -1, 1
    return _NEAR_ONE if len(type.dims) < 2 else _summed_over(prod(type.dims[1:]))


def range_of(value: Value, values: Values, table: OpTable, *, is_parameter: bool) -> Range:
    type = values.type_of(value)
    assert isinstance(type, DenseTensor)
    uses = [*_uses(value, table, lambda op, _: op.name in _MOVING_OPS)]
    if type.dtype.kind != "bool" and (
        limits := [_limit(op, values) for op, port in uses if _is_index(op, port)]
    ):
        return 0, min(*limits, 128 if type.dtype.kind.endswith("i8") else 1 << 31)
    if type.dtype.kind == "bool":
        return 0, 2
    if not _is_float(type):
        computed = _uses(value, table, lambda _, result: not _is_float(values.type_of(result)))
        if any(_is_index(op, port) for op, port in computed):
            return 0, 1
        return (1, 256) if dtype_name(type.dtype) == "uint8" else (1, 3)  # bytes are an image's
    ports = {(short_name(op), port) for op, port in uses}
    if is_parameter and any(port == "zero_point" for _, port in ports):
        return 0, 0
    if (
        any(port in ("variance", "scale") or name in _OF_POSITIVES for name, port in ports)
        or ("divide", "y") in ports
        or any(_is_root(op, values) for op, _ in uses)
    ):
        return _NEAR_ONE if is_parameter else (0.5, 1.5)
    if is_parameter and any(_scales_distances(op, values) for op, _ in uses):
        return 0.5, 1.5
    if is_parameter and ("matmul", "y") in ports and type.dims:
        return _summed_over(type.dims[-2:][0])
    if is_parameter and len(type.dims) < 2 and not any(name == "multiply" for name, _ in ports):
        return -0.2, 0.2
    return plain_range(type, is_parameter=is_parameter)


def _scales_distances(op: Operation, values: Values) -> bool:
    """A detector's bins and strides are positive. Runtimes disagree on boxes that are inside out."""
    types = [values.type_of(result) for result in op.results]
    if short_name(op) == "multiply":
        return any(isinstance(type, DenseTensor) and type.dims[2:] in ((2,), (4,)) for type in types)
    source = op.operands[0] if short_name(op) in ("conv2d", "matmul") else None
    return bool(source and short_name(source.op) == "softmax")


def _is_root(op: Operation, values: Values) -> bool:
    """Whether the op is a power that may have no value for a negative number."""
    if short_name(op) not in ("pow", "elementwise_pow"):
        return False
    exponents = values.contents_of(op.operands[1]) if op.operands[1:] else (op.plain("y"),)
    return not exponents or any(each is None or each % 1 or each < 0 for each in exponents)


def _summed_over(count: int) -> Range:
    bound = _GAIN * (3 / max(count, 1)) ** 0.5
    return -bound, bound


def _is_float(type: object) -> bool:
    if isinstance(type, Vector):
        return any(map(_is_float, type.elements))
    return isinstance(type, DenseTensor) and any(
        word in dtype_name(type.dtype) for word in ("float", "complex")
    )


def _uses(
    value: Value, table: OpTable, passes: Callable[[Operation, Value], bool]
) -> Iterator[tuple[Operation, str]]:
    """Each op that the numbers reach, and the name of that operand."""
    reached, seen = [value], {value}
    for each in reached:
        for op in dict.fromkeys(each.uses):
            for index, port in enumerate(operand_ports(op, table)):
                if op.operands[index] is not each:
                    continue
                yield op, port.name if port else ""
                if op.name == "pd_op.while":
                    onward = [
                        *op.regions[0].blocks[0].arguments[index - 1 : index],
                        *op.results[index - 1 : index],
                    ]
                else:
                    onward = [
                        result for result in op.results if not (port and port.constant) and passes(op, result)
                    ]
                reached += (result for result in onward if result not in seen)
                seen.update(onward)


def _is_index(op: Operation, port: str) -> bool:
    return port in ("index", "indices", "label", "ids") or (
        port == "x" and short_name(op) in ("embedding", "one_hot")
    )


def _limit(op: Operation, values: Values) -> int:
    """The size of what an op indexes, or of the smallest dim that it may."""
    name = short_name(op)
    axis = op.plain("axis")
    if name in ("one_hot", "gather"):
        (axis,) = values.contents_of(op.operands[-1]) or (None,)
    if name == "one_hot":
        return axis if isinstance(axis, int) else 1
    indexed = values.type_of(op.operands[name == "embedding"])
    dims: Dims = indexed.dims if isinstance(indexed, DenseTensor) else ()
    axis = 0 if name in ("embedding", "scatter") else axis
    return max(
        1, dims[axis] if isinstance(axis, int) and -len(dims) <= axis < len(dims) else min(dims, default=1)
    )


class SeededWeight(NamedTuple):
    """Weights that are made up, the same for one name and seed."""

    name: str
    type: DenseTensor
    range: Range
    seed: int

    def scaled(self, gain: float) -> "SeededWeight":
        return self._replace(range=(self.range[0] * gain, self.range[1] * gain))

    def chunks(self) -> Iterator[bytes]:
        dtype, count = dtype_name(self.type.dtype), prod(self.type.dims)
        if dtype not in _CODES or min(self.type.dims, default=0) < 0:
            raise Error(f"cannot make up weights for `{self.name}`, which is {self.type}")
        draw, code = Random(f"{self.seed} {self.name}").uniform, _CODES[dtype]
        numbers = (draw(*self.range) for _ in range(min(count, _PERIOD)))
        elements = [struct.pack(f"<{code}", each if "float" in dtype else floor(each)) for each in numbers]
        if dtype == "bfloat16":
            elements = [element[2:] for element in elements]
        period = b"".join(elements)
        yield from (period for _ in range(count // _PERIOD))
        yield b"".join(elements[: count % _PERIOD])
