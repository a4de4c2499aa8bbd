"""Single layers. Each takes the network and a value, and returns the next value."""

from functools import partial

import paddle
from paddle import nn
from paddle.nn import functional as F

from .network import dims, need

WIDTHS = (2, 3, 4, 4, 6, 8, 8, 8, 12, 16, 16, 32)
ACTIVATIONS = {
    **{
        name: getattr(F, name)
        for name in (
            *("relu", "relu6", "leaky_relu", "gelu", "silu", "swish", "sigmoid", "tanh", "hardswish"),
            *("hardsigmoid", "hardtanh", "elu", "selu", "celu", "mish", "softplus", "softsign"),
            *("log_sigmoid", "tanhshrink", "softshrink"),
        )
    },
    **{name: getattr(paddle, name) for name in ("abs", "square", "exp", "sin", "cos", "erf", "neg")},
    "gelu_tanh": partial(F.gelu, approximate=True),
    "leaky_relu_0.2": partial(F.leaky_relu, negative_slope=0.2),
    "elu_0.5": partial(F.elu, alpha=0.5),
    "softplus_2": partial(F.softplus, beta=2),
    "hardsigmoid_0.2": partial(F.hardsigmoid, slope=0.2, offset=0.5),
    "x*sigmoid": lambda x: x * F.sigmoid(x),
    "quick_gelu": lambda x: x * F.sigmoid(1.702 * x),
    "x*relu6(x+3)/6": lambda x: x * F.relu6(x + 3) / 6,
    "x*tanh(softplus)": lambda x: x * paddle.tanh(F.softplus(x)),
    "gelu_by_erf": lambda x: 0.5 * x * (1 + paddle.erf(x / 2**0.5)),
    "sqrt(abs+1)": lambda x: paddle.sqrt(x.abs() + 1),
    "log(square+1)": lambda x: paddle.log(x**2 + 1),
    "where": lambda x: paddle.where(x > 0, x, 0.1 * x),
}
USUAL_ACTIVATIONS = ("relu", "relu", "relu", "relu6", "hardswish", "gelu", "silu", "leaky_relu", "sigmoid")


def divisors(number):
    return [each for each in range(1, number + 1) if number % each == 0]


def of_rank(x, name):
    """The class of `nn` for the value's spatial dims."""
    need(x.spatial)
    return getattr(nn, name.format(len(x.spatial)))


def moved(net, x, layout):
    if x.layout == layout:
        return x
    need(sorted(x.layout) == sorted(layout))
    order = [x.layout.index(letter) for letter in layout]
    return net.step(f"to_{layout}", lambda t: t.transpose(order), x, layout=layout)


def channels_first(net, x):
    return moved(net, x, "NC" + x.layout[1:].replace("C", ""))


def channels_last(net, x):
    return moved(net, x, x.layout.replace("C", "") + "C")


def without(net, *names, probability=0.3):
    return {name: False for name in names if net.chance(probability)}


def activation(net, x):
    if net.chance(0.06):
        count = net.pick(1, x.channels)
        return net.call(nn.PReLU, x, count, data_format=x.layout)
    name = net.pick(*net.pick(USUAL_ACTIVATIONS, ACTIVATIONS))
    return net.step(name, ACTIVATIONS[name], x)


