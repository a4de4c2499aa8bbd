import numpy as np

from tests.targets.building import case
from tests.targets.cases.shapes import any_axis, data, listed, some_axes

EMPTY = 0.0


def ranges(b, shape, steps):
    """Axes, and a Python slice for each. Some bounds lie outside the tensor."""
    axes, slices = sorted(axis % len(shape) for axis in some_axes(b, len(shape))), []
    may_be_empty = b.draw.random() < EMPTY
    while len(slices) < len(axes):
        start, end = (b.draw.choice([*range(-6, 7), 2**31 - 1, -(2**31), 2**40]) for _ in "se")
        drawn = slice(start, end, b.draw.choice(steps))
        if may_be_empty or range(shape[axes[len(slices)]])[drawn]:
            slices.append(drawn)
    b.note = shape, axes, slices
    return axes, slices


def bounds(b, slices):
    """Only a constant bound may go beyond int32."""
    limit = b.pick(2**63, *[2**31 - 1] * 3)
    return [listed(b, [min(getattr(each, name), limit) for each in slices]) for name in ("start", "stop")]


def indices(b, shape, size):
    return b.input(
        shape, b.draw.choice(["int64", "int32"]), -size, size, dynamic=(0,) if len(shape) > 1 else ()
    )


@case("slice", draws=4)
def slices(b):
    shape = b.shape()
    axes, drawn = ranges(b, shape, [1])
    return b.op(b.name, data(b, shape, range(b.draw.choice([0, 4]))), *bounds(b, drawn), axes=axes)


@case("slice", draws=2)
def elements(b):
    shape = b.shape()
    axes = sorted(axis % len(shape) for axis in some_axes(b, len(shape)))
    starts = [b.draw.randrange(-shape[axis], shape[axis]) for axis in axes]
    drawn = [slice(start, start + 1 or b.draw.choice([0, 2**31 - 1])) for start in starts]
    b.note = shape, axes, drawn
    return b.op(
        b.name,
        data(b, shape),
        *bounds(b, drawn),
        axes=axes,
        decrease_axis=axes,
        infer_flags=[b.pick(1, -1, -1, -1)] * len(axes),
    )


@case("strided_slice", draws=4)
def strides(b):
    shape = b.shape()
    axes, drawn = ranges(b, shape, b.draw.choice([[1, 2, 3], [2, -1, -2]]))
    x = data(b, shape, range(b.draw.choice([0, 4])))
    return b.op(b.name, x, *bounds(b, drawn), [each.step for each in drawn], axes=axes)


@case("set_value set_value_with_tensor", draws=3)
def writes(b):
    shape = b.shape()
    axes, drawn = ranges(b, shape, b.draw.choice([[1], [1], [1, 2, 3], [2, -1, -2]]))
    part, dropped = [*shape], []
    if b.draw.random() < 0.4:
        at = b.draw.randrange(-shape[axes[0]], shape[axes[0]])
        drawn[0], dropped = slice(at, at + 1 or 2**31 - 1, 1), axes[:1]
    for axis, each in zip(axes, drawn, strict=True):
        part[axis] = len(range(shape[axis])[each])
    part = [dim for axis, dim in enumerate(part) if axis not in dropped]
    part = b.draw.choice([part, part, part[1:], [1] * len(part), [*part[:-1], 1]]) or [1]
    b.note = shape, axes, drawn, dropped, part
    x, attributes = data(b, shape), {"axes": axes, "decrease_axes": dropped, "none_axes": []}
    places = *bounds(b, drawn), [each.step for each in drawn]
    if b.name == "set_value":
        values = b.array(part, "int32", 0, 9).ravel().astype(float).tolist()
        return b.op(b.name, x, *places, shape=part, values=values, **attributes)
    return b.op(b.name, x, data(b, part), *places, **attributes)


@case("gather index_select", draws=2)
def gathers(b):
    shape = b.shape()
    axis = any_axis(b, len(shape))
    listing = b.pick([3], [], [3, 1]) if b.name == "gather" else [4]
    return b.op(b.name, data(b, shape), indices(b, listing, shape[axis]), axis=axis)


