"""Layers to export. Each builder returns a layer and its input specs."""

from functools import partial

import paddle
from paddle import nn
from paddle.static import InputSpec


class Calls(nn.Layer):
    """A layer around a function, which gets the given sublayers after its input."""

    def __init__(self, function, *layers):
        super().__init__()
        self.function = function
        self.layers = nn.LayerList(layers)

    def forward(self, x):
        return self.function(x, *self.layers)


def vision(name, size=224):
    return getattr(paddle.vision.models, name)(num_classes=10), [
        InputSpec([None, 3, size, size], name="image")
    ]


def recurrent(kind, **options):
    return kind(8, 16, num_layers=2, **options), [InputSpec([None, None, 8], name="steps")]


def cell(kind):
    return nn.BiRNN(kind(8, 16), kind(8, 16)), [InputSpec([None, None, 8], name="steps")]


def transformer():
    specs = [InputSpec([None, None, 16], name=name) for name in ("source", "target")]
    return nn.Transformer(16, 2, 1, 1, 32, activation="gelu"), specs


def upsampler():
    layers = nn.Sequential(
        nn.Conv2DTranspose(4, 8, 3, stride=2),
        nn.GroupNorm(2, 8),
        nn.PReLU(8),
        nn.Upsample(scale_factor=1.5, mode="bilinear"),
        nn.InstanceNorm2D(8),
        nn.PixelShuffle(2),
        nn.Pad2D([1, 2, 1, 2], mode="reflect"),
        nn.LocalResponseNorm(3),
        nn.AdaptiveMaxPool2D(4),
    )
    return layers, [InputSpec([None, 4, 8, 8], name="图像")]


def nested_control(x, linear):
    outer = paddle.zeros([1], "int64")
    while outer < 3:
        if x.mean() > 0:
            inner = paddle.zeros([1], "int64")
            while inner < outer:
                x = linear(x)
                inner += 1
        elif x.max() > 1:
            x = x / 3
        else:
            x = -x
        outer += 1
    return x, outer


def early_exits(x):
    for step in range(paddle.shape(x)[0]):
        if x[step].sum() > 10:
            break
        if x[step].sum() < 0:
            continue
        x = x + 0.1
    if x.min() > 0:
        return x.sqrt()
    return x


def if_without_results(x):
    if x.sum() > 0:
        paddle.static.Print(x, message='a "positive" sum')
    return x + 1


def growing_loop(x):
    rows = paddle.ones([2, 4])
    while paddle.shape(rows)[0] < paddle.shape(x)[0]:
        rows = paddle.concat([rows, rows])
    return nn.functional.relu(rows)


def uneven_branches(x):
    return paddle.static.nn.cond(x.sum() > 0, lambda: paddle.ones([2, 3]), lambda: paddle.zeros([4, 3]))


def list_in_loop(x):
    rows = []
    for step in range(paddle.shape(x)[0]):
        rows.append(x[step] * 2)
    return paddle.stack(rows)


def control(function, *layer_builders):
    return Calls(function, *(build() for build in layer_builders)), [InputSpec([None, 4], name="x")]


PROGRAMS = {
    "squeezenet1_1": partial(vision, "squeezenet1_1"),
    "shufflenet_v2_x0_25": partial(vision, "shufflenet_v2_x0_25"),
    "mobilenet_v1": partial(vision, "mobilenet_v1"),
    "gru": partial(recurrent, nn.GRU, direction="bidirect"),
    "simple_rnn": partial(recurrent, nn.SimpleRNN, time_major=True),
    "lstm_cells": partial(cell, nn.LSTMCell),
    "transformer": transformer,
    "upsampler": upsampler,
    "nested_control": partial(control, nested_control, partial(nn.Linear, 4, 4)),
    **{
        function.__name__: partial(control, function)
        for function in (early_exits, if_without_results, growing_loop, uneven_branches, list_in_loop)
    },
}

LARGE_PROGRAMS = {
    "gru_cells": partial(cell, nn.GRUCell),
    "inception_v3": partial(vision, "inception_v3", 299),
    **{
        name: partial(vision, name)
        for name in (
            "alexnet",
            "densenet121",
            "googlenet",
            "mobilenet_v2",
            "resnext50_32x4d",
            "shufflenet_v2_swish",
        )
    },
}
