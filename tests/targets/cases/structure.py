from tests.targets.building import case
from tests.targets.cases.control_flow import from_text


@case("data", draws=1)
def unused_input(b):
    _, x, _ = (b.input(b.shape()) for _ in range(3))
    return b.op("relu", x)


@case("fetch", draws=1)
def input_and_inner(b):
    x = b.input(b.shape())
    y = b.op("relu", x)
    return [x, y, b.op("tanh", y)]


@case("fetch", draws=1)
def parameter(b):
    return [b.parameter(b.shape()), b.op("relu", b.input(b.shape()))]


@case("fetch", draws=1)
def names(b):
    x = b.input(b.shape())
    for name, col, op in (("z", 0, "relu"), ("tmp_0", 1, "tanh"), ("输出 1", 2, "sigmoid")):
        b.op("fetch", b.op(op, x), name=name, col=col)
    return []


@case("builtin.parameter", draws=1)
def one_name_twice(b):
    parameter = '= "builtin.parameter" () {parameter_name:"w_0"} : () -> tensor<3xf32>'
    first, second = from_text(b, f"(%0) {parameter}\n(%1) {parameter}", "%0 %1")
    b.program.weights["w_0"] = b.array([3])
    return b.op("add", b.op("tanh", b.op("add", b.input([2, 3]), first)), second)


@case("builtin.parameter", draws=4)
def of_other_dtypes(b):
    dtype = b.pick("bool", "int64", "int32", "float64")
    b.parameter([2], dtype)  # unused
    return b.op("add", b.input([2, 3]), b.op("cast", b.parameter([3], dtype, 0, 5), dtype="float32"))
