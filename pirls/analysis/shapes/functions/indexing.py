"""Ops that read or write part of a tensor."""

from collections.abc import Collection, Sequence
from functools import reduce
from typing import Any

from pirls.analysis.constants import Number
from pirls.analysis.shapes.operands import require_dims, require_dtype, require_index, require_rank, two_axes
from pirls.analysis.shapes.tensors import (
    UNKNOWN,
    Conflict,
    Ints,
    Result,
    Tensor,
    axis_in,
    broadcast,
    constant_ints,
    differ,
    infers,
    replaced,
    require_at_least,
    require_one_dtype,
    spell_dims,
    takes_all,
)


def _slice_length(size: int, start: int | None, end: int | None, step: int | None) -> int:
    if size < 0 or start is None or end is None or not step:
        return UNKNOWN
    # Going backwards, releases disagree on empty ranges and on ends counted from the back.
    first = size - 1 if start == -1 else min(start, size - 1)
    if step < 0 and not (size and start >= -1 and (end < -size or 0 <= end < first)):
        return UNKNOWN
    return len(range(size)[start:end:step])


def _require_one_for_each(axes: Sequence[int], spare: bool, **lists: Ints) -> None:
    for name, given in lists.items():
        if given is not None and (len(given) < len(axes) or (len(given) > len(axes) and not spare)):
            raise Conflict(f"`{name}` has {len(given)} numbers for {len(axes)} axes")


def _sliced(x: Tensor, axes: Sequence[int], starts: Ints, ends: Ints, steps: Ints) -> list[int]:
    dims = list(x.dims)
    # One bound that is not a constant makes Paddle misread the others in its list.
    known = map(constant_ints, (starts, ends, steps))
    bounds = [each if each and len(each) == len(axes) else [None] * len(axes) for each in known]
    for axis, start, end, step in zip(axes, *bounds, strict=True):
        dims[axis] = _slice_length(x.dims[axis_in(axis, x.rank, "axes")], start, end, step)
    return dims


def _clamped(axes: Sequence[int], rank: int) -> tuple[int, ...]:
    """Paddle takes an axis that is too far back for the first."""
    return tuple(max(axis, -rank) for axis in axes)


def _without(dims: Sequence[int], dropped: Collection[int], checked: bool = True) -> list[int]:
    for axis, dim in enumerate(dims):
        if checked and axis in dropped and differ(dim, 1):
            raise Conflict(f"dim {axis} is to be dropped, but the slice leaves {dim} of it, not 1")
    return [dim for axis, dim in enumerate(dims) if axis not in dropped]


@infers("SliceRawInferMeta")
def slice_(
    x: Tensor,
    axes: tuple[int, ...],
    starts: Ints,
    ends: Ints,
    flags: tuple[int, ...],
    decrease_axis: tuple[int, ...],
) -> Result:
    _require_one_for_each(axes, spare=False, starts=starts, ends=ends)
    axes = _clamped(axes, x.rank)
    dims = _sliced(x, axes, starts, ends, (1,) * len(axes))
    for axis, flag in zip(axes, flags, strict=False):
        if flag == -1:
            dims[axis] = UNKNOWN
    dropped = {axis_in(axis, x.rank, "decrease_axis") for axis in decrease_axis}
    return x.shaped(_without(dims, dropped, checked=0 not in x.dims))


@infers("StridedSliceInferMeta")
def strided_slice(x: Tensor, axes: tuple[int, ...], starts: Ints, ends: Ints, strides: Ints) -> Result:
    require_at_least(0, "axes", *axes)
    _require_one_for_each(axes, spare=True, starts=starts, ends=ends, strides=strides)
    if 0 in (strides or ()):
        raise Conflict("`strides` holds a 0")
    if None in map(constant_ints, (starts, ends, strides)):
        return x.shaped([UNKNOWN] * x.rank)
    return x.shaped(_sliced(x, axes, starts, ends, strides))


def _require_within(index: Tensor, size: int) -> None:
    for position in index.constant if isinstance(index.constant, tuple) else (index.constant,):
        if position is not None and size > 0 and not -size <= position < size:
            raise Conflict(f"index {position} is out of range for a dim of {size}")


