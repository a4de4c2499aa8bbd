from itertools import cycle
from math import inf

import numpy as np

from tests.targets.building import case
from tests.targets.cases.elementwise import FLOATS, NUMBERS

ALL = (*NUMBERS, "bool")


def size(b, number, dtype="int64"):
    """A number that is known only when the model runs."""
    return b.input(np.array(number, dtype))


@case("full", draws=1)
def filled(b, dtypes=ALL):
    outputs = [
        b.op("full", shape=shape, value=3.0, dtype=dtype) for dtype in dtypes for shape in ([2, 3], [])
    ]
    outputs += [b.op("full", shape=[2], value=value, dtype="float32") for value in (0.1, -inf, 1e-9, -3e38)]
    large = b.op("full", shape=[1], value=2.0**24 + 1, dtype="int64")
    return [*outputs, b.op("subtract", large, b.input(np.array([2**24], "int64")))]


@case("full_int_array", draws=1)
def listed(b):
    return b.op("add", b.op(b.name, value=[3, -1, 7], dtype="int64"), b.input([3], "int64"))


@case("assign_value", draws=1)
def spelled(b, dtypes=ALL):
    values = [b.op(b.name, shape=[2, 2], values=[1.0, 0.0, -3.0, 8.0], dtype=dtype) for dtype in dtypes]
    return [*values, b.op("add", b.input([3]), b.op(b.name, shape=[], values=[0.3], dtype="float32"))]


@case("full_like", draws=1)
def alike(b, dtypes=ALL):
    inputs = [b.input([2, 3]), b.input([2, 3], "int64", dynamic=()), b.input([]), b.input([4], "bool")]
    outputs = [b.op(b.name, x, 1.0, dtype=dtype) for x in inputs for dtype in dtypes]
    return [*outputs, b.op(b.name, inputs[0], b.input([1], dynamic=()), dtype="float32")]


@case("full_with_tensor", draws=1)
def sized(b, dtypes=ALL):
    shapes = [[size(b, 2), 3], b.input(np.array([3, 2]), dynamic=()), [2, 2]]
    outputs = [
        b.op(b.name, b.op("full", shape=[1], value=2.0, dtype=dtype), shape, dtype=dtype)
        for shape in shapes
        for dtype in dtypes
    ]
    return [*outputs, b.op(b.name, b.input([]), shapes[0], dtype="float32")]


@case("arange", draws=1)
def counted(b, dtypes=NUMBERS):
    outputs = [
        b.op("arange", 0.5, 2.1, 0.25, dtype="float32"),
        b.op("arange", 0, size(b, 4), 1, dtype="float32"),
    ]
    for dtype in dtypes:
        for bounds in ((1, 8, 3), (5, -2, -2), (0, size(b, 5, dtype), 2)):
            outputs.append(b.op("arange", *bounds, dtype=dtype))
    return outputs


@case("linspace", draws=1)
def spaced(b, dtypes=FLOATS):
    count = b.op("full", shape=[1], value=5.0, dtype="int32")
    return [
        b.op(
            "linspace",
            b.input([1], dtype, dynamic=()),
            b.input([1], dtype, 3, 9, dynamic=()),
            number,
            dtype=dtype,
            place="cpu",
        )
        for dtype in dtypes
        for number in (count, *(b.input(np.array([n], "int32"), dynamic=()) for n in (4, 1)))
    ]


@case("linspace", draws=2)
def spaced_over_a_side(b):
    """As a warp's grid is made. The count is int64, and the ends may be integers."""
    side = b.op("slice", b.op("shape64", b.input([5, 2])), [0], [1], axes=[0], decrease_axis=[0])
    ends = (b.op("full", shape=[1], value=n, dtype=b.pick("float32", "int64")) for n in (-1.0, 1.0))
    return b.op("linspace", *ends, side, dtype="float32", place="cpu")


@case("eye", draws=1)
def identity(b, dtypes=NUMBERS):
    return [b.op("eye", rows, 4, dtype=dtype) for dtype in dtypes for rows in (3, size(b, 5))]


@case("tril triu", draws=1)
def triangle(b, dtypes=ALL):
    inputs = [b.input([4, 4]), *(b.input([2, 3, 5], dtype, 1, 9) for dtype in dtypes)]
    return [b.op(b.name, x, diagonal=diagonal) for x, diagonal in zip(inputs, cycle((1, -1, 0)))]


@case("one_hot", draws=1)
def marked(b, dtypes=("int32", "int64")):
    return [
        b.op("one_hot", b.input(shape, dtype, 0, 4), depth)
        for dtype in dtypes
        for shape, depth in (([5], 4), ([2, 1], 5), ([], 4))
    ]


@case("meshgrid", draws=1)
def grid(b, dtypes=NUMBERS):
    grids = [b.op("meshgrid", [b.input([n], dtype, -9, 9) for n in (2, 3, 4)]) for dtype in dtypes]
    return [part for each in grids for part in b.results("builtin.split", each)]
