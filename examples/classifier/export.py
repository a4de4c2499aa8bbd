"""Exports a small image classifier with seeded, untrained weights: `python export.py FOLDER`."""

import sys
from pathlib import Path

import paddle
from paddle import nn


class ConvNorm(nn.Layer):
    def __init__(self, inputs, outputs, stride=1):
        super().__init__()
        self.conv = nn.Conv2D(inputs, outputs, 3, stride, padding=1, bias_attr=False)
        self.norm = nn.BatchNorm2D(outputs)

    def forward(self, x):
        return self.norm(self.conv(x))


class Residual(nn.Layer):
    def __init__(self, channels):
        super().__init__()
        self.first = ConvNorm(channels, channels)
        self.second = ConvNorm(channels, channels)

    def forward(self, x):
        return nn.functional.relu(x + self.second(nn.functional.leaky_relu(self.first(x), 0.125)))


class Stem(ConvNorm):
    def forward(self, x):
        return nn.functional.hardswish(super().forward(x))


class Head(nn.Layer):
    def __init__(self, channels, classes):
        super().__init__()
        self.linear = nn.Linear(channels, classes)

    def forward(self, x):
        return nn.functional.softmax(self.linear(x.mean([2, 3])))


paddle.seed(0)
network = nn.Sequential(Stem(3, 8, stride=2), Residual(8), Residual(8), Head(8, 10))
network.eval()
image = paddle.static.InputSpec([None, 3, None, None], "float32", "image")
paddle.jit.save(network, str(Path(sys.argv[1], "inference")), [image])
Path(sys.argv[1], "inference.pdiparams.info").unlink(missing_ok=True)
