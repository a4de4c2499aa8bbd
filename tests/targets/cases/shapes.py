import math

import numpy as np

from tests.targets.building import case


def data(b, shape, dynamic=(0,)):
    return b.input(shape, "float32", -99, 99, dynamic)


def any_axis(b, rank):
    return b.draw.randrange(-rank, rank)


def some_axes(b, rank):
    return [axis - b.draw.choice([0, rank]) for axis in b.draw.sample(range(rank), b.draw.randint(1, rank))]


def size(b, x, axis):
    """As an export reads one size."""
    return b.op("slice", b.op("shape64", x), [axis], [axis + 1], axes=[0], decrease_axis=[0])


def stacked(b, sizes):
    parts = [b.op("full", shape=[], value=n, dtype="int64") if isinstance(n, int) else n for n in sizes]
    return b.op("stack", parts, axis=0)


def listed(b, numbers):
    """In turn: constant, a `stack` with one computed, one tensor, and a `combine`."""
    form = b.pick("constant", "stack", "tensor", "combine")
    if form == "constant":
        return numbers
    if form == "tensor":
        return b.input(np.array(numbers, "int64"), dynamic=())
    parts = [b.input(np.array(numbers[:1], "int64"), dynamic=()), *numbers[1:]]
    return parts if form == "combine" else stacked(b, [b.op("reshape", parts[0], []), *parts[1:]])


def pieces(b, vector):
    return b.results("builtin.split", vector)


@case("shape shape64 numel", draws=1)
def measures(b):
    return b.op(b.name, data(b, b.shape()))


@case("reshape", draws=3)
def reshapes(b):
    shape = b.shape(3)
    x = data(b, shape, dynamic=(0, 1))
    wanted = b.draw.choice([shape[::-1], [shape[1], -1], [shape[0], 0, 1, shape[2]], [math.prod(shape)]])
    return b.op(b.name, x, listed(b, wanted)), b.op(b.name, x, stacked(b, [size(b, x, 1), size(b, x, 0), -1]))


@case("flatten", draws=1)
def flattens(b):
    shape = b.shape()
    start, stop = sorted(b.draw.choices(range(len(shape)), k=2))
    return b.op(b.name, data(b, shape), start_axis=start, stop_axis=stop - len(shape))


@case("squeeze", draws=2)
def squeezes(b):
    x = data(b, [1, 3, 1, 2, 1], dynamic=b.pick((), (0,)))
    return b.op(b.name, x, b.pick(b.draw.choice([[], some_axes(b, 5)]), [-1, 0, 1]))


@case("unsqueeze", draws=1)
def unsqueezes(b):
    shape = b.shape(b.draw.randint(1, 3))
    return b.op(b.name, data(b, shape), [any_axis(b, len(shape) + 1 + n) for n in range(2)])


@case("transpose", draws=1)
def transposes(b):
    shape = b.shape(b.draw.randint(1, 6))
    return b.op(b.name, data(b, shape), perm=b.draw.sample(range(len(shape)), len(shape)))


@case("flip", draws=1)
def flips(b):
    shape = b.shape()
    return [b.op(b.name, data(b, shape, each), axis=some_axes(b, len(shape))) for each in ((0,), ())]


@case("roll", draws=2)
def rolls(b):
    shape = b.shape()
    axes = b.pick(some_axes(b, len(shape)), [])
    return b.op(b.name, data(b, shape), [b.draw.randint(-7, 7) for _ in axes or [0]], axis=axes)


@case("tile", draws=2)
def tiles(b):
    times = [b.draw.randint(1, 3) for _ in b.shape()]
    return b.op(b.name, data(b, b.shape()), listed(b, times))


@case("expand", draws=2)
@case("expand_as", draws=1)
def expands(b):
    shape = b.shape()
    small = [b.draw.choice([1, dim]) for dim in shape[b.draw.randrange(len(shape)) :]]
    if b.name == "expand_as":
        return b.op(
            b.name,
            data(b, small),
            data(b, shape, b.pick((0,), ())),
            target_shape=b.pick([-1, *shape[1:]], shape),
        )
    shape[-1] = b.draw.choice([-1, shape[-1]])
    return b.op(b.name, data(b, small), listed(b, shape))


@case("broadcast_tensors", draws=1)
def broadcasts(b):
    return pieces(b, b.op(b.name, [data(b, shape, ()) for shape in ([3, 1], [2, 1, 4], [1])]))


@case("repeat_interleave", draws=1)
def repeats(b):
    shape = b.shape()
    return b.op(b.name, data(b, shape), repeats=b.draw.randint(1, 3), axis=any_axis(b, len(shape)))


@case("repeat_interleave", draws=1)
def repeats_of_heads(b):
    return b.op(b.name, b.input([2, 5, 2, 4], dynamic=(0, 1)), repeats=2, axis=2)


@case("concat stack", draws=1)
def joins(b):
    shape = b.shape()
    parts = [data(b, shape) for _ in range(b.draw.randint(1, 3))]
    return b.op(b.name, parts, axis=any_axis(b, len(shape) + (b.name == "stack")))


