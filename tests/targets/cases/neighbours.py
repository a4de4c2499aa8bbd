"""Runs of ops that look like those which a runtime fuses, and are not quite those."""

from tests.targets.building import case
from tests.targets.cases import chains


def full(b, shape, value):
    return b.op("full", shape=shape, value=value, dtype="float32", place="cpu")


@case("transpose", draws=5)
def like_a_channel_shuffle(b):
    start, split, perm, end = b.pick(
        ([2, 6, 4, 5], [-1, 2, 3, 4, 5], [0, 2, 1, 3, 4], [-1, 6, 4, 5]),
        ([2, 6, 4, 5], [-1, 2, 3, 4, 5], [0, 2, 1, 4, 3], [-1, 6, 4, 5]),
        ([2, 6, 4, 5], [-1, 2, 3, 4, 5], [0, 2, 1, 3, 4], [-1, 3, 8, 5]),
        ([2, 6, 4, 5], [-1, 3, 4, 2, 5], [0, 2, 1, 3, 4], [-1, 6, 4, 5]),
        ([2, 5, 2, 12], [-1, 5, 2, 3, 4], [0, 2, 1, 3, 4], [-1, 1, 5, 12]),
    )
    return b.op("reshape", b.op("transpose", b.op("reshape", b.input(start), split), perm=perm), end)


@case("softmax", draws=4)
def between_transposes(b):
    there, back = b.pick(
        ([0, 2, 3, 1], [0, 3, 1, 2]),
        ([0, 1, 3, 2], [0, 1, 3, 2]),
        ([0, 2, 3, 1], [0, 2, 1, 3]),
        ([3, 1, 2, 0], [3, 1, 2, 0]),
    )
    turned = b.op("transpose", b.input([2, 3, 4, 5]), perm=there)
    return b.op("transpose", b.op("softmax", turned, axis=-1), perm=back)


@case("softmax")
def after_reshaping(b):
    squeezed = b.op("squeeze", b.input([2, 6, 1, 1]), [2, 3])
    return b.op("softmax", b.op("reshape", squeezed, b.pick([-1, 6], [-1, 3], [-1, 2, 3])), axis=-1)


@case("scale", draws=8)
def in_a_row(b):
    value = b.input([2, 3, 4, 5])
    if b.number >= 4:
        value = b.op(b.pick("add", "multiply"), value, b.input([2, 3, 4, 5]))
    for bit in (1, 2):
        value = b.op(
            "scale", value, b.draw.choice([1, 1.5]), bias=0.75, bias_after_scale=bool(b.number & bit)
        )
    return b.op(b.pick("relu", "relu6", "tanh"), value)


@case("scale unsqueeze reshape", draws=2)
def of_a_shared_constant(b):
    shared = b.parameter([4]) if b.pick(True, False) else full(b, [4], 1.25)
    changed = b.op(b.name, shared, {"scale": 3, "unsqueeze": [0], "reshape": [1, 4]}[b.name])
    x = b.input([2, 4])
    return [b.op("add", x, changed), b.op("subtract", x, shared)]


@case("multiply", draws=4)
def with_a_constant_that_broadcasts(b):
    x, constant = b.op("tanh", b.input([2, 1, 4])), full(b, b.pick([1], [3, 4]), b.pick(1.0, 1.0, 2.5, 2.5))
    return b.op("tanh", b.op("multiply", *b.pick((x, constant), (x, constant), (constant, x))))


@case("multiply", draws=2)
def like_a_swish(b):
    x, y = b.input([2, 3, 4, 5]), b.input([2, 3, 4, 5])
    return b.op("multiply", b.pick(x, y), b.op("sigmoid", x))


@case("cast")
def of_a_comparison(b):
    is_greater = b.op("greater_than", b.input([2, 3]), b.input([2, 3]))
    return b.op("cast", is_greater, dtype=b.pick("float32", "int64", "int32"))


