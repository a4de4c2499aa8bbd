import numpy as np

from tests.targets.building import case
from tests.targets.cases.shapes import any_axis, data, listed, some_axes


def ranges(b, shape, steps):
    """Axes, and a Python slice for each. None is empty, and some bounds lie outside the tensor."""
    axes, slices = sorted(axis % len(shape) for axis in some_axes(b, len(shape))), []
    while len(slices) < len(axes):
        start, end = (b.draw.choice([*range(-6, 7), 2**31 - 1, -(2**31), 2**40]) for _ in "se")
        drawn = slice(start, end, b.draw.choice(steps))
        if range(shape[axes[len(slices)]])[drawn]:
            slices.append(drawn)
    return axes, slices


def bounds(b, slices):
    """Only a constant bound may go beyond int32."""
    limit = b.pick(2**63, *[2**31 - 1] * 3)
    return [listed(b, [min(getattr(each, name), limit) for each in slices]) for name in ("start", "stop")]


def indices(b, shape, size):
    return b.input(
        shape, b.draw.choice(["int64", "int32"]), -size, size, dynamic=(0,) if len(shape) > 1 else ()
    )


@case("slice", draws=2)
def slices(b):
    shape = b.shape()
    axes, drawn = ranges(b, shape, [1])
    return b.op(b.name, data(b, shape, range(b.draw.choice([0, 4]))), *bounds(b, drawn), axes=axes)


@case("slice", draws=1)
def elements(b):
    shape = b.shape()
    axes = sorted(axis % len(shape) for axis in some_axes(b, len(shape)))
    starts = [b.draw.randrange(-shape[axis], shape[axis]) for axis in axes]
    drawn = [slice(start, start + 1 or b.draw.choice([0, 2**31 - 1])) for start in starts]
    return b.op(
        b.name,
        data(b, shape),
        *bounds(b, drawn),
        axes=axes,
        decrease_axis=axes,
        infer_flags=[b.pick(1, -1, -1, -1)] * len(axes),
    )


@case("strided_slice", draws=2)
def strides(b):
    shape = b.shape()
    axes, drawn = ranges(b, shape, b.draw.choice([[1, 2, 3], [2, -1, -2]]))
    x = data(b, shape, range(b.draw.choice([0, 4])))
    return b.op(b.name, x, *bounds(b, drawn), [each.step for each in drawn], axes=axes)


@case("set_value set_value_with_tensor", draws=2)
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
    x, attributes = data(b, shape), {"axes": axes, "decrease_axes": dropped, "none_axes": []}
    places = *bounds(b, drawn), [each.step for each in drawn]
    if b.name == "set_value":
        values = b.array(part, "int32", 0, 9).ravel().astype(float).tolist()
        return b.op(b.name, x, *places, shape=part, values=values, **attributes)
    return b.op(b.name, x, data(b, part), *places, **attributes)


@case("gather", draws=2)
@case("index_select", draws=1)
def gathers(b):
    shape = b.shape()
    axis = any_axis(b, len(shape))
    listing = b.pick([3], [], [3, 1]) if b.name == "gather" else [4]
    return b.op(b.name, data(b, shape), indices(b, listing, shape[axis]), axis=axis)


@case("gather_nd scatter_nd_add", draws=2)
def coordinates(b):
    shape = b.shape(b.pick(3, None))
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
    shape = b.shape(b.draw.randint(2, 4))
    axis, listing = b.draw.randrange(len(shape)), [dim - b.draw.choice([0, 0, 1]) for dim in shape]
    index = b.input(listing, "int64", -shape[axis], shape[axis], b.pick((), (0,)))
    reduce = b.pick("assign", "add")
    return b.op(b.name, data(b, shape), index, data(b, listing, b.pick((), (0,))), axis=axis, reduce=reduce)


def mask(b, shape):
    return b.input(shape, "bool")


@case("nonzero", draws=1)
def nonzeros(b):
    return [b.op(b.name, x) for x in (mask(b, b.shape()), data(b, b.shape()), b.input(np.zeros(3, "bool")))]


@case("masked_select", draws=1)
def selects(b):
    shape = b.shape()
    x, masks = data(b, shape), [mask(b, shape), mask(b, shape[-1:]), b.input(np.zeros(shape, "bool"))]
    return [b.op(b.name, x, each, types=[("float32", [-1])]) for each in masks]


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


@case("slice strided_slice", draws=1)
def far_bounds(b):
    """Each is one that some reader takes in its own way."""
    x, last = data(b, [2, 5], (0, 1)), b.input(np.array([-1]), dynamic=())
    if b.name == "strided_slice":
        bounds = ([-1], [-6], [-1]), ([2**40], [0], [-2]), ([-7], [4], [3]), ([last], [-(2**31)], [-2])
        return [b.op(b.name, x, *each, axes=[1]) for each in bounds]
    one = {"axes": [1], "decrease_axis": [1], "infer_flags": [-1]}
    return [
        b.op(b.name, x, [last], [b.op("add", last, 1)], **one),
        b.op(b.name, x, [-1], [0], **one),
        b.op(b.name, x, [0, -2], [last, 2**31 - 1], axes=[0, 1]),
    ]


@case("index_put", draws=1)
def puts_number(b):
    """As `x[x > 0] = 0.1` is exported."""
    x, number = data(b, [3, 4]), b.op("assign_value", shape=[1], values=[0.1], dtype="float64")
    return b.op(b.name, x, [b.op("greater_than", x, 0.0)], b.op("cast", number, dtype="float32"))


@case("sequence_mask", draws=3)
def sequence_mask(b):
    lengths = b.input(b.pick([4], [2, 3], [4]), b.pick("int64", "int32"), 1, 6)
    width = b.pick(-1, 7, b.input(np.array([4], "int32"), dynamic=()))
    return b.op(b.name, lengths, width, out_dtype=b.pick("float32", "int64", "bool"))


@case("take_along_axis", draws=1)
def from_a_part(b):
    return b.op(b.name, b.input([2, 4, 5]), b.input([2, 3, 5], "int64", 0, 5), axis=2)


@case("slice", draws=1)
def backwards_and_so_empty(b):
    return b.op(b.name, b.input([2, 5], dynamic=(1,)), [3], [1], axes=[1])


@case("gather", draws=1)
def by_a_column(b):
    """As `nonzero` gives them."""
    return [b.op(b.name, b.input([4, 3]), b.input([2, 1], "int64", 0, 3), axis) for axis in (0, 1, -2)]
