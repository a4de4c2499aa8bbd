"""Blocks of several layers, most of them with branches."""

import operator

import paddle
from paddle import nn
from paddle.nn import functional as F

from . import layers
from .layers import activation, channels_last, convolution, linear, moved, norm, one_of
from .network import dims, need

JOINS = (*[operator.add] * 6, operator.mul, operator.mul, operator.sub, paddle.maximum, paddle.minimum)


def finished(net, x):
    """With what usually follows a convolution or a linear layer."""
    for layer, probability in ((norm, 0.4), (layers.affine, 0.1), (activation, 0.55)):
        if net.chance(probability):
            x = layer(net, x)
    return x


def convolution_unit(net, x):
    return finished(net, net.pick(*[convolution] * 7, layers.transposed_convolution)(net, x))


def linear_unit(net, x):
    need(x.layout != "NCHW" or net.chance(0.3))
    return finished(net, linear(net, x))


def projected(net, x, width):
    """With other channels, and the same size and layout."""
    by_convolution = x.spatial and net.chance(0.25 if x.layout == "NLC" else 0.9)
    y = convolution(net, x, width, keeps_size=True) if by_convolution else linear(net, x, width)
    return moved(net, y, x.layout)


def branch(net, x, width):
    if net.chance(0.35):
        x = moved(net, finished(net, projected(net, x, net.pick(*layers.WIDTHS))), x.layout)
    return moved(net, finished(net, projected(net, x, width)), x.layout)


def joined(net, *pair, joins=JOINS):
    join = net.pick(*joins)
    return net.step(join.__name__, join, *net.pick(pair, pair[::-1]))


def residual(net, x):
    width = net.pick(x.channels, x.channels, net.pick(*layers.WIDTHS))
    y = joined(net, branch(net, x, width), x if width == x.channels else projected(net, x, width))
    return activation(net, y) if net.chance(0.4) else y


def concatenated(net, parts, axis):
    return net.step(f"concat({axis})", lambda *tensors: paddle.concat(tensors, axis), *parts)


def inception(net, x):
    width = net.pick(2, 4, 8, x.channels)
    parts = [branch(net, x, width) for _ in range(net.pick(1, 2, 2))]
    if len(parts) == 1 or net.chance(0.3):
        parts.insert(net.pick(0, 1), x)
    y = concatenated(net, parts, net.pick(x.axis, x.axis, x.axis - x.rank, layers.any_axis(net, x, 1)))
    return activation(net, y) if net.chance(0.4) else y


def split(net, x):
    need(x.channels > 2)
    sections = net.pick([1, -1], [x.channels - 2, 2], *[2] * (3 * (x.channels % 2 == 0)))
    parts = net.parts(f"split({sections})", lambda t: paddle.split(t, sections, x.axis), x)
    kept, changed = net.pick(parts, parts[::-1])
    changed = branch(net, changed, kept.channels)
    return concatenated(net, [kept, changed], x.axis) if net.chance(0.7) else joined(net, kept, changed)


def skip(net, x):
    """Joins any earlier value that can be made to fit."""
    earlier = [each for each in net.values[: x.index] if each.rank == x.rank]
    need(earlier := [each for each in earlier if each.samples[0].is_floating_point()])
    other = moved(net, net.pick(*earlier), x.layout)
    if any(x.sizes(axis) != other.sizes(axis) for axis in x.spatial):
        x = layers.resized_like(net, x, other)
    if net.chance(0.35):
        return concatenated(net, [x, other], x.axis)
    return joined(net, x, other if other.channels in (1, x.channels) else projected(net, other, x.channels))


def pyramid(net, x):
    need(x.rank == 4)
    coarse = net.pick(layers.pool, layers.adaptive_pool, convolution_unit)(net, x)
    coarse = projected(net, moved(net, coarse, x.layout), x.channels)
    return joined(net, layers.resized_like(net, coarse, x), x)


def squeeze_and_excite(net, x):
    need(x.spatial)
    if x.rank == 4 and net.chance(0.7):
        y = net.call(nn.AdaptiveAvgPool2D, x, 1, data_format=x.layout)
    else:
        axes = net.pick(x.spatial, x.spatial, [x.axis])
        y = net.step(f"mean({axes})", lambda t: t.mean(axes, keepdim=True), x)
    kind, count = layers.of_rank(x, "Conv{}D"), y.channels
    y = activation(net, net.call(kind, y, count, 4, 1, data_format=x.layout))
    y = net.call(kind, y, 4, count, 1, data_format=x.layout)
    y = one_of(net, {"sigmoid": F.sigmoid, "hardsigmoid": F.hardsigmoid}, y)
    return joined(net, x, y, joins=[operator.mul])


