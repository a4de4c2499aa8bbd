import numpy as np

from tests.targets.building import case
from tests.targets.cases.elementwise import FLOATS, NUMBERS

BROADCASTS = [
    ([3, 4], [3, 4]),
    ([2, 3, 4], [4]),
    ([4], [2, 3, 4]),
    ([2, 3, 4, 5], [1, 3, 1, 1]),
    ([2, 1, 4], [3, 1]),
    ([3, 1], [1, 4]),
    ([3, 4], []),
    ([], [3, 4]),
    ([], []),
]


def pairs(b, dtypes, numbers=(-7, -4, -2, -1, 1, 2, 3, 7)):
    """One op of each family gets every broadcast. The others get the one that goes both ways."""
    for dtype in dtypes:
        is_thorough = dtype == dtypes[0] and b.name in ("add", "less_than", "logical_and")
        for shapes in BROADCASTS if is_thorough else [([2, 1, 4], [3, 1])]:
            yield [b.input(np.asarray(b.numbers.choice(numbers, shape), dtype)) for shape in shapes]


@case("add subtract multiply divide maximum minimum remainder floor_divide", draws=1)
@case("equal not_equal less_than less_equal greater_than greater_equal", draws=1)
def binary(b, dtypes=NUMBERS):
    return [b.op(b.name, x, y) for x, y in pairs(b, dtypes)]


@case("equal not_equal", draws=1)
def infinite(b):
    return b.op(b.name, b.input(np.array([1, np.inf, -np.inf], "float32")), -np.inf)


@case("not_equal", draws=1)
def narrow(b):
    masks = b.input([3, 4], "bool"), b.input([4], "bool")
    pixels = [b.input([3, 4], "uint8", 0, 256) for _ in range(2)]
    return [b.op(b.name, *masks), b.op("greater_than", *pixels)]


@case("elementwise_pow", draws=1)
def power(b, dtypes=NUMBERS):
    return [b.op(b.name, x, y) for x, y in pairs(b, dtypes, (1, 2, 3, 5))]


@case("remainder floor_divide", draws=1)
def whole(b, dtypes=("int64", "int32")):
    """Indices beyond 2**24, where float32 skips some."""
    large = [b.input([4, 8], dtype, 2**24, 2**30) for dtype in dtypes]
    return binary(b, dtypes) + [b.op(b.name, x, 100_003) for x in large]


@case("logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor", draws=1)
def logical(b, dtypes=("bool",)):
    return [b.op(b.name, x, y) for x, y in pairs(b, dtypes, (0, 0, 5, 6))]


@case("logical_not bitwise_not", draws=1)
def negated(b, dtypes=("bool",)):
    return [b.op(b.name, b.input(shape, dtype)) for dtype in dtypes for shape in ([4, 5], [])]


@case("where", draws=1)
def chosen(b, dtypes=(*NUMBERS, "bool")):
    return [
        b.op("where", b.input(shape, "bool"), b.input(shape, dtype, -9, 9), b.input(shape, dtype, -9, 9))
        for dtype in dtypes
        for shape in (b.shape(3), [])
    ]


@case("add_n", draws=1)
def total(b, dtypes=NUMBERS):
    return [b.op("add_n", [b.input([3, 4], dtype) for _ in range(n)]) for dtype in dtypes for n in (1, 3)]


@case("lerp", draws=1)
def between(b, dtypes=FLOATS):
    return [b.op("lerp", *(b.input(shape, dtype) for shape in ([2, 3, 4], [3, 4], [1]))) for dtype in dtypes]


@case("bitwise_and bitwise_or bitwise_xor", draws=1)
def bits(b):
    return [b.op(b.name, b.input([3, 4], dtype, -9, 9), b.input([4], dtype, 0, 9)) for dtype in NUMBERS[1:]]


@case("logical_xor", draws=1)
def truthy(b):
    inputs = [b.input(np.array([[0, 0, 2, -1], [0, 3, 0, 1]], dtype)) for dtype in NUMBERS]
    return [b.op(b.name, x, b.op("scale", x, bias=-1.0)) for x in inputs] + [b.op("logical_not", inputs[0])]
