from tests.targets.building import case


def fresh(b, shape=None):
    return b.op("tanh", b.input(shape or b.shape(2)))


@case("relu_ tanh_ sigmoid_ exp_ assign_ share_data_ share_data", draws=1)
def later_readers_see_the_write(b):
    x = fresh(b)
    before = b.op("sigmoid", x)
    result = b.op(b.name, x, types=[(x.dtype, x.shape)])
    return [before, b.op("add", x, result)]


@case("add_ subtract_ multiply_", draws=1)
def twice(b):
    x, y = fresh(b, [3, 4]), b.input([4])
    b.op(b.name, x, y)
    b.op(b.name, x, y)
    return x


@case("scale_", draws=1)
def constant_is_not_folded(b):
    factor = b.op("full", shape=[1], value=2.0, dtype="float32", place="cpu")
    x = b.input(b.shape())
    b.op("scale_", factor, 3.0, bias=1.0)
    return b.op("scale", x, factor)


@case("assign_value_", draws=2)
def overwritten(b):
    dtype = b.pick("float32", "int64")
    x = b.op("full", shape=[3], value=0.0, dtype=dtype, place="cpu")
    b.op(b.name, x, shape=[3], dtype=dtype, values=[4.0, -1.0, 500.0])
    return b.op("add", b.input([2, 3], dtype), x)


@case("assign_out_", draws=1)
def copied(b):
    x, y = fresh(b, [2, 3]), fresh(b, [2, 3])
    before = b.op("relu", y)
    b.op(b.name, x, y)
    b.op("relu_", x)
    return [before, x, y]


@case("full_", draws=1)
def refilled(b):
    x = fresh(b, [2, 3])
    before = b.op("relu", x)
    b.op(b.name, x, shape=[2, 3], value=1.5, dtype="float32", place="cpu", types=[("float32", [2, 3])])
    return b.op("add", before, x)


@case("fill fill_", draws=1)
def filled(b):
    x = fresh(b)
    return b.op("add", b.op("relu", x), b.op(b.name, x, 0.25))


@case("increment increment_", draws=2)
def counted(b):
    x = b.input([1], b.pick("float32", "int64"), dynamic=())
    return b.op(b.name, b.op("add", x, x), value=b.pick(0.5, 2.0))


@case("reshape_", draws=1)
def reshaped(b):
    return b.op("relu", b.op(b.name, fresh(b, [4, 6]), [-1, 3]))
