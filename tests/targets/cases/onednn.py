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