def on_tokens(block):
    """The block takes a sequence, so an image is flattened for it, and mostly restored."""

    def adapted(net, x):
        need(x.spatial)
        tokens = channels_last(net, layers.flattened(net, x) if x.rank == 4 else x)
        need(max(tokens.sizes(1)) <= 200 and min(tokens.sizes(1)) > 1)
        y = block(net, tokens)
        if x.rank == 3 or net.chance(0.3):
            return y
        y = moved(net, y, x.layout.replace("HW", "L"))

        def restored(t, image):
            return t.reshape([y.channels if axis == x.axis else n for axis, n in enumerate(dims(image))])

        return net.step("unflatten", restored, y, x, layout=x.layout)

    return adapted


@on_tokens
def library_attention(net, x):
    heads = net.pick(*layers.divisors(x.channels)[:3])
    if net.chance(0.5):
        y = net.call(nn.MultiHeadAttention, x, x.channels, heads, **layers.without(net, "bias_attr"))
        return joined(net, x, y) if net.chance(0.6) else y
    options = {"activation": net.pick("relu", "gelu"), "normalize_before": net.chance(0.5)}
    return net.call(nn.TransformerEncoderLayer, x, x.channels, heads, 8, **options)


@on_tokens
def written_attention(net, x):
    count, heads = x.channels, net.pick(*layers.divisors(x.channels)[:3])
    size, bias = count // heads, layers.without(net, "bias_attr")
    is_fused, is_causal, scales_query, transposes = (net.chance(each) for each in (0.5, 0.25, 0.4, 0.5))
    widths = [3 * count] if is_fused else [count] * 3
    projections = [net.layer(nn.Linear(count, width, **bias)) for width in widths]

    def attended(t):
        batch, length, _ = dims(t)
        if is_fused and scales_query:
            thirds = projections[0](t).chunk(3, -1)
            q, k, v = (each.reshape([batch, -1, heads, size]).transpose([0, 2, 1, 3]) for each in thirds)
        elif is_fused:
            all_three = projections[0](t).reshape([batch, length, 3, heads, size]).transpose([2, 0, 3, 1, 4])
            q, k, v = all_three[0], all_three[1], all_three[2]
        else:
            q, k, v = (each(t).reshape([0, 0, heads, size]).transpose([0, 2, 1, 3]) for each in projections)
        q = q * size**-0.5 if scales_query else q
        scores = q @ k.transpose([0, 1, 3, 2]) if transposes else paddle.matmul(q, k, transpose_y=True)
        scores = scores if scales_query else scores / size**0.5
        if is_causal:
            scores = scores + paddle.triu(paddle.full([length, length], -1e4), 1)
        return (F.softmax(scores) @ v).transpose([0, 2, 1, 3]).reshape([batch, length, count])

    label = f"attention({heads=},{is_fused=},{is_causal=},{scales_query=},{transposes=})"
    y = net.step(label, attended, x)
    y = linear(net, y, count) if net.chance(0.7) else y
    return joined(net, x, y) if net.chance(0.6) else y


def product(net, x):
    """Of two activations."""
    need(x.spatial)
    y = net.pick(x, branch(net, x, x.channels))
    swap = [*range(x.rank - 2), x.rank - 1, x.rank - 2]
    forms = {
        "x@y.T": lambda t, u: paddle.matmul(t, u, transpose_y=True) * 0.25,
        "x.T@y": lambda t, u: paddle.matmul(t, u, transpose_x=True) * 0.25,
        "x@transpose(y)": lambda t, u: t @ u.transpose(swap),
        "softmax(x@y.T)@y": lambda t, u: F.softmax(paddle.matmul(t, u, transpose_y=True) / 4) @ u,
    }
    if x.rank == 3:
        forms["bmm"] = lambda t, u: paddle.bmm(t.transpose(swap), u) / 4
        forms["einsum"] = lambda t, u: paddle.einsum("bik,bjk->bij", t, u) / 4
    return one_of(net, forms, x, y)


def matrix(net, x):
    """A weight on the last axis, whatever that holds."""
    need(len(x.sizes(-1)) == 1)
    count, width = x.shapes[0][-1], net.pick(4, 5, 8)
    weight, bias = net.weight([count, width], 0, count**-0.5), net.weight([width])
    forms = {"x@w": lambda t: t @ weight(), "x@w+b": lambda t: t @ weight() + bias()}
    return one_of(net, forms, x)


def tied(net, x):
    if x.spatial and net.chance(0.35):
        kind = layers.of_rank(x, "Conv{}D")
        shared = net.layer(kind(x.channels, x.channels, 3, padding=1, data_format=x.layout))
        y = moved(net, finished(net, net.step("shared_conv", shared, x)), x.layout)
        return finished(net, net.step("shared_conv", shared, y))
    x = channels_last(net, x)
    shared = net.layer(nn.Linear(x.channels, net.pick(x.channels, 8), **layers.without(net, "bias_attr")))
    forms = {
        "shared_linear": shared,
        "x@shared.T": lambda t: paddle.matmul(t, shared.weight, transpose_y=True),
        "x@transpose(shared)": lambda t: t @ shared.weight.transpose([1, 0]),
        "linear(shared.t())": lambda t: F.linear(t, shared.weight.t()),
    }
    return one_of(net, forms, activation(net, net.step("shared_linear", shared, x)))