@case("matmul", draws=12)
def like_a_dense_layer(b):
    x = b.pick(
        lambda: b.input([3, 3]),
        lambda: b.input([2, 3, 3]),
        lambda: b.op("reshape", b.input([3, 3, 1, 1]), [-1, 3]),
        lambda: b.op("reshape", b.input([2, 6, 1, 1]), [-1, 3]),
        lambda: b.op("squeeze", b.input([3, 1, 3, 1]), [1, 3]),
        lambda: b.op("flatten", b.input([2, 2, 3]), start_axis=0, stop_axis=1),
    )()
    product = b.op("matmul", x, b.parameter([3, 3]), transpose_y=b.number % 5 == 4)
    column = [product.shape[-2] if product.shape[-2] > 0 else 1, 1]
    bias = b.parameter([3] if b.number < 6 else b.pick([1], column, [1, 3], [2, 1, 1, 3]))
    return b.op("relu", b.op("add", product, bias))


@case("pad3d", draws=1)
def between_unsqueeze_and_squeeze(b):
    """As `F.pad` exports it."""

    def padded(shape, axes, paddings, **more):
        volume = b.op("unsqueeze", b.input(shape), axes)
        return b.op("squeeze", b.op("pad3d", volume, paddings, **more), axes)

    forms = [
        ([2, 3, 4, 5], [2], [1, 2, 0, 1, 0, 0]),
        ([2, 3, 4, 5], [4], [0, 0, 1, 2, 0, 1]),
        ([2, 3, 4], [3, 4], [0, 0, 0, 0, 2, 1]),
    ]
    modes = [{}, {"pad_value": 0.5}, {"mode": "reflect"}, {"mode": "replicate"}]
    return [padded(*form, **mode) for form in forms for mode in modes]


@case("conv2d", draws=1)
def before_what_folds_into_it(b):
    def convolved(x, size=3, stride=1):
        return chains.biased(b, b.op("conv2d", x, b.parameter([4, 4, size, size]), strides=[stride] * 2))

    x = b.input([2, 4, 6, 8])
    return [
        b.op("scale", b.op("relu", convolved(x)), -2, bias=0.3),
        b.op("scale", b.op("hardswish", convolved(x)), 2),
        b.op("scale", convolved(x), -2, bias=0.3, bias_after_scale=False),
        convolved(convolved(x), 1, stride=2),
        chains.normalised(b, chains.normalised(b, convolved(x))),
        chains.normalised(b, convolved(chains.normalised(b, convolved(x)), 1)),
        b.op("add", b.op("conv2d", x, b.parameter([4, 4, 3, 3])), b.parameter([1, 4, 1, 1])),
        convolved(convolved(convolved(x), 1), 1),
        b.op("matmul", convolved(x), b.parameter([6, 5])),
    ]


@case("matmul", draws=2)
def between_other_layers(b):
    x = b.input(b.pick([2, 4, 4, 4], [2, 4, 4]))
    by_channel = b.parameter([1, 4, 1, 1][: len(x.shape)])
    turned = b.op("transpose", x, perm=[0, 2, 1, 3][: len(x.shape)])
    return [
        b.op("add", chains.dense(b, x), by_channel),
        chains.normalised(b, b.op("relu", chains.dense(b, x))),
        b.op("abs", b.op("add", b.op("matmul", x, b.parameter([4, 4])), b.parameter([4]))),
        b.op(
            "reshape",
            b.op(
                "add", b.op("matmul", b.op("reshape", turned, [-1, 4]), b.parameter([4, 6])), b.parameter([6])
            ),
            [-1, 2, 3],
        ),
    ]


@case("scale", draws=1)
def that_leaves_an_input_as_it_is(b):
    return b.op("relu", b.op("scale", b.input([2, 3]), 1.0))


@case("matmul", draws=1)
def with_tied_weights(b):
    weights = b.parameter([4, 3])
    first, second = (b.op("matmul", b.input([2, 4]), weights) for _ in range(2))
    return [first, b.op("scale", second, 2.0)]


@case("add", draws=1)
def of_an_odd_bias(b):
    convolved = b.op("conv2d", b.input([2, 4, 4, 4]), b.parameter([4, 4, 3, 3]))
    dense, batched = (b.op("matmul", b.input([3, 4]), b.parameter(shape)) for shape in ([4, 5], [2, 4, 5]))
    return [
        b.op("add", x, b.parameter(shape))
        for x, shape in ((convolved, [1]), (dense, [1, 1, 5]), (batched, [5]))
    ]
