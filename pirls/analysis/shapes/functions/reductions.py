"""Ops that reduce, accumulate, sort or search along axes."""

from collections.abc import Sequence

from pirls.analysis.constants import Number
from pirls.analysis.shapes.operands import (
    distinct_axes,
    require_dims,
    require_fractional,
    require_index,
    require_index_attribute,
    require_rank,
    two_axes,
)
from pirls.analysis.shapes.tensors import (
    UNKNOWN,
    Conflict,
    Ints,
    Result,
    Tensor,
    axis_in,
    constant_ints,
    infers,
    product,
    replaced,
    require_at_least,
)


def _reduced(x: Tensor, axis: Ints, keepdim: bool, reduce_all: bool = False) -> Sequence[int] | None:
    axes = constant_ints(axis)
    if axes is None:
        return None
    gone = range(x.rank) if reduce_all or not axes else {axis_in(each, x.rank) for each in axes}
    if len(gone) < x.rank:  # with a repeat, 3.0 fails or fills just one element, unless all dims go
        distinct_axes(axes, x.rank)
    return [1 if i in gone else dim for i, dim in enumerate(x.dims) if keepdim or i not in gone]


def _with_indices(x: Tensor, dims: Sequence[int] | None) -> tuple[Result, Result]:
    return x.shaped(dims), Result("int64", dims)


@infers(
    "ReduceInferMeta",
    "ReduceIntArrayAxisInferMeta",
    "ReduceIntArrayAxisInferMetaBase",
    "StrictReduceIntArrayAxisInferMeta",
)
def reduce(x: Tensor, axis: Ints, keepdim: bool, reduce_all: bool = False) -> Result:
    return x.shaped(_reduced(x, axis, keepdim, reduce_all))


@infers("LogsumexpInferMeta")
def logsumexp(x: Tensor, axis: Ints, keepdim: bool, reduce_all: bool) -> Result:
    require_fractional(x=x)
    for each in constant_ints(axis) or ():  # checked even with `reduce_all`
        axis_in(each, x.rank)
    return reduce(x, axis, keepdim, reduce_all)


@infers("pd_op.all", "pd_op.any")
def reduce_to_bool(x: Tensor, axis: Ints, keepdim: bool) -> Result:
    return Result("bool" if x.dtype == "bool" else None, _reduced(x, axis, keepdim))


@infers("SumInferMeta")
def sum_(x: Tensor, axis: Ints, dtype: str, keepdim: bool) -> Result:
    dims = _reduced(x, axis, keepdim)
    if not dtype.lower().startswith("undefined"):
        return Result(dtype, dims)
    if x.dtype in ("int8", "uint8", "int16"):  # widened by some releases
        return Result(None, dims)
    return Result("int64" if x.dtype in ("bool", "int32") else x.dtype, dims)


@infers("MeanAllInferMeta", "DistInferMeta")
def to_scalar(x: Tensor, *_: object) -> Result:
    require_fractional(x=x)
    return x.shaped([])


@infers("IsEmptyInferMeta")
def to_bool(*_: object) -> Result:
    return Result("bool", [])


@infers("PNormInferMeta")
def p_norm(x: Tensor, _order: float, axis: int, _epsilon: float, keepdim: bool, asvector: bool) -> Result:
    require_fractional(x=x)
    if x.rank:
        axis_in(axis, x.rank)
    return Result(None if "complex" in x.dtype else x.dtype, _reduced(x, (axis,), keepdim, asvector))


@infers("TraceInferMeta")
def trace(x: Tensor, _offset: int, axis1: int, axis2: int) -> Result:
    axes = two_axes(x.rank, axis1=axis1, axis2=axis2)
    return x.shaped(_reduced(x, axes, keepdim=False))


@infers("CumInferMeta", "CumScalarAxisInferMeta")
def accumulate(x: Tensor, axis: Number | None, flatten: bool, *_: object) -> Result:
    if flatten:
        return x.shaped(None if UNKNOWN in x.dims else [product(x.dims)])
    if axis is not None:
        axis_in(int(axis), x.rank)
    return x.shaped(x.dims)


