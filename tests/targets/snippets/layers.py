"""The links of the chains in which families meet."""

from functools import partial

from tests.targets.drawing import require
from tests.targets.pairing import snippets


def size(x, axis):
    require(len(x.shape) > max(axis, 0) and x.shape[axis] > 0)
    return x.shape[axis]


def convolved(b, x, name="conv2d", side=3, stride=1, groups=1, is_fed=False):
    sides, channels = 3 if "3d" in name else 2, size(x, 1)
    require(len(x.shape) == sides + 2)
    groups = channels if "depthwise" in name else groups
    require(channels % groups == 0)
    array = b.array([channels, channels // groups, *[side] * sides], low=-0.4, high=0.4)
    filter = b.input(array, dynamic=()) if is_fed else b.parameter(array)
    window = {"strides": [stride] * sides, "paddings": [side // 2] * sides, "groups": groups}
    return b.op(name, x, filter, *[[]] * ("transpose" in name), **window)


def tied(b, x):
    first = convolved(b, x)
    return b.op("conv2d", first, first.op.operands[1], paddings=[1, 1])


def by_channel(b, x, low=-1):
    return b.parameter([1, size(x, 1), *[1] * (len(x.shape) - 2)], low=low, high=1.5)


def biased(b, x):
    """As an export has it."""
    return b.op("add", x, b.op("reshape", b.parameter([size(x, 1)]), [1, -1, *[1] * (len(x.shape) - 2)]))


def other(b, x):
    """A second branch of the same shape. It is an input of its own where the sizes are known."""
    if -1 in x.shape[1:] or "to matrix" in b.steps:
        return b.op("sin", x)
    return b.op("sin", b.tensor([b.batch if dim < 0 else dim for dim in x.shape], b.array))


def batch_normed(b, x):
    statistics = [b.parameter([size(x, 1)], low=0.5, high=1.5) for _ in range(4)]
    return b.op("batch_norm_", x, *statistics, is_test=True, use_global_stats=True)


def normed(name, axis, b, x, **given):
    require(len(x.shape) > 2 * (axis > 0) and x.shape[-1] not in (1, 2, 3))
    given |= {"begin_norm_axis": len(x.shape) - 1} if axis < 0 else {}
    return b.op(name, x, b.parameter([size(x, axis)]), b.parameter([size(x, axis)]), epsilon=0.01, **given)


def pooled(b, x, side, kind, stride=1, **more):
    require(len(x.shape) == 4)
    window = {"strides": [stride] * 2, "paddings": [side // 2] * 2, "pooling_type": kind}
    return b.op("pool2d", x, [side] * 2, data_format="NCHW", **window, **more)


def resized(method, b, x):
    require(len(x.shape) == 4)
    given = {"scale": [2.0, 2.0], "interp_method": method, "align_corners": False, "align_mode": 0}
    return b.op(f"{method}_interp", x, None, None, None, data_format="NCHW", **given)


def padded(b, x):
    require(len(x.shape) in (4, 5))
    if len(x.shape) == 5:
        return b.op("pad3d", x, [1, 0, 0, 1, 0, 0])
    return b.op("squeeze", b.op("pad3d", b.op("unsqueeze", x, [2]), [1, 0, 0, 1, 0, 0]), [2])


def halves(b, x, name, *sections, **given):
    require(size(x, 1) % 2 == 0)
    return b.results("builtin.split", b.op(name, x, *sections, 1, **given))[1]


def turned(b, x, is_last_two=True):
    *front, last = range(len(x.shape))
    require(front)
    return b.op(
        "transpose",
        x,
        perm=[*front[:-1], last, front[-1]] if is_last_two else [0, *front[2:], last, 1][: last + 1],
    )


def squeezed(b, x):
    x = x if 1 in x.shape else b.op("unsqueeze", x, [1])
    return b.op("squeeze", x, [x.shape.index(1)])


def plain(name, *operands, **attributes):
    return lambda b, x: b.op(name, x, *operands, **attributes)


_UNARY = "relu relu6 hardswish hardsigmoid sigmoid tanh gelu silu swish elu softplus abs sqrt square cos erf"
snippets({name: plain(name) for name in [*_UNARY.split(), "assign", "exp"]})
snippets(
    {name: lambda b, x, name=name: b.op(name, x, other(b, x)) for name in ("add", "multiply", "maximum")}
)
snippets({name: plain(name, [-1], keepdim=True) for name in ("sum", "max", "min")})
snippets({method: partial(resized, method) for method in ("nearest", "bilinear")})
snippets(
    {
        "conv": convolved,
        "pointwise conv": partial(convolved, side=1),
        "strided conv": partial(convolved, stride=2),
        "grouped conv": partial(convolved, groups=2),
        "depthwise conv": partial(convolved, name="depthwise_conv2d"),
        "transposed conv": partial(convolved, name="conv2d_transpose", stride=2),
        "fed conv": partial(convolved, is_fed=True),
        "grouped transposed conv": partial(convolved, name="conv2d_transpose", groups=2),
        "tied convs": tied,
        "conv3d": partial(convolved, name="conv3d"),
        "dense": lambda b, x: b.op("matmul", x, b.parameter([size(x, -1)] * 2, low=-0.4, high=0.4)),
        "turned dense": lambda b, x: b.op("matmul", x, b.parameter([4, size(x, -1)]), transpose_y=True),
        "product": lambda b, x: b.op("matmul", x, other(b, x), transpose_y=True),
        "bias": biased,
        "channel bias": lambda b, x: b.op("add", x, by_channel(b, x)),
        "row bias": lambda b, x: b.op("add", x, b.parameter([size(x, -1)])),
        "bias first": lambda b, x: b.op("add", by_channel(b, x), x),
        "number bias": lambda b, x: b.op("add", x, b.parameter([1])),
        "channel factor": lambda b, x: b.op("multiply", x, by_channel(b, x)),
        "number factor": plain("multiply", 1.5),
        "subtrahend": lambda b, x: b.op("subtract", other(b, x), x),
        "divide": lambda b, x: b.op("divide", x, by_channel(b, x, low=0.5)),
        "residual": lambda b, x: b.op("add", x, b.op("tanh", x)),
        "gate": lambda b, x: b.op("multiply", x, b.op("mean", other(b, x), [-1], keepdim=True)),
        "add_n": lambda b, x: b.op("add_n", [x, other(b, x)]),
        "batch norm": batch_normed,
        "layer norm": partial(normed, "layer_norm", -1),
        "group norm": partial(normed, "group_norm", 1, groups=1),
        "instance norm": partial(normed, "instance_norm", 1),
        "leaky_relu": plain("leaky_relu", negative_slope=0.125),
        "prelu": lambda b, x: b.op("prelu", x, b.parameter([size(x, 1)]), mode="channel"),
        "mish": plain("mish", **{"lambda": 20.0}),
        "pow": plain("pow", y=2.0),
        "clip": plain("clip", -0.5, 1.0),
        "scale": plain("scale", -2.0, bias=0.3),
        "scale alone": plain("scale", 0.5),
        "scale last": plain("scale", 1.5, bias=0.3, bias_after_scale=False),
        "softmax": plain("softmax", axis=-1),
        "channel softmax": plain("softmax", axis=1),
        "mean": plain("mean", [-1, -2], keepdim=True),
        "cumsum": plain("cumsum", -1),
        "max pool": partial(pooled, side=3, kind="max", stride=2),
        "average pool": partial(pooled, side=3, kind="avg"),
        "global pool": partial(pooled, side=1, kind="avg", adaptive=True),
        "pad3d": padded,
        "pad": lambda b, x: b.op("pad", x, 0.0, paddings=[0, 0] * (len(x.shape) - 1) + [1, 1]),
        "transpose": turned,
        "channels last": partial(turned, is_last_two=False),
        "reshape": lambda b, x: b.op("reshape", x, [0, size(x, 1) // 2 or 1, -1]),
        "to matrix": lambda b, x: b.op("reshape", x, [-1, size(x, -1)]),
        "flatten": plain("flatten", start_axis=1, stop_axis=-1),
        "unsqueeze": plain("unsqueeze", [2]),
        "squeeze": squeezed,
        "partial squeeze": lambda b, x: squeezed(b, b.op("unsqueeze", x, [1, 2])),
        "expand": lambda b, x: b.op("expand", x, [2, *[-1] * len(x.shape)]),
        "tile": plain("tile", [2]),
        "slice": plain("slice", [0], [2], axes=[1]),
        "concat": lambda b, x: b.op("concat", [x, other(b, x)], 1),
        "stack": lambda b, x: b.op("stack", [x, other(b, x)], axis=1),
        "split": lambda b, x: halves(b, x, "split", [1, size(x, 1) - 1]),
        "split evenly": lambda b, x: halves(b, x, "split_with_num", num=2),
        "gather": lambda b, x: b.op("gather", x, [size(x, 1) - 1, 0], 1),
        "mask": lambda b, x: b.op("cast", b.op("greater_than", x, 0.3), dtype="float32"),
        "where": lambda b, x: b.op("where", b.op("less_than", x, 0.3), x, other(b, x)),
        "whole": lambda b, x: b.op("cast", b.op("cast", x, dtype="int32"), dtype="float32"),
        "by its shape": lambda b, x: b.op("reshape", x, b.op("shape64", other(b, x))),
    }
)
