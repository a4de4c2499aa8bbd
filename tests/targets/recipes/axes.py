"""Ops that compute along axes, or move elements."""

from math import prod

import numpy as np

from tests.targets.claims import DTYPE, paddle_lacks, signature_of
from tests.targets.drawing import recipe, require

NOT_SCALAR = range(1, 10)
END = 2**31 - 1
paddle_lacks("split", "axis", lambda axis: axis < 0)
paddle_lacks("unstack", DTYPE, lambda dtype: dtype == "bool")


def least(dim):
    return int(np.min(dim))


@recipe("sum mean max min prod all any amax amin", draws=8)
def reduced(b):
    axes = b.axes() if b.rank and ("axis" in b.pinned or b.draw.random() < 0.85) else []
    among = {"prod": [1] * 30 + [-1] * 9 + [2], "all": [1] * 5 + [0], "any": [0] * 5 + [1]}.get(b.name)
    among = [-999, -9, -1, 0, 0, 3, 7, 1000] if b.name == "sum" and b.dtype == "int32" else among
    dims = b.dims() if b.name != "prod" else [b.dim([1, 2, 3], not axis) for axis in range(b.rank)]
    given = {"x": b.data(dims, among=among), "axis": axes, "reduce_all": b.get("reduce_all", not axes)}
    return given | ({"dtype": b.dtype} if b.name == "sum" else {})


@recipe("argmax argmin cumsum softmax log_softmax", NOT_SCALAR, draws=6)
def along_one(b):
    dtype = {"dtype": b.get("dtype", "int64", "int32")} if "arg" in b.name else {}
    return {"x": b.data(), "axis": b.axis(), **dtype}


@recipe("argsort topk", NOT_SCALAR, draws=6)
def ordered(b):
    """Only a stable sort says how ties go."""
    dims, axis, k = b.dims(), b.axis(), b.get("k", 1, 3)
    dims[axis] = b.dim([k, k + 1, k + 17])
    return {"x": b.data(dims) if b.drawn.get("stable") else b.distinct(dims), "axis": axis, "k": k}


@recipe("shape shape64 nonzero", NOT_SCALAR)
@recipe("tril triu", range(2, 10))
def alone(b):
    return {signature_of(b.name).operands[0].name: b.data()}


@recipe("reshape", draws=4)
def reshaped(b):
    dims = b.dims()
    fixed = [dim for dim in dims if isinstance(dim, int)]
    shapes = [[-1], [1, -1, 1], [-1, prod(fixed)], [*fixed[::-1], -1][-6:], [0, -1] if dims else []]
    return {"x": b.data(dims), "shape": b.choose(*shapes, *[dims[::-1]] * (fixed == dims))}


@recipe("flatten", draws=4)
def flattened(b):
    start, stop = (b.axis(name, max(b.rank, 1)) for name in ("start_axis", "stop_axis"))
    require(start % max(b.rank, 1) <= stop % max(b.rank, 1) and (b.rank or start == stop))
    return {"x": b.data(), "start_axis": start, "stop_axis": stop}


@recipe("squeeze", draws=4)
def squeezed(b):
    dims, axes = b.dims(), b.axes() if b.rank else []
    for axis in axes:
        dims[axis] = b.choose(1, 1, 1, dims[axis] if isinstance(dims[axis], int) else 1)
    return {"x": b.data(dims), "axis": axes}


@recipe("unsqueeze", range(8), draws=4)
def unsqueezed(b):
    more = range(1, b.choose(2, 3) if b.rank < 5 else 2)
    return {"x": b.data(), "axis": [b.axis(rank=b.rank + added) for added in more]}


@recipe("transpose", draws=6)
def turned(b):
    return {"x": b.data(), "perm": b.draw.sample(range(b.rank), b.rank)}


@recipe("flip roll", NOT_SCALAR, draws=4)
def shifted(b):
    axes = b.axes()
    return {"x": b.data(), "axis": axes, "shifts": b.spread("shifts", len(axes), -7, -1, 0, 1, 2, 40)}


@recipe("tile", draws=4)
def tiled(b):
    length = b.choose(max(b.rank, 1), b.draw.randint(1, 4))
    times = [b.get("repeat_times", 1, 2, 3), *b.draw.choices([1, 1, 2], k=length - 1)]
    return {"x": b.data(), "repeat_times": b.draw.sample(times, length)}


@recipe("expand", draws=4)
def expanded(b):
    dims = [b.choose(1, dim) for dim in b.dims()]
    shape = [
        b.choose(1, 3, -1) if dim == 1 else b.choose(-1, dim if type(dim) is int else -1) for dim in dims
    ]
    return {"x": b.data(dims), "shape": [2] * (b.rank < 6 and b.chance()) + shape}


@recipe("concat", NOT_SCALAR, draws=4)
@recipe("stack", draws=4)
def joined(b):
    dims, axis, parts = b.dims(), b.axis(rank=b.rank + (b.name == "stack")), []
    for _ in range(b.choose(1, 2, 3)):
        if b.name == "concat":
            dims[axis] = b.dim([1, 2, 3], not axis)
        parts.append(b.data(dims))
    return {"x": parts, "axis": axis}