@infers("CropInferMeta")
def crop(x: Tensor, shape: Ints, offsets: Ints) -> Result:
    sizes, starts = constant_ints(shape), constant_ints(offsets)
    if not sizes or not starts:
        return x.shaped(None)
    _require_one_for_each(range(x.rank), spare=False, shape=sizes, offsets=starts)
    require_at_least(UNKNOWN, "shape", *sizes)
    require_at_least(0, "offsets", *starts)
    for axis, (whole, size, start) in enumerate(zip(x.dims, sizes, starts, strict=True)):
        if size > 0 and start + size > whole > 0:
            raise Conflict(f"the crop ends at {start + size}, but dim {axis} is only {whole}")
    return x.shaped([size if size > 0 else UNKNOWN for size in sizes])


@infers("GatherInferMeta")
def gather(x: Tensor, index: Tensor, axis: Number | None) -> Result:
    require_index(index=index)
    if index.rank == 2:
        require_dims([UNKNOWN, 1], index=index)
    if axis is None or x.rank == 0 or index.dims[1:] not in ((), (1,)):
        return x.shaped(None)
    along = axis_in(int(axis), x.rank)
    _require_within(index, x.dims[along])
    return x.shaped(x.dims[:along] + index.dims[:1] + x.dims[along + 1 :])


@infers("GatherNdInferMeta")
def gather_nd(x: Tensor, index: Tensor) -> Result:
    require_index(index=index)
    if not index.rank:
        raise Conflict("`index` needs at least 1 dim")
    depth = index.dims[-1]
    if depth > x.rank:
        raise Conflict(f"each index has {depth} coordinates, but the input has {x.rank} dims")
    return x.shaped(None if depth == UNKNOWN else index.dims[:-1] + x.dims[depth:])


@infers("IndexSelectInferMeta")
def index_select(x: Tensor, index: Tensor, axis: int) -> Result:
    require_index(index=index)
    if index.dims[1:] not in ((1,), (UNKNOWN,)):
        require_rank(1, index=index)
    axis = axis_in(axis, x.rank)
    _require_within(index, x.dims[axis])
    return x.shaped(replaced(x.dims, axis, index.dims[0]))


@infers("IndexSampleInferMeta")
def index_sample(x: Tensor, index: Tensor) -> Result:
    require_rank(2, x=x, index=index)
    require_dims([x.dims[0], index.dims[1]], index=index)
    return take(x, index, 1)


@infers("TakeAlongAxisInferMeta")
def take(x: Tensor, index: Tensor, axis: int) -> Result:
    require_index(index=index)
    if x.rank and axis >= 0:
        _require_within(index, x.dims[axis_in(axis, x.rank)])
    return x.shaped(None if 0 in x.dims else index.dims)


@infers("IndexElementwiseGetInferMeta")
def index_elementwise_get(x: Tensor, index: list[Tensor], input_dims: tuple[int, ...], *_: object) -> Result:
    for each in index:
        require_dtype("int64", index=each)
    return x.shaped(input_dims)


@infers("MaskedSelectInferMeta")
def masked_select(x: Tensor, mask: Tensor) -> Result:
    require_dtype("bool", mask=mask)
    broadcast(x.dims, mask.dims)
    return x.shaped([UNKNOWN])


@infers("MaskedFillInferMeta")
def masked_fill(x: Tensor, mask: Tensor, value: Tensor) -> Result:
    require_dtype("bool", mask=mask)
    require_one_dtype(x=x, value=value)
    return x.shaped(broadcast(x.dims, mask.dims))


@infers(
    "FillDiagonalInferMeta",
    "IndexElementwisePutInferMeta",
    "IndexElementwisePutWithTensorInferMeta",
)
def overwrite_part(x: Tensor, *_: object) -> Result:
    return x.shaped(x.dims)


@infers("FillDiagonalTensorInferMeta")
def fill_diagonal(x: Tensor, y: Tensor, offset: int, dim1: int, dim2: int) -> Result:
    first, second = two_axes(x.rank, dim1=dim1, dim2=dim2)
    rows, columns = x.dims[first], x.dims[second]
    length = min(rows + min(offset, 0), columns - max(offset, 0)) if min(rows, columns) > 0 else UNKNOWN
    require_dims([*(dim for i, dim in enumerate(x.dims) if i not in (first, second)), length], y=y)
    return x.shaped(x.dims)


