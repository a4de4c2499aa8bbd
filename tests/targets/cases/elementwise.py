from tests.targets.building import case


@case("relu tanh sigmoid", draws=2)
def unary(b):
    return b.op(b.name, b.input(b.shape()))


@case("add")
def binary(b):
    shape = b.shape(3)
    return b.op(
        b.name,
        b.input(shape),
        b.pick(b.input, b.parameter)(b.pick(shape, shape[-1:], [shape[1], 1]), dtype="float32"),
    )
