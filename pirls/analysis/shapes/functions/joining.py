"""Ops that join several tensors into one, or cut one into several."""

from collections.abc import Sequence
from functools import reduce

from pirls.analysis.constants import Number
from pirls.analysis.shapes.operands import require_rank
from pirls.analysis.shapes.tensors import (
    UNKNOWN,
    Conflict,
    Ints,
    Result,
    Tensor,
    axis_in,
    broadcast,
    constant_ints,
    infers,
    product,
    replaced,
    require_at_least,
)

_MOST_PARTS = 65536  # beyond this, a count is a typing error and not worth a list


def _common_dims(shapes: Sequence[Sequence[int]], free_axis: int | None = None) -> list[int]:
    ranks = sorted({len(shape) for shape in shapes})
    if len(ranks) > 1:
        raise Conflict(f"the inputs must have one rank, but have {ranks[0]} and {ranks[1]} dims")
    for axis, sizes in enumerate(zip(*shapes, strict=True)):
        known = sorted(set(sizes) - {UNKNOWN})
        if axis != free_axis and len(known) > 1:
            raise Conflict(f"the inputs must agree in dim {axis}, but have {known[0]} and {known[1]}")
    # Paddle does not learn an unknown dim from an empty one.
    return [max(sizes) or min(sizes) for sizes in zip(*shapes, strict=True)]


def _common_dtype(tensors: Sequence[Tensor]) -> str | None:
    filled = [*dict.fromkeys(x.dtype for x in tensors if 0 not in x.dims)]  # kernels never read an empty one
    if len(filled) > 1:
        raise Conflict(f"the inputs must have one dtype, but have {filled[0]} and {filled[1]}")
    return tensors[0].dtype if len({x.dtype for x in tensors}) == 1 else None


@infers("ConcatInferMeta")
def concat(tensors: list[Tensor], axis: Number | None) -> Result:
    shapes = [x.dims for x in tensors]
    # Some releases skip an empty input whatever its shape.
    empty = any(0 in shape for shape in shapes)
    if axis is None or not any(shapes) or (empty and len(set(map(len, shapes))) > 1):
        return Result(_common_dtype(tensors), None)
    along = axis_in(int(axis), tensors[0].rank)
    if empty and len({(*shape[:along], *shape[along + 1 :]) for shape in shapes}) > 1:
        return Result(_common_dtype(tensors), None)
    dims = _common_dims(shapes, along)
    sizes = [shape[along] for shape in shapes]
    return Result(_common_dtype(tensors), replaced(dims, along, UNKNOWN if UNKNOWN in sizes else sum(sizes)))


@infers("StackInferMeta")
def stack(tensors: list[Tensor], axis: int) -> Result:
    shapes = [x.dims for x in tensors]
    # Exports stack 0-d and one-element tensors together to make a shape.
    if len(set(shapes)) > 1 and all(product(shape) in (0, 1) for shape in shapes):
        return Result(_common_dtype(tensors), None)
    dims = _common_dims(shapes)
    dims.insert(axis_in(axis, len(dims) + 1), len(tensors))
    return Result(_common_dtype(tensors), dims)


@infers("UnbindInferMeta", "UnStackInferMeta")
def unbind(x: Tensor, axis: int, num: int | None = None) -> list[Result] | None:
    axis = axis_in(axis, x.rank)
    count = x.dims[axis]
    if num is not None and count > 0 and num != count:
        raise Conflict(f"num is {num}, but dim {axis} is {count}", "num")
    count = max(count, num or 0)
    return [x.shaped(x.dims[:axis] + x.dims[axis + 1 :])] * count if 0 < count <= _MOST_PARTS else None


def _split_axis(x: Tensor, axis: Number) -> int:
    if isinstance(axis, float):
        raise Conflict("`axis` must have an integer dtype")
    return axis_in(axis, x.rank)


@infers("SplitInferMeta")
def split(x: Tensor, sections: Ints, axis: Number | None) -> list[Result] | None:
    sizes = constant_ints(sections)
    if axis is None or not sizes:
        return None
    along = _split_axis(x, axis)
    require_at_least(UNKNOWN, "sections", *sizes)
    if sizes.count(UNKNOWN) > 1:
        raise Conflict(f"sections {list(sizes)} has more than one -1")
    whole, given = x.dims[along], sum(size for size in sizes if size != UNKNOWN)
    if whole <= 0:
        return [x.shaped(replaced(x.dims, along, UNKNOWN))] * len(sizes)
    if given > whole or (given < whole and UNKNOWN not in sizes):
        raise Conflict(f"sections {list(sizes)} add up to {given}, but dim {along} is {whole}")
    rest = whole - given
    if not rest and UNKNOWN in sizes:
        raise Conflict(f"sections {list(sizes)} leave nothing of dim {along} for the -1")
    return [x.shaped(replaced(x.dims, along, rest if size == UNKNOWN else size)) for size in sizes]


@infers("SplitWithNumInferMeta")
def split_evenly(x: Tensor, num: int, axis: Number | None) -> list[Result] | None:
    require_at_least(1, "num", num)
    if axis is None or num > _MOST_PARTS:
        return None
    along = _split_axis(x, axis)
    whole = x.dims[along]
    if whole > 0 and whole % num:
        raise Conflict(f"dim {along} is {whole}, which does not divide into {num} equal parts", "num")
    require_at_least(0, "axis", axis)  # `paddle.split` counts it from the front, and the kernel does not
    return [x.shaped(replaced(x.dims, along, whole // num))] * num


@infers("MeshgridInferMeta")
def meshgrid(tensors: list[Tensor]) -> list[Result]:
    for x in tensors:
        require_rank(0, 1, inputs=x)
    return [Result(_common_dtype(tensors), [product(x.dims) for x in tensors])] * len(tensors)


@infers("BroadcastTensorsInferMeta")
def broadcast_tensors(tensors: list[Tensor]) -> list[Result]:
    _common_dtype(tensors)
    if any(dim <= 0 for x in tensors for dim in x.dims):
        return [x.shaped(None) for x in tensors]
    start: list[int] = []
    dims = reduce(broadcast, (x.dims for x in tensors), start)
    return [x.shaped(dims) for x in tensors]