@case("split", draws=3)
def splits(b):
    shape = b.shape()
    axis = b.draw.randrange(len(shape))
    shape[axis] = 6
    sections = b.draw.choice([[1, 2, 3], [2, -1], [1, -1, 1], [6]])
    given = listed(b, sections)
    op = b.program.insert(b.name, [data(b, shape), sections, axis])  # constants, for the types
    outputs = pieces(b, op.results[0])
    op.set_operand(1, given)
    return outputs


@case("split_with_num unbind unstack", draws=1)
def splits_evenly(b):
    shape = b.shape()
    axis = b.draw.randrange(0 if b.name == "split_with_num" else -len(shape), len(shape))
    more = {} if b.name == "unbind" else {"num": shape[axis]}
    return pieces(b, b.op(b.name, data(b, shape, dynamic=()), axis=axis, **more))


@case("reshape", draws=1)
def without_dims(b):
    x = data(b, [3], dynamic=())
    one, two, _ = pieces(b, b.op("unbind", x, axis=0))
    last = b.op("slice", x, [-1], [3], axes=[0], decrease_axis=[0])
    return [
        last,
        b.op("stack", [one, two, last], axis=-1),
        b.op("unsqueeze", one, [0, 1]),
        b.op("squeeze", b.op("reshape", two, [1, 1]), []),
        b.op("flatten", two, start_axis=0, stop_axis=0),
        b.op("tile", one, [2, 3]),
        b.op("expand", last, [2, 3]),
    ]


@case("transpose", draws=4)
def other_dtypes(b):
    """The ops that only move data, in one model for each dtype."""
    dtype = b.pick("int64", "int32", "bool", "float64")
    x, rows = b.input([3, 4, 2], dtype, -99, 99), b.input([2], "int64", 0, 3, dynamic=())
    row = b.op("slice", x, [0], [1], axes=[1])
    return [
        b.op("transpose", x, perm=[2, 0, 1]),
        b.op("reshape", x, [-1, 2]),
        b.op("squeeze", b.op("unsqueeze", x, [1, 2]), [1]),
        b.op("flatten", x, start_axis=0, stop_axis=1),
        b.op("concat", [x, x], 1),
        b.op("gather", x, rows, 1),
        b.op("gather_nd", x, rows),
        *pieces(b, b.op("split_with_num", x, 1, num=2)),
        b.op("flip", x, axis=[1]),
        b.op("tile", x, [1, 2, 1]),
        b.op("expand", row, [-1, 3, -1]),
        b.op("stack", [x, x], axis=1),
        b.op("strided_slice", x, [3], [0], [-2], axes=[1]),
        b.op("set_value_with_tensor", x, row, [2], [3], [1], axes=[1], decrease_axes=[], none_axes=[]),
        *pieces(b, b.op("unbind", x, axis=2)),
    ]


@case("transpose", draws=1)
def image_bytes(b):
    image = b.op("unsqueeze", b.input([4, 5, 3], "uint8", 0, 256), [0])
    return b.op(b.name, image, perm=[0, 3, 1, 2])


@case("split", draws=1)
def around_an_inferred_section(b):
    forms = [([1, -1, 2], (0, 1)), ([1, -1, 2], ()), ([-1, 3], (1,)), ([2, -1], (0,))]
    vectors = [b.op(b.name, data(b, [2, 7, 3], dynamic), sections, 1) for sections, dynamic in forms]
    return [part for vector in vectors for part in b.results("builtin.split", vector)]


@case("roll", draws=1)
def along_dynamic_axes(b):
    inputs = (b.input([2, 3, 5, 2], dtype, -99, 99, (0, 1, 2)) for dtype in ("float32", "int64"))
    return [b.op(b.name, x, [-4, 2], axis=[1, -2]) for x in inputs]


@case("repeat_interleave_with_tensor_index", draws=2)
def by_durations(b):
    """As a speech synthesiser stretches its phonemes."""
    repeats = b.input(np.array([2, 0, 1, 3], b.pick("int64", "int32")))
    return b.op(b.name, data(b, [2, 4, 3], (0, 1)), repeats, axis=b.pick(1, -2))


@case("pad3d", draws=3)
def by_computed_amounts(b):
    """As a Swin transformer fills its windows up."""
    x, mode = data(b, [2, 3, 1, 4, 5], (0, 3, 4)), b.pick("constant", "reflect", "replicate")
    amounts = [b.input(np.array(amount, "int64")) for amount in (0, 3, 2, 1)]
    listed = b.input(np.array([1, 0, 0, 2, 0, 0], "int32"), dynamic=())
    return [
        b.op(b.name, x, each, mode=mode, pad_value=b.pick(1.5, 0.0)) for each in ([*amounts, 0, 0], listed)
    ]


@case("equal_all", draws=1)
def wholly_equal(b):
    x = b.array([2, 3], "int64")
    others = [x, x + (np.arange(3) == 2), x.reshape(3, 2), x[:1]]
    return [b.op(b.name, b.input(x), b.input(each, dynamic=(0, 1))) for each in others]


@case("tile", draws=1)
def to_more_dims(b):
    return b.op(b.name, data(b, [2, 5]), [2, 1, 1, 3])


@case("expand", draws=1)
def to_a_list_of_sizes(b):
    return b.op(b.name, data(b, [1, 3]), [b.input(np.array(2, "int64")), 4, -1])