@infers("CumWithIndicesInferMeta")
def accumulate_with_indices(x: Tensor, axis: int, dtype: str) -> tuple[Result, Result]:
    require_index_attribute(dtype)
    axis_in(axis, x.rank)
    return x.shaped(x.dims), x.typed(dtype)


@infers("ArgMinMaxInferMeta")
def arg_extreme(x: Tensor, axis: Number | None, keepdims: bool, flatten: bool, dtype: str) -> Result:
    if not dtype.lower().startswith("undefined"):
        require_index_attribute(dtype)
    if axis is not None:
        axis_in(int(axis), x.rank)
    dims = (
        None if axis is None or (keepdims and x.rank == 0) else _reduced(x, (int(axis),), keepdims, flatten)
    )
    return Result(dtype if dtype in ("int32", "int64") else None, dims)


@infers("ArgsortInferMeta")
def argsort(x: Tensor, axis: int, *_: object) -> tuple[Result, Result]:
    axis_in(axis, x.rank)
    return _with_indices(x, x.dims)


@infers("TopKInferMeta")
def top_k(x: Tensor, k: Number | None, axis: int, *_: object) -> tuple[Result, Result]:
    require_at_least(0, "k", k)
    axis = axis_in(axis, x.rank)
    if k is None or x.rank == 0 or 0 in x.dims:
        return _with_indices(x, None)
    if k > x.dims[axis] > 0:
        raise Conflict(f"k is {int(k)}, but dim {axis} is only {x.dims[axis]}")
    return _with_indices(x, replaced(x.dims, axis, int(k)))


@infers("ModeInferMeta")
def mode(x: Tensor, axis: int, keepdim: bool) -> tuple[Result, Result]:
    return _with_indices(x, _reduced(x, (axis,), keepdim))


@infers("KthvalueInferMeta")
def kth_value(x: Tensor, k: int, axis: int, keepdim: bool) -> tuple[Result, Result]:
    require_at_least(1, "k", k)
    top_k(x, k, axis)
    return mode(x, axis, keepdim)


@infers("MedianInferMeta", "NanmedianInferMeta")
def median(x: Tensor, axis: Ints, keepdim: bool, _mode: str) -> tuple[Result, Result]:
    return Result(x.dtype if "float" in x.dtype else None, _reduced(x, axis, keepdim)), Result("int64", None)


@infers("NonZeroInferMeta")
def nonzero(condition: Tensor) -> Result:
    return Result("int64", [UNKNOWN, condition.rank] if condition.rank else None)


@infers("UniqueRawInferMeta")
def unique(
    x: Tensor, _index: bool, _inverse: bool, _counts: bool, axis: tuple[int, ...], dtype: str, *_: object
) -> Result:
    require_index_attribute(dtype)
    dims = replaced(x.dims, axis_in(axis[0], x.rank), UNKNOWN) if axis else [UNKNOWN]
    return Result(None, dims if x.rank else None)  # Paddle declares float32 whatever the input


@infers("SearchsortedInferMeta")
def searchsorted(sorted_sequence: Tensor, values: Tensor, out_int32: bool, _right: bool) -> Result:
    if sorted_sequence.rank != 1:
        require_dims([*values.dims[:-1], UNKNOWN], sorted_sequence=sorted_sequence)
    return values.typed("int32" if out_int32 else "int64")


@infers("HistogramInferMeta")
def histogram(_x: Tensor, weight: Tensor | None, bins: int, low: float, high: float, density: bool) -> Result:
    require_at_least(1, "bins", bins)
    if low > high:
        raise Conflict(f"min is {low:g}, which is above max, {high:g}", "min")
    return Result(None if weight or density else "int64", [bins])


@infers("BincountInferMeta")
def bincount(x: Tensor, weights: Tensor | None, minlength: Number | None) -> Result:
    require_rank(1, x=x, weights=weights)
    require_index(x=x)
    require_at_least(0, "minlength", minlength)
    return Result(None, [UNKNOWN])