def convolution(net, x, width=None, keeps_size=False):
    kind, count = of_rank(x, "Conv{}D"), len(x.spatial)
    groups = net.pick(1, 1, 1, x.channels, net.pick(*divisors(x.channels)))
    if not width:
        width = net.pick(*WIDTHS) if groups == 1 else groups * net.pick(1, 1, 1, 2, x.channels // groups)
    kernel = [net.pick(1, 1, 3, 3, 3, 3, 5, 2, 7)] * count
    if net.chance(0.1):
        kernel[net.pick(0, -1)] = net.pick(1, 3)
    dilation = net.pick(1, 1, 1, 1, 2)
    reach = [dilation * (size - 1) for size in kernel]
    paddings = [[each // 2 for each in reach]] * 3 + ["SAME"] * (dilation == 1)
    if keeps_size:
        need(not any(each % 2 for each in reach))
    else:
        paddings += [0, "VALID", [net.pick(0, 1, 2) for _ in range(2 * count)]]
    options = {
        "stride": 1 if keeps_size else net.pick(1, 1, 1, 2, 2, [2, 1][:count]),
        "padding": net.pick(*paddings),
        "dilation": dilation,
        "groups": groups if width % groups == 0 else 1,
        **without(net, "bias_attr", probability=0.4),
    }
    if not keeps_size:
        need(all(min(x.sizes(axis)) > each for axis, each in zip(x.spatial, reach, strict=True)))
    return net.call(kind, x, x.channels, width, kernel, data_format=x.layout, **options)


def transposed_convolution(net, x):
    groups = net.pick(1, 1, 1, x.channels, net.pick(*divisors(x.channels)))
    kernel, stride, padding, extra = net.pick(
        (2, 2, 0, 0), (4, 2, 1, 0), (3, 2, 1, 1), (3, 2, 0, 0), (3, 1, 1, 0), (3, 2, "SAME", 0)
    )
    width = net.pick(*WIDTHS[:8]) if groups == 1 else x.channels
    options = {"groups": groups, "data_format": x.layout, **without(net, "bias_attr")}
    kind = of_rank(x, "Conv{}DTranspose")
    return net.call(kind, x, x.channels, width, kernel, stride, padding, extra, **options)


def linear(net, x, width=None):
    x = channels_last(net, x)
    return net.call(nn.Linear, x, x.channels, width or net.pick(*WIDTHS), **without(net, "bias_attr"))


def pool(net, x):
    x = x if x.rank == 4 else channels_first(net, x)
    options = {"data_format": x.layout} if x.rank == 4 else {}
    kernel, stride, padding = net.pick(
        (2, 2, 0), (2, 2, 0), (3, 2, 1), (3, 2, 0), (3, 1, 1), (2, 1, 0), (3, 2, "SAME"), (5, 1, 2), (2, 2, 1)
    )
    need(all(min(x.sizes(axis)) >= kernel for axis in x.spatial))
    options["ceil_mode"] = padding != "SAME" and 2 * padding < kernel and net.chance(0.35)
    if net.chance(0.5):
        return net.call(of_rank(x, "MaxPool{}D"), x, kernel, stride, padding, **options)
    options |= without(net, "exclusive")
    return net.call(of_rank(x, "AvgPool{}D"), x, kernel, stride, padding, **options)


def adaptive_pool(net, x):
    size = net.pick(1, 1, 2, 3, 4, [1, 4] if x.rank == 4 else 5)
    if x.rank == 4 and net.chance(0.75):
        return net.call(nn.AdaptiveAvgPool2D, x, size, data_format=x.layout)
    kind = of_rank(x, net.pick("AdaptiveAvgPool{}D", "AdaptiveMaxPool{}D"))
    return net.call(kind, channels_first(net, x), size)


def batch_norm(net, x):
    kind = nn.BatchNorm2D if x.rank == 4 else nn.BatchNorm1D
    options = without(net, "weight_attr", "bias_attr", probability=0.08)
    return net.call(kind, x, x.channels, epsilon=net.pick(1e-5, 1e-3), data_format=x.layout, **options)


def layer_norm(net, x):
    options = without(net, "weight_attr", "bias_attr", probability=0.2)
    if x.rank > 2 and len({tuple(shape[-2:]) for shape in x.shapes}) == 1 and net.chance(0.2):
        return net.call(nn.LayerNorm, x, x.shapes[0][-2:], **options)
    need(x.channels > 2)
    return net.call(nn.LayerNorm, channels_last(net, x), x.channels, net.pick(1e-5, 1e-6, 1e-3), **options)


def group_norm(net, x):
    need(x.spatial)
    options = without(net, "weight_attr", "bias_attr", probability=0.15)
    groups = net.pick(*divisors(x.channels))
    return net.call(nn.GroupNorm, x, groups, x.channels, data_format=x.layout, **options)


def instance_norm(net, x):
    options = {"weight_attr": False, "bias_attr": False} if net.chance(0.3) else {}
    return net.call(of_rank(x, "InstanceNorm{}D"), channels_first(net, x), x.channels, **options)


def written_norm(net, x):
    need(x.channels > 2)
    axis = net.pick(x.axis, x.axis - x.rank)
    scale, bias = net.weight(x.per_channel(), 1, 0.2), net.weight(x.per_channel())

    def standardized(t):
        centered = t - t.mean(axis, keepdim=True)
        return centered / paddle.sqrt(centered.pow(2).mean(axis, keepdim=True) + 1e-5)

    forms = {
        "rms_norm": lambda t: t * paddle.rsqrt(t.pow(2).mean(axis, keepdim=True) + 1e-6) * scale(),
        "rms_norm_by_division": lambda t: (
            scale() * (t / paddle.sqrt((t * t).mean(axis, keepdim=True) + 1e-6))
        ),
        "written_layer_norm": lambda t: standardized(t) * scale() + bias(),
        "standardize": standardized,
        "normalize": lambda t: F.normalize(t, axis=axis),
    }
    return one_of(net, forms, x)


def norm(net, x):
    kinds = (batch_norm, batch_norm, batch_norm, layer_norm, group_norm, instance_norm, written_norm)
    return net.pick(*kinds)(net, x)


def one_of(net, forms, *operands, detail="", layout=None):
    name = net.pick(*forms)
    return net.step(f"{name}{detail}", forms[name], *operands, layout=layout)


def affine(net, x):
    shape = net.pick([1], [1], [], x.per_channel(), [1] * x.axis + x.per_channel())
    scale, bias = net.weight(shape, 1, 0.3), net.weight(shape)
    forms = {
        "w*x+b": lambda t: scale() * t + bias(),
        "x*w+b": lambda t: t * scale() + bias(),
        "x*w": lambda t: t * scale(),
        "x+b": lambda t: t + bias(),
        "b+x": lambda t: bias() + t,
        "b-x": lambda t: bias() - t,
        "(x-b)/w": lambda t: (t - bias()) / scale(),
        "maximum(x,b)": lambda t: paddle.maximum(t, bias()),
    }
    return one_of(net, forms, x, detail=shape)


def scale(net, x):
    forms = {
        "x*0.5": lambda t: t * 0.5,
        "x/3": lambda t: t / 3,
        "x+1.5": lambda t: t + 1.5,
        "1-x": lambda t: 1 - t,
        "x*2-1": lambda t: t * 2 - 1,
        "scale": lambda t: paddle.scale(t, 1.5, 0.25),
        "scale_after_bias": lambda t: paddle.scale(t, -0.7, 0.5, bias_after_scale=False),
        "clip(-1,1)": lambda t: t.clip(-1, 1),
        "clip(0,6)": lambda t: t.clip(0, 6),
        "clip(min)": lambda t: t.clip(min=-0.3),
        "dropout": lambda t: F.dropout(t, 0.2, training=False),
        "downscaling_dropout": lambda t: F.dropout(t, 0.2, training=False, mode="downscale_in_infer"),
    }
    return one_of(net, forms, x)


def any_axis(net, x, first=0):
    return net.pick(*range(first, x.rank)) - net.pick(0, x.rank)


def softmax(net, x):
    axis = net.pick(-1, x.axis, any_axis(net, x))
    function = net.pick(F.softmax, F.softmax, F.softmax, F.log_softmax)
    return net.step(f"{function.__name__}({axis})", lambda t: function(t, axis), x)


def resizing(net, x):
    """Options of `interpolate`."""
    need(x.rank == 4)
    if net.chance(0.5):
        return {"mode": "nearest", "data_format": x.layout}
    options = net.pick({}, {}, {"align_corners": True}, {"align_mode": 1})
    return {"mode": "bilinear", "data_format": x.layout, **options}


def resize(net, x):
    size = [net.pick(4, 7, 8, 12), net.pick(5, 8, 16)]
    amount = net.pick(*({"scale_factor": each} for each in (2, 2, 0.5, 1.5, [2, 1])), {"size": size})
    need(all(min(x.sizes(axis)) > 1 for axis in x.spatial))
    return net.call(nn.Upsample, x, **amount, **resizing(net, x))


def resized_like(net, x, other):
    options, (height, width) = resizing(net, x), other.spatial
    forms = {
        "resize_to_shape": lambda t, u: F.interpolate(t, paddle.shape(u)[height : width + 1], **options),
        "resize_to_dims": lambda t, u: F.interpolate(t, [dims(u)[height], dims(u)[width]], **options),
    }
    return one_of(net, forms, x, other, detail=[*options.values()])


def pad(net, x):
    amounts = [net.pick(0, 1, 1, 2) for _ in range(2 * len(x.spatial))]
    mode = net.pick("constant", "constant", "reflect", "replicate")
    value = net.pick(0.0, 0.0, 0.5) if mode == "constant" else 0.0
    return net.call(of_rank(x, "Pad{}D"), x, amounts, mode, value, data_format=x.layout)


def shuffle(net, x):
    need(x.rank == 4)
    kind = net.pick(nn.PixelShuffle, nn.PixelShuffle, nn.PixelUnshuffle, nn.ChannelShuffle, None, None)
    if kind:
        return net.call(kind, x, 2, data_format=x.layout)
    x, count = channels_first(net, x), x.channels
    need(count % 2 == 0)

    def shuffled(t):
        batch, _, height, width = dims(t)
        groups = t.reshape([batch, 2, count // 2, height, width]).transpose([0, 2, 1, 3, 4])
        return groups.reshape([batch, count, height, width])

    return net.step("written_channel_shuffle", shuffled, x)


def transpose(net, x):
    need(x.spatial)
    if x.rank == 4 and net.chance(0.3):
        order = [0, 1, 3, 2] if x.axis == 1 else [0, 2, 1, 3]
        return net.step(f"transpose{order}", lambda t: t.transpose(order), x)
    return (channels_last if x.axis == 1 else channels_first)(net, x)


def flattened(net, x):
    """An image as a sequence."""
    need(x.rank == 4)
    count, (first, last) = x.channels, x.spatial

    def shape(batch, length):
        return [batch, count, length] if x.axis == 1 else [batch, length, count]

    forms = {
        "flatten": lambda t: t.flatten(first, last),
        "reshape(0,-1)": lambda t: t.reshape(shape(0, -1)),
        "reshape(n,h*w)": lambda t: t.reshape(shape(dims(t)[0], dims(t)[first] * dims(t)[last])),
        "reshape(-1,h*w)": lambda t: t.reshape(shape(-1, paddle.shape(t)[first] * paddle.shape(t)[last])),
    }
    return one_of(net, forms, x, layout=x.layout.replace("HW", "L"))


def reshape(net, x):
    if x.rank == 4 and net.chance(0.6):
        return flattened(net, x)
    if x.rank == 4 or (x.rank == 3 and net.chance(0.3)):
        return net.step("flatten(1)", lambda t: t.flatten(1), x, layout="NC")
    if x.rank == 2:
        return net.step("unsqueeze[2,3]", lambda t: t.unsqueeze([2, 3]), x, layout="NCHW")
    axis = x.spatial[0] + net.pick(0, 1)
    return net.step(f"unsqueeze({axis})", lambda t: t.unsqueeze(axis), x, layout=x.layout.replace("L", "HW"))


def without_axis(x, axis):
    return x.layout.replace(x.layout[axis], "").replace("H", "L").replace("W", "L")


def subscript(net, x):
    axis = net.pick(*range(1, x.rank))
    part = net.pick(slice(1, None), slice(-1), slice(None, None, 2), slice(1, -1), slice(4), slice(-3, None))
    layout = x.layout
    if axis != x.axis and net.chance(0.25):
        part, layout = net.pick(0, -1), without_axis(x, axis)
    index = (slice(None),) * axis + (part,)
    return net.step(f"axis{axis}[{part}]", lambda t: t[index], x, layout=layout)


def rearrange(net, x):
    axis = any_axis(net, x, 1)
    repeats = [2 if each == axis % x.rank else 1 for each in range(x.rank)]
    forms = {
        "flip": lambda t: t.flip([axis]),
        "roll": lambda t: t.roll(1, axis),
        "tile": lambda t: t.tile(repeats),
        "cumsum": lambda t: t.cumsum(axis),
        "stack_and_sum": lambda t: paddle.stack([t, F.relu(t)], axis).sum(axis),
    }
    return one_of(net, forms, x, detail=f"({axis})")


def reduction(net, x):
    name = net.pick("mean", "mean", "sum", "max", "min")
    axes = net.pick(x.spatial or [1], [net.pick(*range(1, x.rank))])
    keeps = x.axis in axes or net.chance(0.4)
    layout = x.layout if keeps else without_axis(x, axes[0]) if len(axes) == 1 else "NC"
    label = f"{name}({axes},keepdim={keeps})"
    return net.step(label, lambda t: getattr(t, name)(axes, keepdim=keeps), x, layout=layout)


def gate(net, x):
    need(x.channels % 2 == 0)

    def gated(function, t):
        first, second = t.chunk(2, x.axis)
        return function(first) * second

    forms = {
        "glu": lambda t: F.glu(t, x.axis),
        "swiglu": partial(gated, F.silu),
        "geglu": partial(gated, F.gelu),
    }
    return one_of(net, forms, x)


def recurrent(net, x):
    need(x.rank == 3 and max(x.sizes(x.spatial[0])) <= 24)
    x, kind = channels_last(net, x), net.pick(nn.LSTM, nn.GRU)
    direction, depth = net.pick("forward", "bidirect"), net.pick(1, 1, 2)
    layer = net.layer(kind(x.channels, net.pick(4, 8), depth, direction))
    return net.step(f"{kind.__name__}({depth},{direction})", lambda t: layer(t)[0], x)
