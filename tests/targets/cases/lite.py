"""Forms that Paddle Lite gets wrong on ARM, or at the second size, unless they are written another way."""

import numpy as np

from tests.targets.building import case
from tests.targets.cases import chains, control_flow


def image(b, channels, height=(7, 10), width=(8, 5)):
    return b.tensor([(1, 2), channels, height, width], b.array)


def convolved(b, x, outputs, side=3, op="conv2d", groups=1, **given):
    filters = b.parameter([outputs, x.shape[1] // groups, side, side], low=-0.2, high=0.2)
    return b.op(op, x, filters, groups=groups, **given)


def integers(b, dims, dtype, bound=2**30):
    return b.tensor(dims, lambda shape: b.array(shape, dtype, -bound, bound))


@case("conv2d", draws=1)
def at_a_second_size(b):
    x = image(b, 3)
    forms = [(3, 1, 1), (3, 2, 1), (3, 1, 0), (3, 2, 0), (5, 2, 2)]
    return [convolved(b, x, 8, side, strides=[step] * 2, paddings=[pad] * 2) for side, step, pad in forms]


@case("conv2d depthwise_conv2d", draws=1)
def with_same_padding(b):
    x, groups = image(b, 8), 8 if "depthwise" in b.name else 1
    forms = [(3, 1), (3, 2), (5, 2), (2, 3), (4, 1)]
    return [
        convolved(b, x, 8, side, b.name, groups, strides=[step] * 2, padding_algorithm="SAME")
        for side, step in forms
    ]


@case("depthwise_conv2d", draws=1)
def padded_unevenly(b):
    x = image(b, 4, (6, 8), (5, 8))
    return [convolved(b, x, 4, 3, b.name, 4, strides=[step] * 2, paddings=[0, 1, 0, 1]) for step in (1, 2)]


@case("conv2d", draws=1)
def with_filters_from_the_input(b):
    x = image(b, 4)
    return [
        b.op(b.name, x, b.tensor([6, 2, 3, 2], b.array), groups=2, strides=[2, 1], paddings=[1, 0, 2, 1]),
        b.op(b.name, x, b.tensor([(3, 5), 4, 1, 1], b.array)),
        b.op(b.name, b.tensor([1, 4, 5, 5], b.array), b.tensor([8, 4, 3, 3], b.array)),
    ]


@case("batch_norm", draws=1)
def with_statistics_from_the_input(b):
    vectors = [b.tensor([3], lambda shape: b.array(shape, low=0.5)) for _ in range(4)]
    given = {"is_test": True, "use_global_stats": True, "trainable_statistics": False}
    return b.op(b.name, image(b, 3), *vectors, momentum=0.9, epsilon=1e-3, data_format="NCHW", **given)


@case("hardswish", draws=1)
def after_kernels_that_lack_it(b):
    x = image(b, 4)
    spread = b.op("conv2d_transpose", x, b.parameter([4, 2, 2, 2]), [], output_padding=[], strides=[2, 2])
    return [b.op(b.name, each) for each in (spread, convolved(b, x, 4, groups=4))]


@case("relu6", draws=1)
def after_a_fused_activation(b):
    x = image(b, 4)
    starts = chains.biased(b, convolved(b, x, 4)), b.op("scale", x, 4.0)
    return [b.op("leaky_relu", b.op(b.name, each), negative_slope=0.5) for each in starts]


@case("conv2d", draws=1)
def before_a_wider_one(b):
    x = b.input([2, 2, 6, 6])
    pairs = [(8, 1, {}), (4, 3, {}), (8, 1, {"strides": [2, 2]})]
    return [convolved(b, convolved(b, x, 4), outputs, side, **given) for outputs, side, given in pairs]


@case("matmul", draws=1)
def unlike_a_dense_layer(b):
    def dense(x, matrix):
        return b.op("add", b.op(b.name, x, matrix), b.parameter([5]))

    rows = b.op("flatten", b.input([2, 2, 3, 4]), start_axis=1, stop_axis=2)
    return [dense(rows, b.parameter([4, 5])), dense(b.tensor([1, 4], b.array), b.tensor([4, 5], b.array))]


@case("multiply", draws=1)
def by_ones(b):
    one = b.op("full", shape=[1], value=1.0, dtype="float32")
    return b.op(b.name, b.op("tanh", b.input([2, 3])), one)


@case("maximum minimum remainder", draws=1)
def of_large_integers(b):
    pairs = [(integers(b, [(3, 2), 4], dtype), integers(b, [4], dtype)) for dtype in ("int32", "int64")]
    return [b.op("add", b.op(b.name, x, y), 1) for x, y in pairs]


@case("elementwise_pow", draws=1)
def of_a_base_that_broadcasts(b):
    bases, exponents = b.input(np.array([[-1], [1], [0]])), b.input(np.array([0, 1, 2, 63, 64, 101]))
    return [b.op(b.name, b.input([4], low=0.5), b.input([3, 4])), b.op(b.name, bases, exponents)]


@case("sum max min prod", draws=1)
def along_scattered_axes(b):
    forms = [([2, 3, 2, 3], [0, 2]), ([2, 3, 2, 3], [1, 2, 3]), ([3, 2], []), ([2, 3, 2], [1])]
    more = {"keepdim": False, "reduce_all": False} if b.name == "prod" else {}
    return [
        b.op(b.name, b.input(shape, dtype, -3, 4), axes, **more)
        for shape, axes in forms
        for dtype in ("float32", "int64")
    ]


@case("softplus mish softsign", draws=1)
def of_large_numbers(b):
    more = {"lambda": 20.0} if b.name == "mish" else {}
    return b.op(b.name, b.input(np.float32([-2000, -90, -1, 0, 19, 21, 90, 900, 2000] * 2)), **more)


@case("softmax", draws=1)
def after_a_subtraction(b):
    return b.op(b.name, b.op("subtract", b.input([2, 3, 4], low=-300, high=300), b.input([4])), axis=1)


@case("softmax", draws=1)
def reshaped_at_the_end(b):
    shares = b.op("softmax", b.input([2, 4], dynamic=()), axis=-1)
    return b.op("cos", shares), b.op("reshape", shares, [2, 4])


@case("squeeze", draws=1)
def reshaped_for_1001_classes(b):
    rows = b.op("squeeze", b.input([2, 1001, 1, 1], dynamic=()), [2, 3])
    return b.op("softmax", b.op("reshape", rows, [1, 1001, 2]), axis=-1)


@case("instance_norm", draws=1)
def of_nearly_constant_rows(b):
    """Their means are exact in float32, and their squares are not."""
    arrays = (8 + b.array(shape, "int32", 0, 64) / 256 for shape in ([2, 4, 16], [2, 4, 4, 4]))
    return [b.op("instance_norm", b.input(np.float32(each)), None, None, epsilon=1e-5) for each in arrays]


@case("pool2d", draws=1)
def adaptive_like_a_window(b):
    x, given = image(b, 2, (6, 2), (6, 2)), {"pooling_type": "avg", "adaptive": True, "data_format": "NCHW"}
    given |= {"strides": [1, 1], "paddings": [0, 0], "ceil_mode": False, "exclusive": True}
    given |= {"global_pooling": False, "padding_algorithm": "EXPLICIT"}
    return [b.op(b.name, x, [side] * 2, **given) for side in (2, 3)]


@case("grid_sample", draws=1)
def on_a_grid_of_another_size(b):
    x, grid = image(b, 3), b.tensor([(1, 2), (3, 9), 4, 2], lambda shape: b.array(shape, low=-3.5, high=3.5))
    modes = ("zeros", "border", "reflection")
    return [
        b.op(b.name, x, grid, padding_mode=mode, align_corners=flag)
        for mode in modes
        for flag in (False, True)
    ]


@case("split", draws=1)
def with_a_rest_that_changes(b):
    return b.results("builtin.split", b.op(b.name, b.tensor([2, (5, 8)], b.array), [2, -1, 1], 1))


@case("prior_box", draws=2)
def of_fractions(b):
    sizes = {"min_sizes": [2.5, 4.0], "max_sizes": [5.75, 9.0], "aspect_ratios": [2.0, 0.5, 3.0]}
    flags = dict.fromkeys(("flip", "clip", "min_max_aspect_ratios_order"), b.pick(True, False))
    operands = image(b, 1, (2, 3), (3, 2)), image(b, 1, (16, 24), (20, 12))
    types = [("float32", [-1, -1, b.pick(12, 10), 4])] * 2
    return b.results(b.name, *operands, variances=[0.1] * 4, types=types, **sizes, **flags)


@case("create_array", draws=1)
def filled_anew_at_each_run(b):
    body = '(%p) = "pd_op.add" (%a, %b) {} : (T, T) -> T\n' + control_flow.appended("p")
    text = f"""(%array) = "pd_op.create_array" () {{dtype:float32}} : () -> A
        {control_flow.loop(body).replace("%q", "%a")}
        (%first) = "pd_op.full_int_array" () {{value:[0],dtype:int64,place:Place(cpu)}} : () -> N
        (%read) = "pd_op.slice_array_dense" (%array, %first) {{}} : (A, N) -> T"""
    outputs = control_flow.written(b, 2, text, "%read")
    b.later["x"] = b.array([4, 3])
    b.later["y"] = b.array([4, 3])
    return outputs


@case("conv2d_transpose", draws=1)
def with_filters_that_change(b):
    x, filters = image(b, 4), b.tensor([4, 3, 3, 2], b.array)
    forms = [
        {"strides": [2, 3], "paddings": [1, 0], "output_padding": [1, 2], "groups": 2},
        {"dilations": [2, 1], "output_padding": []},
    ]
    return [b.op(b.name, x, filters, [], **given) for given in forms]


@case("pool2d", draws=1)
def with_a_window_past_the_edge(b):
    x, given = image(b, 2, (1, 1), (5, 8)), {"strides": [1, 2], "paddings": [0, 1], "ceil_mode": True}
    given |= {"exclusive": False, "data_format": "NCHW", "padding_algorithm": "EXPLICIT"}
    given |= {"global_pooling": False, "adaptive": False}
    return [b.op(b.name, x, [1, side], pooling_type=kind, **given) for kind, side in (("max", 2), ("avg", 3))]


@case("conv2d", draws=1)
def with_a_computed_pointwise_filter(b):
    """As `Conv1D` exports it."""
    filters = b.op("unsqueeze", b.op("assign", b.parameter([6, 4, 1])), [2])
    return b.op(b.name, image(b, 4), filters)
