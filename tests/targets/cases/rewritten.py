"""Ops that some target lacks, and that others can express exactly."""

import numpy as np

from tests.targets.building import case
from tests.targets.cases.control_flow import written


@case("swiglu", draws=2)
def gated(b):
    x = b.input([2, 3, 6], low=-9, high=9)
    return b.op("swiglu", x, b.pick(None, b.input([2, 3, 6])))


@case("erf", draws=1)
def near_zero_and_far(b):
    return b.op("erf", b.input(np.float32([0, 1e-30, -1e-6, 1e-3, -0.4, 1.5, -3, 7, 1000, -np.inf])))


@case("argsort", draws=6)
def stable(b):
    numbers = b.array([3, 40], "int64", -3, 3).astype(b.pick("float32", "int64", "float32"))
    x = b.input(numbers, dynamic=b.pick((0,), (0, 1)))
    return [*b.results("argsort", x, axis=b.pick(1, -1, 0), descending=b.number > 2, stable=True)]


@case("bitwise_and bitwise_or bitwise_xor", draws=2)
def on_masks(b):
    dtype = b.pick("int64", "int32")
    one, other = (b.op("cast", b.input([2, 8], "bool"), dtype=dtype) for _ in range(2))
    outputs = [b.op(b.name, one, b.op(b.name, other, one))]
    if b.name == "bitwise_and":
        outputs += [
            b.op(b.name, one, b.op("bitwise_not", other)),
            b.op(b.name, b.input([2, 8], dtype, -9, 9), one),
        ]
    return outputs


@case("slice_array_dense")
def element_of_a_list(b):
    return written(
        b,
        0,
        f"""(%a) = "pd_op.create_array" () {{dtype:float32}} : () -> A
        (%b) = "pd_op.array_write_" (%a, %x, %zero) {{}} : (A, T, N) -> A
        (%c) = "pd_op.array_write_" (%a, %y, %one) {{}} : (A, T, N) -> A
        (%i) = "pd_op.full_int_array" () {{value:[{b.pick(0, 1, -1)}],dtype:int64,place:Place(cpu)}} : () -> N
        (%1) = "pd_op.slice_array_dense" (%a, %i) {{}} : (A, N) -> T""",
        "%1",
    )


@case("conv2d_transpose", draws=4)
def same_padding(b):
    x = b.input([2, 2, 6, 7], dynamic=b.pick((0,), (0, 2, 3)))
    filter, strides = (
        b.parameter([2, 3, *b.pick([3, 3], [4, 2], [1, 5])]),
        b.pick([2, 2], [3, 2], [1, 3], [2, 1]),
    )
    return b.op(b.name, x, filter, [], strides=strides, paddings=[0, 0], padding_algorithm="SAME")


@case("max_pool2d_with_index")
def one_axis_whole(b):
    x = b.input([2, 3, 5, 7], dynamic=(0, 3))
    sizes = b.pick([1, 3], [4, 1], [1, 1])
    return b.op(
        b.name,
        x,
        kernel_size=sizes,
        strides=[1, 1],
        paddings=[0, 0],
        global_pooling=False,
        adaptive=True,
        ceil_mode=False,
    )


@case("index_add")
def added_to_slices(b):
    axis, shape = b.pick(0, 1, -1), [4, 5, 3]
    shape[axis] = 4
    index = b.input(np.array([2, 0, 2, 1], b.pick("int64", "int32")), dynamic=b.pick((0,), ()))
    return b.op(b.name, b.input([4, 5, 3]), index, b.input(shape), axis=axis)


@case("pad3d", draws=2)
def of_an_image(b):
    """As `F.pad` exports it."""
    x = b.op("unsqueeze", b.input([2, 3, 4, 5], dynamic=(0, 3)), [2])
    given = {"mode": b.pick("reflect", "constant"), "pad_value": 1.5, "data_format": "NCDHW"}
    return b.op("squeeze", b.op(b.name, x, [1, 2, 0, 3, 0, 0], **given), [2])


