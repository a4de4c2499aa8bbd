"""What fails on Paddle 3.3 with oneDNN only in the company of other ops."""

from tests.targets.building import case


@case("leaky_relu leaky_relu_")
def after_a_convolution(b):
    convolved = b.op("conv2d", b.input([2, 3, 6, 7]), b.parameter([4, 3, 3, 3]))
    if b.pick(False, True):
        convolved = b.op("add", convolved, b.parameter([1, 4, 1, 1]))
    return b.op(b.name, convolved, negative_slope=b.pick(0.125, 1.5, -0.25))


@case("cos")
def beside_another_reader(b):
    shared = b.op("relu", b.input([2, 3, 4, 5]))
    first, second = b.op("cos", shared), b.op(b.pick("sin", "assign", "exp"), shared)
    return b.pick([first, second], [first, shared], [b.op("maximum", first, second)])


@case("add")
def that_widens_a_product(b):
    product = b.op("matmul", b.input([2, 1, 3]), b.pick(b.input, b.input, b.parameter)([2, 3, 5]))
    return b.op("add", *[product, b.input([2, 4, 5])][:: b.pick(1, -1)])


@case("log", draws=2)
def of_twins(b):
    """The predictor merges the twins, and so makes two readers of one result."""
    x = b.input([2, 5], dynamic=b.pick((), (0,)))
    return [b.op(name, b.op("abs", x)) for name in ("log", "cos", "sin")]


@case("reshape", draws=2)
def between_transpositions(b):
    turned = b.op("transpose", b.input([2, 4, 6], dynamic=b.pick((), (0,))), perm=[0, 2, 1])
    return b.op("transpose", b.op("reshape", turned, [-1, 2, 3, 2, 2]), perm=[0, 3, 1, 4, 2])


@case("matmul", draws=1)
def of_feature_maps(b):
    x = b.op("conv2d", b.input([2, 4, 6, 8]), b.parameter([4, 4, 3, 3]))
    first, second = b.results("builtin.split", b.op("split_with_num", x, 1, num=2))
    return [b.op("matmul", u, b.op("transpose", v, perm=[0, 1, 3, 2])) for u, v in ((x, x), (first, second))]


@case("layer_norm", draws=1)
def over_two_axes(b):
    return b.op(b.name, b.input([2, 3, 4, 6]), b.parameter([24]), b.parameter([24]), begin_norm_axis=2)


@case("pad3d", draws=1)
def with_the_channels_last(b):
    return b.op(b.name, b.input([2, 1, 4, 5, 3]), [1, 1, 1, 2, 0, 0], pad_value=2.0, data_format="NDHWC")


@case("divide", draws=1)
def of_what_is_also_an_output(b):
    y = b.op("reshape", b.op("scale", b.input([2, 4, 6], dynamic=()), 2.0), [2, 4, 2, 3])
    z = b.op("scale", y, -1.0, bias=2.0)
    return [b.op("divide", z, b.op("scale", b.op("abs", y), 1.0, bias=1.0)), z]
