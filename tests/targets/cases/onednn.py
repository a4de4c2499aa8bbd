"""What goes wrong with oneDNN, in Paddle 2.6 or 3.3, mostly in the company of other ops."""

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


@case("scale abs unsqueeze", draws=2)
def after_integer_arithmetic(b):
    """The predictor fuses the two, and then has a kernel for only the first."""
    x, y = (b.input([2, 3], b.pick("int64", "int32"), -5, 5) for _ in range(2))
    further = {"scale": [2.0], "abs": [], "unsqueeze": [[1]]}[b.name]
    return [b.op(b.name, b.op(name, x, y), *further) for name in ("add", "multiply")]


@case("transpose", draws=2)
def of_what_is_no_float(b):
    x = b.op("squeeze", b.input([2, 1, 3, 4], b.pick("int64", "bool")), [1])
    return b.op("reshape", b.op("transpose", x, perm=[0, 2, 1]), [-1, 3])


@case("matmul", draws=1)
def by_a_transposed_column(b):
    return b.op(b.name, b.input([2, 7, 1]), b.input([2, 9, 1]), transpose_y=True)


@case("matmul", draws=1)
def of_long_rows_behind_a_dim_of_1(b):
    return b.op(b.name, b.input([2, 1, 300, 8], dynamic=(0, 1)), b.parameter([8, 8]))


@case("divide", draws=1)
def of_what_turns_out_to_be_broadcast(b):
    return b.op(b.name, b.input([1, 4]), b.input([3, 4], low=1))


@case("full", draws=1)
def without_dims(b):
    two = b.op(b.name, shape=[], value=2.0, dtype="float32")
    return [b.op("multiply", b.input([4]), two), b.op("add", b.input([]), b.op("exp", two))]


@case("relu", draws=1)
def of_a_norm_that_is_also_an_output(b):
    statistics = (b.parameter([3], low=0.5) for _ in range(4))
    settings = {"momentum": 0.9, "epsilon": 1e-5, "data_format": "NCHW", "trainable_statistics": False}
    x = b.op(
        "batch_norm_", b.input([2, 3, 4, 5]), *statistics, is_test=True, use_global_stats=True, **settings
    )
    return [x, b.op(b.name, x)]


@case("conv2d", draws=1)
def twice_with_the_same_operands(b):
    x, weights = b.input([2, 4, 8, 8]), b.parameter([4, 4, 3, 3])
    return [b.op(b.name, x, weights, paddings=[reach] * 2, dilations=[reach] * 2) for reach in (1, 2)]


@case("group_norm", draws=1)
def with_the_channels_last_before_a_convolution(b):
    x = b.op(b.name, b.input([2, 5, 6, 4]), b.parameter([4]), b.parameter([4]), groups=2, data_format="NHWC")
    return b.op("conv2d", b.op("transpose", x, perm=[0, 3, 1, 2]), b.parameter([3, 4, 3, 3]))


@case("add", draws=1)
def of_bytes_that_overflow(b):
    return b.op(b.name, *(b.input([9], "uint8", 0, 255) for _ in range(2)))