@infers("IndexAddInferMeta")
def index_add(x: Tensor, index: Tensor, add_value: Tensor, axis: int) -> Result:
    require_one_dtype(x=x, add_value=add_value)
    index_select(x, index, axis)
    axis = axis_in(axis, x.rank)
    require_dims(replaced(x.dims, axis, UNKNOWN), add_value=add_value)
    if add_value.rank == x.rank > 0 and index.dims[0] > add_value.dims[axis] > 0:
        raise Conflict(
            f"`index` names {index.dims[0]} slices, but `add_value` has only {add_value.dims[axis]}"
        )
    return x.shaped(x.dims)


def _require_filling(value: Sequence[int], part: Sequence[int]) -> None:
    pairs = zip(reversed(value), reversed(part), strict=False)
    if 0 not in part and any(have > 1 and differ(have, wanted) for have, wanted in pairs):
        raise Conflict(f"a value of {spell_dims(value)} cannot fill {spell_dims(part)}")


@infers("IndexPutInferMeta")
def index_put(x: Tensor, indices: list[Tensor], value: Tensor, _accumulate: bool) -> Result:
    require_one_dtype(x=x, value=value)
    for index in indices:
        require_dtype("int32", "int64", "bool", indices=index)
    if indices and all(index.rank and index.dtype != "bool" for index in indices):
        start: list[int] = []
        part = [*reduce(broadcast, (index.dims for index in indices), start), *x.dims[len(indices) :]]
        _require_filling(value.dims, part)
    return x.shaped(x.dims)


@infers("ScatterInferMeta")
def scatter(x: Tensor, index: Tensor, updates: Tensor, _overwrite: bool) -> Result:
    require_index(index=index)
    require_one_dtype(x=x, updates=updates)
    if index.rank == 2:
        require_dims([UNKNOWN, 1], index=index)
    if index.rank and x.rank:
        require_dims([UNKNOWN, *x.dims[1:]], updates=updates)
        if index.dims[0] > updates.dims[0] > 0:
            raise Conflict(f"`index` names {index.dims[0]} rows, but `updates` has only {updates.dims[0]}")
        _require_within(index, x.dims[0])
    return x.shaped(x.dims)


@infers("ScatterNdAddInferMeta")
def scatter_nd_add(x: Tensor, index: Tensor, updates: Tensor) -> Result:
    require_one_dtype(x=x, updates=updates)
    if updates.rank and (part := gather_nd(x, index).dims) is not None:
        require_dims(part, updates=updates)
    return x.shaped(x.dims)


def _written_part(x: Tensor, axes: Sequence[int], starts: Ints, ends: Ints, steps: Ints) -> list[int]:
    _require_one_for_each(axes, spare=True, starts=starts, ends=ends, steps=steps)
    if 0 in (steps or ())[: len(axes)]:
        raise Conflict("`steps` holds a 0")
    return _sliced(x, _clamped(axes, x.rank), starts, ends, steps) if x.rank else []


@infers("SetValueInferMeta")
@takes_all
def set_value(x: Tensor, *arguments: Any) -> Result:
    """The values come first as a tensor, or last as attributes."""
    values = arguments[0] if isinstance(arguments[0], Tensor) else None
    starts, ends, steps, axes, dropped, added, *constant = arguments[1:] if values else arguments
    require_one_dtype(x=x, values=values)
    part = _written_part(x, axes, starts, ends, steps)
    given = values.dims if values else constant[0]
    if not values:
        require_at_least(0, "shape", *given)
    if x.rank and not added and 0 not in part and all(0 <= axis < x.rank for axis in dropped):
        _require_filling(given, _without(part, dropped))
    return x.shaped(x.dims)


@infers("pd_op.put_along_axis", "pd_op.put_along_axis_")
@takes_all
def put(x: Tensor, indices: Tensor, values: Tensor, axis: int, *_: object) -> Result:
    take(x, indices, axis)
    require_one_dtype(arr=x, values=values)
    return x.shaped(x.dims)
