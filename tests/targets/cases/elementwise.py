from tests.targets.building import case


@case("relu tanh sigmoid gelu hardsigmoid hardswish silu swish floor exp assign", draws=1)
def unary(b):
    return b.op(b.name, b.input(b.shape()))


@case("log sqrt", draws=1)
def positive(b):
    return b.op(b.name, b.input(b.shape(), low=0.1))


@case("add subtract multiply divide maximum minimum", draws=1)
@case("equal not_equal less_than less_equal greater_than greater_equal", draws=1)
def binary(b):
    shape = b.shape(3)
    return b.op(b.name, b.input(shape), b.input(shape[-1:]))


@case("floor_divide remainder", draws=1)
def whole(b):
    return b.op(b.name, b.input([3, 4], "int64", 0, 50), 7)


@case("logical_and logical_or", draws=1)
def logical(b):
    x, y = (b.op("less_than", b.input([3, 4]), 0.0) for _ in range(2))
    mask = b.op("logical_not", b.op(b.name, x, y))
    return b.op("where", mask, b.input([3, 4]), b.op("cast", mask, dtype="float32"))


@case("scale", draws=1)
def affine(b):
    return b.op("clip", b.op("scale", b.input([3, 4]), 2.0, bias=1.0), -1.0, 1.0)


@case("sum max", draws=1)
def reduce(b):
    return b.op(b.name, b.input([3, 4, 5]), [-1])


@case("topk", draws=1)
def best(b):
    x = b.input([3, 4])
    return [*b.results("topk", x, 2), b.op("one_hot", b.op("argmax", x, 1), 4), b.op("full_like", x, 2.0)]
