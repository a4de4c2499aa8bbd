"""Ops that rearrange or repeat the elements of one tensor."""

from pirls.analysis.shapes.operands import distinct_axes, require_dims, require_index, two_axes
from pirls.analysis.shapes.tensors import (
    UNKNOWN,
    Conflict,
    Ints,
    Result,
    Tensor,
    axis_in,
    constant_ints,
    differ,
    infers,
    product,
    replaced,
    require_at_least,
)


@infers("ReshapeInferMeta")
def reshape(x: Tensor, shape: Ints) -> Result:
    if shape is None:
        return x.shaped(None)
    require_at_least(UNKNOWN, "shape", *shape)
    if shape.count(-1) > 1:
        raise Conflict("`shape` has more than one -1")
    if 0 in x.dims and all(dim is not None and dim > 0 for dim in shape):
        raise Conflict(f"shape {list(shape)} holds elements, but the input is empty")
    if 0 in x.dims and UNKNOWN not in x.dims and (sizes := constant_ints(shape)) and 0 not in sizes:
        return x.shaped([max(size, 0) for size in sizes])
    if 0 in x.dims:  # releases disagree on whether a 0 then copies a dim
        return x.shaped([dim or UNKNOWN for dim in shape])
    if 0 in shape[x.rank :]:
        if UNKNOWN not in x.dims:
            raise Conflict(f"a 0 in `shape` copies a dim, but the input has no dim {shape.index(0, x.rank)}")
        return x.shaped(None)
    dims = [x.dims[i] if dim == 0 else UNKNOWN if dim is None else dim for i, dim in enumerate(shape)]
    have = product(x.dims)
    if None in shape:
        return x.shaped(dims)
    if have == UNKNOWN:  # a dim that is copied cancels out, known or not
        rest = product([dim for i, dim in enumerate(x.dims) if shape[i : i + 1] != (0,)])
        stated = product([dim for dim in shape if dim and dim > 0])
        left = rest // stated if rest != UNKNOWN and rest % stated == 0 else UNKNOWN
        return x.shaped([left if size == -1 else dim for size, dim in zip(shape, dims, strict=True)])
    wanted = product([dim for dim in dims if dim != UNKNOWN])
    if UNKNOWN not in dims and have != wanted:
        raise Conflict(f"shape {list(shape)} holds {wanted} elements, but the input has {have}")
    if have % wanted:
        raise Conflict(f"shape {list(shape)} needs a multiple of {wanted} elements, but the input has {have}")
    return x.shaped([have // wanted if dim == UNKNOWN else dim for dim in dims])


@infers("TransposeInferMeta")
def transpose(x: Tensor, perm: tuple[int, ...]) -> Result:
    if len(perm) != x.rank:
        raise Conflict(f"perm has {len(perm)} axes for {x.rank} dims", "perm")
    return x.shaped([x.dims[axis] for axis in distinct_axes(perm, x.rank, "perm")])


@infers("FlattenInferMeta")
def flatten(x: Tensor, start_axis: int, stop_axis: int) -> Result:
    axis_in(start_axis, x.rank, "start_axis")
    axis_in(stop_axis, x.rank, "stop_axis")
    if x.rank == 0:
        return x.shaped([1])
    start, stop = (axis + x.rank if axis < 0 else axis for axis in (start_axis, stop_axis))
    if start > stop:
        raise Conflict(f"start_axis {start_axis} comes after stop_axis {stop_axis}", "start_axis")
    merged = x.dims[start : stop + 1]
    return x.shaped([*x.dims[:start], UNKNOWN if UNKNOWN in merged else product(merged), *x.dims[stop + 1 :]])


@infers("SqueezeInferMeta")
def squeeze(x: Tensor, axis: Ints) -> Result:
    axes = constant_ints(axis)
    if axes is None:
        return x.shaped(None)
    if not axes:
        return x.shaped([dim for dim in x.dims if dim != 1])
    dropped = {axis_in(each, x.rank) for each in axes}
    # Paddle takes an unknown dim for a 1 here.
    return x.shaped([dim for i, dim in enumerate(x.dims) if i not in dropped or dim not in (1, UNKNOWN)])


@infers("UnsqueezeInferMeta")
def unsqueeze(x: Tensor, axis: Ints) -> Result:
    axes = constant_ints(axis)
    if axes is None:
        return x.shaped(None)
    dims = list(x.dims)
    for each in axes:
        dims.insert(axis_in(each, len(dims) + 1), 1)
    return x.shaped(dims)


@infers("ExpandInferMeta")
def expand(x: Tensor, shape: Ints) -> Result:
    if shape is None:
        return x.shaped(None)
    if len(shape) < x.rank:
        raise Conflict(f"`shape` has {len(shape)} dims, but the input has {x.rank}")
    if any(new is not None and new < 0 for new in shape[: len(shape) - x.rank]):
        raise Conflict(f"shape {list(shape)} gives a new dim a negative size")
    dims = []
    for old, new in zip([UNKNOWN] * (len(shape) - x.rank) + [*x.dims], shape, strict=True):
        if new is not None and old != 1 and differ(old, new):
            raise Conflict(f"shape {list(shape)} turns {old} into {new}, but only a 1 can be expanded")
        dims.append(UNKNOWN if new is None else old if new == -1 else new)
    return x.shaped(dims)


@infers("ExpandAsInferMeta")
def expand_as(x: Tensor, y: Tensor | None, target_shape: tuple[int, ...]) -> Result:
    if 0 not in x.dims and (y is None or y.dims == target_shape):
        expand(x, target_shape if target_shape and min(target_shape) > 0 else None)
    return x.shaped(target_shape or None)


@infers("TileInferMeta")
def tile(x: Tensor, repeat_times: Ints) -> Result:
    if not repeat_times:
        return x.shaped(None)
    require_at_least(0, "repeat_times", *repeat_times)
    rank = max(x.rank, len(repeat_times))
    dims = (1,) * (rank - x.rank) + x.dims
    times = (1,) * (rank - len(repeat_times)) + repeat_times
    return x.shaped(
        [UNKNOWN if n is None or min(dim, n) < 0 else dim * n for dim, n in zip(dims, times, strict=True)]
    )


@infers("RepeatInterleaveInferMeta")
def repeat_interleave(x: Tensor, repeats: int, axis: int, output_size: int = UNKNOWN) -> Result:
    require_at_least(1, "repeats", repeats)
    axis = axis_in(axis, x.rank)
    size = output_size if output_size > 0 else x.dims[axis] * repeats if x.dims[axis] >= 0 else UNKNOWN
    return x.shaped(replaced(x.dims, axis, size))


@infers("RepeatInterleaveWithTensorIndexInferMeta")
def repeat_interleave_each(x: Tensor, repeats: Tensor, axis: int, output_size: int = UNKNOWN) -> Result:
    require_index(repeats=repeats)
    require_dims([x.dims[axis_in(axis, x.rank)]], repeats=repeats)
    return x.shaped(replaced(x.dims, axis_in(axis, x.rank), output_size if output_size > 0 else UNKNOWN))


@infers("FlipInferMeta")
def flip(x: Tensor, axis: tuple[int, ...]) -> Result:
    for each in axis:
        axis_in(each, x.rank)
        if axis.count(each) > 1:  # Paddle compares them as they are written
            raise Conflict(f"axis {list(axis)} repeats {each}", "axis")
    return x.shaped(x.dims)


@infers("RollInferMeta")
def roll(x: Tensor, shifts: Ints, axis: tuple[int, ...]) -> Result:
    wanted = len(axis) or 1
    if shifts is not None and len(shifts) != wanted:
        raise Conflict(f"`shifts` has {len(shifts)} numbers, but needs {wanted}")
    for each in axis:
        axis_in(each, x.rank)
    return x.shaped(x.dims)


@infers("TrilInferMeta", "TriuInferMeta")
def triangle(x: Tensor, _diagonal: int) -> Result:
    if x.rank < 2:
        raise Conflict(f"a matrix needs at least 2 dims, not {x.rank}")
    return x.shaped(x.dims)


@infers("DiagInferMeta")
def diag(x: Tensor, offset: int, _padding_value: float) -> Result:
    if x.rank == 2:
        return diagonal(x, offset, 0, 1)
    if x.rank > 2:
        raise Conflict(f"the input has {x.rank} dims, and at most 2 are allowed")
    length = product(x.dims)
    return x.shaped(None if length == UNKNOWN and offset else [length + abs(offset)] * 2)


@infers("DiagonalInferMeta")
def diagonal(x: Tensor, offset: int, axis1: int, axis2: int) -> Result:
    first, second = two_axes(x.rank, axis1=axis1, axis2=axis2)
    rows, columns = x.dims[first], x.dims[second]
    length = min(rows + min(offset, 0), columns - max(offset, 0))
    if length < 0 and (offset or min(rows, columns) >= 0):  # Paddle's arithmetic is not clamped
        return x.shaped(None)
    return x.shaped([*(dim for i, dim in enumerate(x.dims) if i not in (first, second)), length])


@infers("DiagEmbedInferMeta")
def diag_embed(x: Tensor, offset: int, dim1: int, dim2: int) -> Result:
    if x.dims[-1] == UNKNOWN and offset:
        return x.shaped(None)
    dims = list(x.dims[:-1])
    for axis in sorted(two_axes(x.rank + 1, dim1=dim1, dim2=dim2)):
        dims.insert(axis, x.dims[-1] + abs(offset))
    return x.shaped(dims)
