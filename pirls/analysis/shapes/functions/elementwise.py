"""Ops that work on each element, or on each pair of elements after broadcasting."""

from functools import reduce

from pirls.analysis.constants import Number
from pirls.analysis.shapes.operands import require_dtype
from pirls.analysis.shapes.tensors import (
    COMPLEX_OF,
    REAL_OF,
    UNKNOWN,
    Conflict,
    One,
    Output,
    Result,
    Tensor,
    axis_in,
    broadcast,
    infers,
    product,
    takes_all,
)


def _broadcast(*tensors: Tensor) -> list[int]:
    """Releases disagree on what an empty dim gives, unless every operand has it."""
    dims = reduce(broadcast, (tensor.dims for tensor in tensors), list[int]())
    alike = all(tensor.dims == tensors[0].dims for tensor in tensors)
    return dims if alike else [_unless_empty(dims, back, tensors) for back in range(-len(dims), 0)]


def _unless_empty(dims: list[int], back: int, tensors: tuple[Tensor, ...]) -> int:
    return UNKNOWN if any(each.rank >= -back and each.dims[back] == 0 for each in tensors) else dims[back]


def _shared_dtype(*tensors: Tensor) -> str | None:
    """Paddle's rules for promoting mixed dtypes differ by op and by release."""
    return tensors[0].dtype if len({tensor.dtype for tensor in tensors}) == 1 else None


@infers(
    "UnchangedInferMeta",
    "UnchangedExceptLayoutInferMeta",
    "UnchangedMultiInferMeta",
    "UnchangedVectorInferMeta",
    "IncrementInferMeta",
    "ShareDataInferMeta",
)
def unchanged(x: Output, *_: object) -> Output:
    return x


@infers("pd_op.clip", "pd_op.clip_")
@takes_all
def clip(x: Tensor, least: Number | None, most: Number | None) -> One:
    # The bounds are cast to the dtype of `x`, which may make them equal or overflow.
    if least is not None and most is not None and least > most and "float" in x.dtype:
        raise Conflict(f"min, {least:g}, is above max, {most:g}")
    return x


@infers("pd_op.renorm", "pd_op.renorm_")
@takes_all
def renorm(x: Tensor, p: float, axis: int, max_norm: float) -> One:
    return along_axis(x, axis)


@infers("UnchangedInferMetaCheckAxis", "SoftmaxInferMeta")
def along_axis(x: Tensor, axis: int) -> One:
    axis_in(axis, x.rank)
    return x


@infers("ElementwiseInferMeta", "BitwiseShiftInferMeta")
def elementwise(x: Tensor, y: Tensor, *_: object) -> One:
    return Result(_shared_dtype(x, y), _broadcast(x, y))


@infers("Atan2InferMeta")
def atan2(x: Tensor, y: Tensor) -> One:
    return Result("float64" if "int" in x.dtype else x.dtype, x.dims if x.dims == y.dims else None)


@infers("CompareInferMeta", "LogicalBinaryInferMeta")
def compare(x: Tensor, y: Tensor) -> One:
    return Result("bool", _broadcast(x, y))


@infers("IsfiniteInferMeta", "LogicalNotInferMeta")
def predicate(x: Tensor) -> One:
    return x.typed("bool")


@infers("CompareAllInferMeta")
def equal_all(x: Tensor, y: Tensor) -> One:
    return Result(None, ())  # Paddle declares the dtype of `x`, and computes a bool


@infers("AllValueCompareInferMeta")
def allclose(x: Tensor, y: Tensor) -> One:
    return Result("bool", ())


@infers("ValueCompareInferMeta")
def compare_values(x: Tensor, y: Tensor) -> One:
    _require_one_rank(x, y)
    return Result("bool", x.dims if x.dims == y.dims else None)


@infers("RealAndImagInferMeta")
def real_part(x: Tensor) -> One:
    return x.typed(REAL_OF.get(x.dtype, x.dtype))


@infers("RealAndImagGradInferMeta")
def complex_of_real(x: Tensor) -> One:
    return x.typed(COMPLEX_OF.get(x.dtype))


@infers("ComplexInferMeta")
def complex_of_parts(real: Tensor, imag: Tensor) -> One:
    return Result(COMPLEX_OF.get(real.dtype), _broadcast(real, imag))


@infers("CastInferMeta")
def cast(x: Tensor, dtype: str) -> One:
    return x.typed(dtype)


@infers("WhereInferMeta")
def where(condition: Tensor, x: Tensor, y: Tensor) -> One:
    require_dtype("bool", condition=condition)
    _broadcast(condition, x, y)
    _require_one_rank(condition, x, y)
    return Result(_shared_dtype(x, y), _agreed(condition, x, y))


@infers("LerpInferMeta")
def lerp(x: Tensor, y: Tensor, weight: Tensor) -> One:
    return x.shaped(_broadcast(x, y, weight))


@infers("DropoutInferMeta")
def dropout(x: Tensor, *_: object) -> tuple[One, One]:
    return x, x.typed("uint8")


@infers("AddNInferMeta")
def add_n(inputs: list[Tensor]) -> One:
    # Paddle passes over empty inputs, and those whose size it does not know.
    if len({each.dims for each in inputs if each.rank and product(each.dims) > 0}) > 1:
        raise Conflict("its inputs must all have one shape")
    return Result(_shared_dtype(*inputs), _agreed(*inputs)) if inputs else None


def _require_one_rank(*tensors: Tensor) -> None:
    """Only the Python API broadcasts for these ops. Some releases check nothing for an empty tensor."""
    if len({tensor.rank for tensor in tensors}) > 1 and not any(0 in tensor.dims for tensor in tensors):
        raise Conflict("it does not broadcast, so its operands must have one shape")


def _agreed(*tensors: Tensor) -> list[int] | None:
    """The dims on which all agree."""
    if len({tensor.rank for tensor in tensors}) > 1:
        return None
    columns = zip(*(tensor.dims for tensor in tensors), strict=True)
    return [column[0] if len(set(column)) == 1 else UNKNOWN for column in columns]
