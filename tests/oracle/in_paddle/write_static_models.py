"""write_static_models.py PATH: write a JSON object with the text of small models whose dims are all known."""

import json
import sys
from pathlib import Path

import paddle
from paddle import nn
from paddle.nn import functional as F
from paddle.static import data


def apply(x, *layers):
    model = nn.Sequential(*layers)
    model.eval()
    return model(x)


def classifier():
    return apply(
        data("image", [2, 1, 16, 16]),
        *(nn.Conv2D(1, 4, 3, padding=1), nn.BatchNorm2D(4), nn.ReLU(), nn.MaxPool2D(2, 2)),
        *(nn.Conv2D(4, 6, 5, groups=2), nn.Hardswish(), nn.AvgPool2D(2, 2)),
        *(nn.Flatten(), nn.Linear(24, 8), nn.Dropout(0.2), nn.Softmax()),
    )


def transformer():
    x = apply(data("tokens", [2, 5], "int64"), nn.Embedding(12, 8))
    x = apply(x, nn.TransformerEncoderLayer(8, 2, 16, dropout=0, activation="gelu"))
    return paddle.argmax(x[:, 0], axis=-1)


def detector():
    fine = apply(data("image", [1, 3, 16, 16]), nn.Conv2D(3, 4, 3, 2, 1, bias_attr=False), nn.Silu())
    coarse = apply(fine, nn.Conv2D(4, 4, 3, 2, 1, groups=4, bias_attr=False))
    gate = F.hardsigmoid(F.adaptive_avg_pool2d(coarse, 1))
    merged = paddle.concat([fine, F.interpolate(coarse * gate, scale_factor=2)], axis=1)
    boxes, scores = paddle.split(merged.reshape([1, 8, -1]).transpose([0, 2, 1]), [4, 4], axis=2)
    best, at = paddle.topk(F.sigmoid(scores).max(axis=-1), 5)
    boxes = paddle.gather(boxes.squeeze(0).clip(0, 16), at.flatten())
    return boxes * paddle.tile(best.reshape([5, 1]), [1, 4]) + paddle.full([5, 4], 0.5)


def recurrent():
    x = apply(data("signal", [2, 3, 9]), nn.Conv1D(3, 4, 3, dilation=2)).transpose([0, 2, 1])
    steps, _ = nn.LSTM(4, 6)(x)
    last, _ = nn.GRUCell(6, 3)(steps[:, -1], paddle.zeros([2, 3]))
    return F.log_softmax(paddle.stack([last, last.cumsum(1)]).mean(0))


def generator():
    return apply(
        data("noise", [1, 4, 4, 4]),
        *(nn.Conv2DTranspose(4, 8, 3, stride=2), nn.GroupNorm(2, 8), nn.PReLU(8), nn.PixelShuffle(2)),
        *(nn.Pad2D([1, 2, 1, 2], mode="reflect"), nn.InstanceNorm2D(2), nn.LeakyReLU()),
        nn.Upsample(size=[8, 8], mode="bilinear"),
    )


def text_of(model):
    program = paddle.static.Program()
    with paddle.static.program_guard(program, paddle.static.Program()):
        model()
    return str(program)


if __name__ == "__main__":
    paddle.enable_static()
    models = (classifier, transformer, detector, recurrent, generator)
    Path(sys.argv[1]).write_text(json.dumps({model.__name__: text_of(model) for model in models}), "utf-8")
