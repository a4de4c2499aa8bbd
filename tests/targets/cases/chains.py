"""Seeded chains of common layers, since runtimes fuse neighbours. `PIRLS_CHAINS=N` tries more of them."""

import os
from math import prod

from tests.targets.building import case

DRAWS = int(os.environ.get("PIRLS_CHAINS", 12))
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


@case("conv2d", draws=DRAWS)
def in_a_chain(b):
    outputs = []
    for _ in range(4):
        x = b.input([2, 4, 6, 8])
        for step in (b.draw.choice([convolution, convolution, dense, turned]), *b.draw.choices(STEPS, k=3)):
            x = step(b, x)
        outputs.append(x)
    return outputs


def padded(b, x):
    amounts, mode = b.draw.choices([0, 1], k=4), b.draw.choice(["constant", "reflect", "replicate"])
    return b.op("squeeze", b.op("pad3d", b.op("unsqueeze", x, [2]), [*amounts, 0, 0], mode=mode), [2])


def pooled(b, x):
    given = {"pooling_type": b.draw.choice(["avg", "max"]), "strides": [1, 1], "paddings": [1, 1]}
    return b.op("pool2d", x, [3, 3], data_format="NCHW", **given)


def resized(b, x):
    method = b.draw.choice(["nearest", "bilinear"])
    given = {"scale": [2.0, 2.0], "interp_method": method, "align_corners": False, "align_mode": 0}
    return b.op(f"{method}_interp", x, None, None, None, data_format="NCHW", **given)


def regrouped(b, x):
    """Through other ranks, as attention does with its heads and windows."""
    _, *dims = x.shape
    for _ in range(b.draw.randint(1, 2)):
        halves = [
            part for dim in dims for part in b.draw.choice([[dim], [dim] if dim % 2 else [2, dim // 2]])
        ]
        parts = b.draw.choice([halves if len(halves) < 6 else dims] * 2 + [[prod(dims[:2]), dims[2]]])
        order = b.draw.sample(range(1, len(parts) + 1), len(parts))
        x = b.op("transpose", b.op("reshape", x, [-1, *parts]), perm=[0, *order])
    return b.op("reshape", x, [-1, *dims])


def standardised(b, x):
    name = b.draw.choice(["instance_norm", "group_norm", "layer_norm"])
    size = x.shape[-1 if name == "layer_norm" else 1]
    given = {"group_norm": {"groups": 1}, "layer_norm": {"begin_norm_axis": 3}}.get(name, {})
    return b.op(name, x, b.parameter([size]), b.parameter([size]), epsilon=0.001, **given)


def gated(b, x):
    axes, name = b.draw.choice([[2, 3], [1], [-1]]), b.draw.choice(["mean", "max", "sum"])
    gate = b.op(name, x, axes, keepdim=True)
    return b.op(b.draw.choice(["add", "multiply"]), *b.draw.sample([x, gate], 2))


def weighed(b, x):
    return b.op("softmax", x, axis=b.draw.choice([1, 2, -1]))


def attended(b, x):
    keys = b.op("transpose", x, perm=[0, 1, 3, 2])
    return b.op("matmul", weighed(b, scaled(b, b.op("matmul", x, keys))), x)


def rejoined(b, x):
    axis = b.draw.randint(1, 3)
    front, back = (b.op("slice", x, [start], [end], axes=[axis]) for start, end in ((0, 1), (1, 99)))
    return b.op("concat", [activated(b, back), front], axis)


def masked(b, x):
    is_above = b.op("greater_than", x, b.parameter(b.draw.choice([[1], [x.shape[1], 1, 1]])))
    return b.op("multiply", b.op("cast", is_above, dtype="float32"), x)


MORE_STEPS = [
    padded,
    pooled,
    resized,
    regrouped,
    regrouped,
    standardised,
    gated,
    weighed,
    attended,
    rejoined,
    masked,
]


@case("fetch", draws=DRAWS // 2)
def in_a_varied_chain(b):
    outputs = []
    for _ in range(4):
        x = b.input([2, 4, 6, 8], dynamic=b.pick((0,), ()))
        for _ in range(4):
            if min(x.shape[1:]) > 1:
                x = b.draw.choice(b.draw.choice([STEPS, MORE_STEPS, MORE_STEPS]))(b, x)
        outputs.append(x)
    return outputs