@recipe("unbind unstack split_with_num", NOT_SCALAR, draws=4)
def parted_evenly(b):
    dims, axis, number = b.dims(), b.axis(), b.get("num", 1, 2, 3)
    dims[axis] = b.dim([number, 2 * number, 3 * number]) if b.name == "split_with_num" else number
    return {signature_of(b.name).operands[0].name: b.data(dims), "axis": axis, "num": number}


@recipe("split", NOT_SCALAR, draws=6)
def parted(b):
    dims, axis, sections = b.dims(), b.axis(), b.choose([1, 2, 3], [2, -1], [1, -1, 1], [-1, 3], [6])
    axis %= b.rank  # Paddle 3 misreads a negative one, and never exports it
    dims[axis] = b.dim([5, 6, 9], not axis) if -1 in sections else 6
    given = b.operand(signature_of(b.name).operands[1], sections)
    op = b.program.insert(b.name, [b.data(dims), sections, axis])  # constants, for the types
    outputs = b.parts(op.results[0])
    op.set_operand(1, given)
    return outputs


def _ranges(b, dims, steps):
    """None is empty at either size, and some bounds lie outside the tensor."""
    axes, ranges = sorted(axis % b.rank for axis in b.axes("axes")), []
    while len(ranges) < len(axes):
        drawn = slice(*b.draw.choices([*range(-6, 7), 0, 0, END, END, -END], k=2), b.choose(*steps))
        if all(range(size)[drawn] for size in np.ravel(dims[axes[len(ranges)]])):
            ranges.append(drawn)
    return axes, ranges


def _element(b, dim):
    at = b.draw.randrange(-least(dim), least(dim))
    return slice(at, at + 1 or END, 1)


def _bounds(axes, ranges):
    starts, ends, steps = ([getattr(each, name) for each in ranges] for name in ("start", "stop", "step"))
    return {"axes": axes, "starts": starts, "ends": ends, "steps": steps, "strides": steps}


@recipe("slice strided_slice", NOT_SCALAR, draws=8)
def sliced(b):
    dims = b.dims()
    axes, ranges = _ranges(b, dims, [1] if b.name == "slice" else [b.get("strides", 1, 2, 3, -1, -2)])
    dropped = axes[:1] if b.name == "slice" and b.chance() else []
    ranges[: len(dropped)] = [_element(b, dims[axis]) for axis in dropped]
    return dict.fromkeys(("x", "input"), b.data(dims)) | _bounds(axes, ranges) | {"decrease_axis": dropped}


@recipe("set_value_with_tensor", range(1, 7), draws=8)
def written(b):
    dims = b.dims()
    axes, ranges = _ranges(b, dims, [b.get("steps", 1, 1, 1, 2, -1)])
    dropped = axes[:1] if b.chance() else []
    if dropped:
        axes, ranges = dropped, [_element(b, dims[axes[0]])]
    part = [*dims]
    for axis, each in zip(axes, ranges, strict=True):
        sizes = tuple(len(range(size)[each]) for size in np.ravel(dims[axis]))
        part[axis] = sizes if len(sizes) > 1 else sizes[0]
    part = [dim for axis, dim in enumerate(part) if axis not in dropped]
    values = b.data(b.choose(part, part, part[1:], [1] * len(part)) or [1])
    return {"x": b.data(dims), "values": values, "decrease_axes": dropped, "none_axes": []} | _bounds(
        axes, ranges
    )


def _indices(b, dims, size):
    """Negative ones count from the end."""
    return b.data(dims, b.choose("int64", "int32"), range(b.choose(0, -size), size))


@recipe("gather index_select", NOT_SCALAR, draws=6)
def gathered(b):
    dims, axis, count = b.dims(), b.axis(), b.dim([1, 2, 5], True)
    listing = b.choose([count], [count], [], [count, 1]) if b.name == "gather" else [count]
    return {"x": b.data(dims), "index": _indices(b, listing, least(dims[axis])), "axis": axis}


@recipe("take_along_axis", NOT_SCALAR, draws=4)
def taken(b):
    dims, axis = b.dims(), b.axis()
    listing = [b.dim([1, 2, 4]) if at == axis % b.rank else dim for at, dim in enumerate(dims)]
    return {"arr": b.data(dims), "indices": _indices(b, listing, least(dims[axis])), "axis": axis}


@recipe("scatter", NOT_SCALAR, draws=4)
def scattered(b):
    dims, count = b.dims(), b.choose(1, 4, b.dim([1, 2, 5]))
    return {
        "x": b.data(dims),
        "index": _indices(b, [count], least(dims[0])),
        "updates": b.data([count, *dims[1:]]),
    }


@recipe("gather_nd scatter_nd_add", NOT_SCALAR, draws=6)
def by_coordinates(b):
    dims, depth = b.dims(least=2), b.draw.randint(1, b.rank)
    outer = b.dims(min(b.choose(0, 1, 1, 2), depth))
    given = {"x": b.data(dims), "index": _indices(b, [*outer, depth], 2)}
    return given | ({"updates": b.data([*outer, *dims[depth:]])} if b.name == "scatter_nd_add" else {})


@recipe("pad", range(1, 7), draws=4)
def padded(b):
    kept = b.draw.randrange(b.rank)
    amounts = [0, 0] * kept + b.spread("paddings", 2 * (b.rank - kept), 0, 1, 2)
    return {"x": b.data(), "paddings": amounts, "pad_value": float(b.get("pad_value", 0))}
