from math import inf, prod

import numpy as np

from tests.targets.building import case
from tests.targets.cases.elementwise import FLOATS, NUMBERS

AXES = [
    ([2, 3, 4], [-1], False),
    ([2, 3, 4], [1], True),
    ([2, 3, 4], [2, 0], False),
    ([2, 3, 4, 2], [2, 3], True),
    ([2, 3, 4, 2], [1, 3], False),
    ([2, 3, 2, 2], [0, 1, 3], False),
    ([2, 3], [], False),
    ([2, 3], [], True),
    ([4], [0], False),
    ([], [], False),
]


def forms(b, dtypes):
    """Two ops get every choice of axes in their first dtype."""
    for dtype in dtypes:
        chosen = AXES if b.name in ("sum", "all") else AXES[::3]
        for shape, axes, keep in chosen if dtype == dtypes[0] else AXES[1:2]:
            if dtype == "bool":
                yield (
                    b.input(np.asarray(b.numbers.random(shape) < (0.8 if b.name == "all" else 0.2))),
                    axes,
                    keep,
                )
            else:
                yield b.input(shape, dtype, -3, 4), axes, keep


def distinct(b, shape, dtype):
    """Runtimes may order ties differently."""
    return b.input((b.numbers.permutation(prod(shape)) - 5).reshape(shape).astype(dtype))


@case("sum max min", draws=1)
def reduced(b, dtypes=NUMBERS):
    return [b.op(b.name, x, axes, keepdim=keep) for x, axes, keep in forms(b, dtypes)]


@case("mean", draws=1)
def averaged(b, dtypes=FLOATS):
    return reduced(b, dtypes)


@case("sum", draws=1)
def widened(b):
    counts = [b.op("sum", b.input([3, 4], "bool"), [1], dtype=dtype) for dtype in ("int64", "float32")]
    return [*counts, b.op("sum", b.input([3, 4], "int32"), [0], dtype="int64")]


@case("prod", draws=1)
def product(b, dtypes=NUMBERS):
    return [b.op("prod", x, axes, keepdim=keep, reduce_all=not axes) for x, axes, keep in forms(b, dtypes)]


@case("amax amin", draws=1)
def extreme(b, dtypes=FLOATS):
    return [b.op(b.name, x, axis=axes, keepdim=keep) for x, axes, keep in forms(b, dtypes)]


@case("max min", draws=1)
def of_infinite_rows(b, name=None):
    """As masks and padding make them. A row of the largest finite number must stay apart from those."""
    largest = np.finfo("float32").max
    rows = np.array([[each] * 20 for each in (-np.inf, np.inf, -largest, largest, 1.5)], "float32")
    found = b.op(name or b.name, b.input(rows), [1])
    return [b.op("cast", b.op("equal", found, b.input(rows[:, 0])), dtype="float32")]


@case("all any", draws=1)
def truth(b):
    return extreme(b, ("bool",))


@case("logsumexp", draws=1)
def smooth(b, dtypes=FLOATS):
    return [
        b.op(b.name, x, axis=axes or [0], keepdim=keep, reduce_all=not axes)
        for x, axes, keep in forms(b, dtypes)
        if x.shape
    ]


@case("mean_all", draws=1)
def whole(b, dtypes=FLOATS):
    return [b.op(b.name, b.input(b.shape(), dtype)) for dtype in dtypes]


@case("p_norm", draws=1)
def norm(b, dtypes=FLOATS):
    inputs = [b.op("scale", b.input([2, 3, 4], dtype), 1e-7) for dtype in dtypes]  # an epsilon would show
    outputs = [
        b.op("p_norm", x, porder=order, axis=axis, keepdim=keep, asvector=is_flat)
        for x in inputs
        for order, axis, keep, is_flat in [
            (2.0, -1, True, False),
            (2.0, 1, False, False),
            (2.0, -1, False, True),
            *((order, 1, False, False) for order in (0.0, 1.0, 3.0, inf, -inf)),
        ]
    ]
    return [b.op("scale", output, 1e7) for output in outputs]


@case("frobenius_norm", draws=1)
def matrix_norm(b, dtypes=FLOATS):
    return [
        b.op(b.name, b.input([2, 3, 4], dtype), [1, 2], keep_dim=keep, reduce_all=False)
        for dtype in dtypes
        for keep in (True, False)
    ]


@case("argmax argmin", draws=1)
def position(b, dtypes=NUMBERS):
    """Of equals, the first."""
    outputs = []
    for dtype in dtypes:
        x = b.input(b.array([3, 4, 20], "int32").astype(dtype))
        outputs += [b.op(b.name, x, -1), b.op(b.name, x, 1, keepdims=True, dtype="int32")]
        outputs += [b.op(b.name, x, 0, flatten=True), b.op(b.name, distinct(b, [6], dtype), 0)]
    return outputs


@case("cumsum", draws=1)
def running(b, dtypes=NUMBERS):
    choices = [(-1, {}), (1, {"exclusive": True}), (0, {"reverse": True}), (-1, {"flatten": True})]
    inputs = [b.input([2, 3, 4], dtype, -9, 9) for dtype in dtypes]
    return [b.op("cumsum", x, axis, **attributes) for x in inputs for axis, attributes in choices]


@case("topk", draws=1)
def best(b, dtypes=FLOATS):
    outputs = []
    for dtype in dtypes:
        x, count = distinct(b, [3, 4, 5], dtype), b.input(np.array([3], "int32"), dynamic=())
        for k, axis, largest in ((2, -1, True), (3, 1, True), (2, 0, False), (count, 2, True)):
            outputs += b.results("topk", x, k, axis=axis, largest=largest)
        outputs += b.results("topk", distinct(b, [6], dtype), 1)
    return outputs


@case("topk", draws=1)
def best_integers(b):
    return best(b, ("int32", "int64"))


@case("sum mean max min prod", draws=1)
def many_dims(b):
    """As in deformable attention, and in a detector's distribution of distances."""
    five, six = b.input([2, 3, 2, 4, 3], dynamic=(0, 3)), b.input([2, 1, 3, 2, 2, 3], dynamic=())
    choices = [(five, [3], False), (five, [-1, -2], True), (five, [0, 2], False), (six, [1, 3, 4], True)]
    more = {"reduce_all": False} if b.name == "prod" else {}
    return [b.op(b.name, x, axes, keepdim=keep, **more) for x, axes, keep in [*choices, (six, [], False)]]


@case("argsort", draws=1)
def ordered(b, dtypes=NUMBERS):
    return [
        result
        for dtype in dtypes
        for axis, descending in ((-1, False), (1, True))
        for result in b.results("argsort", distinct(b, [3, 4, 5], dtype), axis=axis, descending=descending)
    ]