@case("conv2d", draws=6)
def strided_after_others(b):
    """A runtime may move the strides of a filter of one pixel to the ops before it."""

    def pointwise(x, stride, padding):
        return b.op("conv2d", x, b.parameter([4, 4, 1, 1]), strides=[stride] * 2, paddings=[padding] * 2)

    x = b.op("conv2d", b.input([1, 4, 9, 9], dynamic=()), b.parameter([4, 4, 3, 3]))
    window = {"strides": [1, 1], "paddings": [0, 0], "pooling_type": "max", "data_format": "NCHW"}
    before = b.pick(
        lambda: x,
        lambda: pointwise(x, 1, 1),
        lambda: b.op(
            "add",
            *b.results("builtin.split", b.op("split_with_num", b.op("tile", x, [1, 2, 1, 1]), 1, num=2)),
        ),
        lambda: b.op("topk", x, 5),
        lambda: b.op("pool2d", x, [2, 2], **window),
        lambda: b.op("multiply", x, b.input([7], dynamic=())),
    )
    return pointwise(b.op("relu", before()), 2, int(b.number == 0))


@case("transpose", draws=4)
def there_and_back_across_a_reshape(b):
    x = b.op("transpose", b.input([2, 6, b.pick(1, 2), 4], dynamic=()), perm=[0, 3, 1, 2])
    x = b.op("transpose", b.op("conv2d", x, b.parameter([4, 4, 1, 1])), perm=[0, 2, 3, 1])
    x = b.op("relu", x) if b.number > 1 else x
    rows = b.op("flatten", x, start_axis=2, stop_axis=3) if b.number % 2 else b.op("squeeze", x, [2])
    return b.op("transpose", rows, perm=[0, 2, 1])


@case("layer_norm", draws=1)
def with_only_a_bias_on_dynamic_dims(b):
    x = b.input([2, 3, 4], dynamic=(0, 1))
    return b.op(b.name, x, None, b.parameter([12]), epsilon=1e-5, begin_norm_axis=1)


@case("matmul", draws=1)
def of_one_column_with_two_biases(b):
    column = b.op("matmul", b.input([2, 5, 6, 1], dynamic=()), b.parameter([1, 1]))
    image = b.op("transpose", b.op("add", column, b.parameter([1])), perm=[0, 3, 1, 2])
    return b.op("sin", b.op("add", image, b.parameter([1])))


@case("mish", draws=1)
def far_below_its_threshold(b):
    x = b.input(np.float32(np.linspace(-100, 30, 400)))
    return [b.op(b.name, x, **{"lambda": threshold}) for threshold in (1.25, 30.0)]


@case("cumprod", draws=1)
def along_a_static_axis(b):
    x, counts = b.input([2, 3, 5]), b.input([2, 6], "int64", -3, 4)
    return [b.op(b.name, each, dim=axis) for each, axis in ((x, 1), (x, -1), (counts, 1))]


@case("atan2", draws=1)
def in_each_quadrant(b):
    y, x = np.meshgrid(*[np.float32([-np.inf, -900, -1, -1e-3, -0.0, 0, 1e-3, 0.5, 1, 900, np.inf])] * 2)
    return b.op("atan2", b.input(y), b.input(x))


@case("pad", draws=1)
def with_infinity(b):
    return b.op(b.name, b.input([2, 3]), -np.inf, paddings=[0, 0, 1, 2])


@case("nearest_interp bilinear_interp", draws=2)
def by_an_inexact_scale(b):
    """In float32, 90 times 0.7 would reach 63."""
    x = b.tensor([1, 2, (90, 10), (9, 30)], b.array)
    given = {"interp_method": b.name.removesuffix("_interp"), "align_corners": False, "align_mode": 0}
    return b.op(b.name, x, None, None, None, scale=b.pick([0.7, 1 / 3], [0.35, 1.1]), **given)


@case(
    "tanh sigmoid silu swish gelu mish softplus logsigmoid elu selu celu hardswish erf tanh_shrink", draws=1
)
def saturated(b):
    """Also behind a sum, with which a runtime may fuse it."""
    x, y = (b.input(np.float32([[-101, 101, 3] * 7] * 2)) for _ in range(2))
    return [b.op(b.name, each) for each in (x, b.op("add", x, y), b.op("subtract", x, b.input([21])))]
