"""Seeded chains of common layers, since runtimes fuse neighbours. `PIRLS_CHAINS=N` tries more of them."""

import os

from tests.targets.building import case

ACTIVATIONS = "relu relu6 hardswish sigmoid tanh gelu silu abs"


def convolution(b, x):
    size, stride = b.draw.choice([(1, 1), (1, 1), (1, 2), (3, 1), (3, 2)])
    channels, groups = x.shape[1], b.draw.choice([1, 1, 1, x.shape[1]])
    weights = b.parameter([channels, channels // groups, size, size], low=-0.5, high=0.5)
    name = "depthwise_conv2d" if groups > 1 else "conv2d"
    out = b.op(name, x, weights, strides=[stride] * 2, paddings=[size // 2] * 2, groups=groups)
    return biased(b, out) if b.draw.random() < 0.5 else out


def biased(b, x):
    return b.op("add", x, b.op("reshape", b.parameter([x.shape[1]]), [1, -1, 1, 1]))


def normalised(b, x):
    statistics = [b.parameter([x.shape[1]], low=0.5, high=1.5) for _ in range(4)]
    return b.op("batch_norm", x, *statistics, is_test=True, use_global_stats=True)


def activated(b, x):
    return b.op(b.draw.choice(ACTIVATIONS.split()), x)


def scaled(b, x):
    bias, is_after = b.draw.choice([0, 0.3]), b.draw.random() < 0.7
    return b.op("scale", x, b.draw.choice([1, 0.5, -2]), bias=bias, bias_after_scale=is_after)


def squared(b, x):
    return b.op("pow", b.op("tanh", x), y=b.draw.choice([2.0, 3.0]))


def dense(b, x):
    product = b.op("matmul", x, b.parameter([x.shape[-1]] * 2, low=-0.5, high=0.5))
    return b.op("add", product, b.parameter([x.shape[-1]])) if b.draw.random() < 0.7 else product


def on_rows(b, x):
    _, channels, height, width = x.shape
    rows = b.op("reshape", x, b.draw.choice([[-1, channels * height, width], [-1, width]]))
    return b.op("reshape", dense(b, rows), [-1, channels, height, width])


def turned(b, x):
    return b.op("transpose", x, perm=b.draw.choice([[0, 1, 3, 2], [0, 2, 3, 1], [0, 2, 1, 3]]))


def joined(b, x):
    other = b.draw.choice([x, b.input([2, *x.shape[1:]]), b.parameter([1, x.shape[1], 1, 1])])
    return b.op(b.draw.choice(["add", "multiply", "subtract"]), *b.draw.sample([x, other], 2))


STEPS = (
    [convolution] * 3
    + [activated, scaled] * 2
    + [biased, normalised, squared, dense, on_rows, turned, joined]
)


@case("conv2d", draws=int(os.environ.get("PIRLS_CHAINS", 12)))
def in_a_chain(b):
    outputs = []
    for _ in range(4):
        x = b.input([2, 4, 6, 8])
        for step in (b.draw.choice([convolution, convolution, dense, turned]), *b.draw.choices(STEPS, k=3)):
            x = step(b, x)
        outputs.append(x)
    return outputs
