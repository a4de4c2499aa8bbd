"""Ops that make a tensor from a shape, a range or a distribution."""

import math

from pirls.analysis.constants import Number
from pirls.analysis.shapes.operands import require_fractional, require_index_attribute, require_rank
from pirls.analysis.shapes.tensors import (
    UNKNOWN,
    Conflict,
    Ints,
    Result,
    Tensor,
    axis_in,
    infers,
    product,
    replaced,
    require_at_least,
    takes_all,
)


def _known(dtype: str) -> str | None:
    return None if dtype.lower().startswith("undefined") else dtype


def _count(number: object) -> int:
    return int(number) if isinstance(number, int | float) else UNKNOWN


def _refuse(dtype: str, *without_kernel: str) -> None:
    if dtype in without_kernel:
        raise Conflict(f"Paddle has no kernel of this op for {dtype}", "dtype")


def _made(shape: Ints, dtype: str) -> Result:
    return Result(_known(dtype), None if shape is None else [*map(_count, shape)])


@infers("CreateInferMeta", "AssignValueInferMeta", "FullWithTensorInferMeta")
def create(shape: Ints, dtype: str) -> Result:
    require_at_least(0, "shape", *shape or ())
    return _made(shape, dtype)


@infers("DataInferMeta")
def data(_name: str, shape: Ints, dtype: str) -> Result:
    return _made(shape, dtype)


@infers("CreateVecShapeInferMeta")
def int_array(value: tuple[int, ...], dtype: str) -> Result:
    require_index_attribute(dtype)
    return create((len(value),), dtype)


@infers("CreateLikeInferMeta")
def create_like(x: Tensor, dtype: str) -> Result:
    return x.typed(_known(dtype) or x.dtype)


@infers("pd_op.full_batch_size_like")
@takes_all
def create_for_a_batch(
    x: Tensor, shape: tuple[int, ...], dtype: str, value: object, source: int, target: int, place: object
) -> Result:
    return _made(tuple(replaced(shape, axis_in(target, len(shape)), x.dims[axis_in(source, x.rank)])), dtype)


@infers("UniformRandomInferMeta", "GaussianInferMeta", "TruncatedGaussianRandomInferMeta")
def random_fractions(shape: Ints, *attributes: object) -> Result:
    _refuse(str(attributes[-1]), "bool", "int32", "int64")
    return create(shape, str(attributes[-1]))


@infers("RandintInferMeta")
def randint(low: int, high: int, shape: Ints, dtype: str) -> Result:
    require_index_attribute(dtype)
    if low >= high:
        raise Conflict(f"low is {low}, which is not below high, {high}", "high")
    return create(shape, dtype)


@infers("RandpermInferMeta")
def randperm(n: int, dtype: str) -> Result:
    _refuse(dtype, "bool")
    require_at_least(0, "n", n)
    return create((n,), dtype)


@infers("MultinomialInferMeta")
def multinomial(x: Tensor, samples: Number | None, replacement: bool) -> Result:
    require_rank(1, 2, x=x)
    require_fractional(x=x)
    require_at_least(1, "num_samples", samples)
    if not replacement and _count(samples) > x.dims[-1] > 0:
        raise Conflict(f"{_count(samples)} samples cannot be drawn from {x.dims[-1]} without replacement")
    return Result("int64", [*x.dims[:-1], _count(samples)])


@infers("ArangeInferMeta")
def arange(start: Number | None, end: Number | None, step: Number | None, dtype: str) -> Result:
    _refuse(dtype, "bool")
    if step == 0:
        raise Conflict("step is 0")
    # With fractions, the length depends on the precision that Paddle divides in.
    if start is None or end is None or not step or any(n % 1 or abs(n) > 2**24 for n in (start, end, step)):
        return create((None,), dtype)
    return _made((max(math.ceil((end - start) / step), 0),), dtype)


@infers("EyeInferMeta")
def eye(rows: Number | None, columns: Number | None, dtype: str) -> Result:
    _refuse(dtype, "bool")
    require_at_least(0, "num_rows", rows)
    require_at_least(-1, "num_columns", columns)
    return _made((_count(rows), _count(rows if columns == -1 else columns)), dtype)


@infers("LinspaceInferMeta", "LogspaceInferMeta")
def linspace(start: Tensor, stop: Tensor, number: Tensor, *rest: object) -> Result:
    _refuse(str(rest[-1]), "bool")
    for each in (start, stop, number, *rest):
        if isinstance(each, Tensor) and product(each.dims) > 1:
            raise Conflict(f"each operand must hold one number, but one holds {product(each.dims)}")
    if isinstance(number.constant, int):
        require_at_least(0, "number", number.constant)
    return create((None,), str(rest[-1]))


@infers("TrilIndicesInferMeta")
def tril_indices(rows: int, columns: int, offset: int, dtype: str) -> Result:
    def triangle(side: int) -> int:
        return side * (side + 1) // 2 if side > 0 else 0

    require_index_attribute(dtype)
    if columns < 0 < rows:
        raise Conflict(f"a matrix cannot have a side of {columns}")
    if min(rows, columns) <= 0:  # Paddle's count is then nonsense
        return create((2, None), dtype)
    # Row i holds i + offset + 1 elements, clamped to the width.
    unclamped = triangle(rows + offset) - triangle(offset)
    return _made((2, unclamped - triangle(rows + offset - columns) + triangle(offset - columns)), dtype)


@infers("TriuIndicesInferMeta")
def triu_indices(rows: int, columns: int, offset: int, dtype: str) -> Result:
    return tril_indices(columns, rows, -offset, dtype)


@infers("ShapeInferMeta")
def shape(x: Tensor) -> Result:
    return Result("int32", [x.rank])


@infers("Shape64InferMeta")
def shape64(x: Tensor) -> Result:
    return Result("int64", [x.rank])


@infers("NumelInferMeta")
def numel(_x: Tensor) -> Result:
    return Result("int64", [])