@case("gather_nd scatter_nd_add", draws=2)
def coordinates(b):
    shape = b.shape()
    depth, outer = b.draw.randint(1, len(shape)), b.pick([4], [2, 3], [])
    index = b.input([*outer, depth], b.draw.choice(["int64", "int32"]), -2, 2, dynamic=(0,) if outer else ())
    more = [data(b, [*outer, *shape[depth:]])] if b.name == "scatter_nd_add" else []
    return b.op(b.name, data(b, shape), index, *more)


@case("scatter", draws=2)
def scatters(b):
    shape = b.shape()
    return b.op(
        b.name,
        data(b, shape),
        indices(b, [4], shape[0]),
        data(b, [4, *shape[1:]]),
        overwrite=b.pick(True, False),
    )


@case("take_along_axis index_sample", draws=1)
def takes(b):
    if b.name == "index_sample":
        return b.op(b.name, data(b, [3, 5]), b.input([3, 4], "int64", 0, 5))
    shape = b.shape()
    axis, listing = b.draw.randrange(len(shape)), [dim - b.draw.choice([0, 0, 1]) for dim in shape]
    return b.op(b.name, data(b, shape), indices(b, listing, shape[axis]), axis=axis)


@case("put_along_axis", draws=2)
def puts(b):
    shape = b.shape()
    axis, listing = b.draw.randrange(len(shape)), [dim - b.draw.choice([0, 0, 1]) for dim in shape]
    index, reduce = indices(b, listing, shape[axis]), b.pick("assign", "add")
    return b.op(b.name, data(b, shape), index, data(b, listing), axis=axis, reduce=reduce)


def mask(b, shape):
    return b.input(b.array(shape, "bool") & (b.draw.random() >= EMPTY))


@case("nonzero", draws=2)
def nonzeros(b):
    return b.op(b.name, mask(b, b.shape()) if b.pick(True, False) else data(b, b.shape()))


@case("masked_select", draws=2)
def selects(b):
    shape = b.shape()
    return b.op(b.name, data(b, shape), mask(b, b.pick(shape, shape[-1:])), types=[(b.dtype, [-1])])


@case("index_put", draws=4)
def puts_at(b):
    shape = b.shape(3)
    rows = np.arange(shape[0]) < 2
    index = b.pick(
        [b.array(shape, "bool")], [rows], [np.array([1, -1, 1])], [np.array([0, -2]), np.array([1])]
    )
    value = data(b, b.pick([1], [2, *shape[1:]], [3, *shape[1:]], shape[2:]), dynamic=())
    x, index = data(b, shape, ()), [b.input(each, dynamic=()) for each in index]
    return b.op(b.name, x, index, value, accumulate=b.pick(False, False, True, False, True))


@case("masked_fill", draws=1)
def fills(b):
    shape = b.shape()
    return b.op(b.name, data(b, shape), mask(b, b.pick(shape[-1:], shape)), data(b, b.pick([1], []), ()))


@case("set_value_with_tensor", draws=1)
def writes_all(b):
    x, values = data(b, [3, 4]), data(b, b.pick([3, 4], [4]))
    return b.op(b.name, x, values, [], [], [], axes=[], decrease_axes=[], none_axes=[])


@case("set_value_with_tensor", draws=1)
def writes_row(b):
    """As a decoder's loop does."""
    start = b.input(np.array([b.pick(-2, 1)]), dynamic=())
    bounds = [start], [b.op("add", start, 1)], [1]
    return b.op(
        b.name, data(b, [2, 4, 3]), data(b, [2, 3]), *bounds, axes=[1], decrease_axes=[1], none_axes=[]
    )


@case("slice", draws=1)
def last_element(b):
    start = b.input(np.array([-1]), dynamic=())
    return b.op(
        b.name,
        data(b, [2, 4]),
        [start],
        [b.op("add", start, 1)],
        axes=[1],
        decrease_axis=[1],
        infer_flags=[-1],
    )
