"""Ops that read or write part of a tensor."""

from collections.abc import Sequence

from pirls.lint.folding import Number
from pirls.lint.shapes.tensors import (
    UNKNOWN,
    Conflict,
    Ints,
    Result,
    Tensor,
    axis_in,
    broadcast,
    constant_ints,
    infers,
    replaced,
)


def _slice_length(size: int, start: int | None, end: int | None, step: int | None) -> int:
    if size < 0 or start is None or end is None or not step:
        return UNKNOWN
    # Going backwards, releases disagree on empty ranges and on ends counted from the back.
    if step < 0 and not (size and start >= -1 and (end < -size or 0 <= end < min(start, size - 1))):
        return UNKNOWN
    return len(range(size)[start:end:step])


def _sliced(x: Tensor, axes: Sequence[int], starts: Ints, ends: Ints, steps: Ints) -> list[int]:
    dims = list(x.dims)
    # One bound that is not a constant makes Paddle misread the others in its list.
    known = map(constant_ints, (starts, ends, steps))
    bounds = [each if each and len(each) == len(axes) else [None] * len(axes) for each in known]
    for axis, start, end, step in zip(axes, *bounds, strict=True):
        dims[axis] = _slice_length(x.dims[axis_in(axis, x.rank, "axes")], start, end, step)
    return dims


@infers("SliceRawInferMeta")
def slice_(
    x: Tensor,
    axes: tuple[int, ...],
    starts: Ints,
    ends: Ints,
    flags: tuple[int, ...],
    decrease_axis: tuple[int, ...],
) -> Result:
    dims = _sliced(x, axes, starts, ends, (1,) * len(axes))
    for axis, flag in zip(axes, flags, strict=False):
        if flag == -1:
            dims[axis] = UNKNOWN
    dropped = {axis_in(axis, x.rank, "decrease_axis") for axis in decrease_axis}
    return x.shaped([dim for axis, dim in enumerate(dims) if axis not in dropped])


@infers("StridedSliceInferMeta")
def strided_slice(x: Tensor, axes: tuple[int, ...], starts: Ints, ends: Ints, strides: Ints) -> Result:
    if None in map(constant_ints, (starts, ends, strides)):
        return x.shaped([UNKNOWN] * x.rank)
    return x.shaped(_sliced(x, axes, starts, ends, strides))


@infers("GatherInferMeta")
def gather(x: Tensor, index: Tensor, axis: Number | None) -> Result:
    if axis is None or x.rank == 0 or index.dims[1:] not in ((), (1,)):
        return x.shaped(None)
    along = axis_in(int(axis), x.rank)
    return x.shaped(x.dims[:along] + index.dims[:1] + x.dims[along + 1 :])


@infers("GatherNdInferMeta")
def gather_nd(x: Tensor, index: Tensor) -> Result:
    depth = index.dims[-1]
    if depth > x.rank:
        raise Conflict(f"each index has {depth} coordinates, but the input has {x.rank} dims")
    return x.shaped(None if depth == UNKNOWN else index.dims[:-1] + x.dims[depth:])


@infers("IndexSelectInferMeta")
def index_select(x: Tensor, index: Tensor, axis: int) -> Result:
    return x.shaped(replaced(x.dims, axis_in(axis, x.rank), index.dims[0]) if index.rank else None)


@infers("IndexSampleInferMeta", "TakeAlongAxisInferMeta")
def take(x: Tensor, index: Tensor, *_: object) -> Result:
    return x.shaped(None if 0 in x.dims else index.dims)


@infers("IndexElementwiseGetInferMeta")
def index_elementwise_get(x: Tensor, _index: list[Tensor], input_dims: tuple[int, ...], *_: object) -> Result:
    return x.shaped(input_dims)


@infers("MaskedSelectInferMeta")
def masked_select(x: Tensor, _mask: Tensor) -> Result:
    return x.shaped([UNKNOWN])


@infers("MaskedFillInferMeta")
def masked_fill(x: Tensor, mask: Tensor, _value: Tensor) -> Result:
    return x.shaped(broadcast(x.dims, mask.dims))


@infers(
    "FillDiagonalInferMeta",
    "FillDiagonalTensorInferMeta",
    "IndexAddInferMeta",
    "IndexElementwisePutInferMeta",
    "IndexElementwisePutWithTensorInferMeta",
    "IndexPutInferMeta",
    "ScatterInferMeta",
    "ScatterNdAddInferMeta",
    "SetValueInferMeta",
)
def overwrite_part(x: Tensor, *_: object) -> Result:
    return x.shaped(x.dims)
