"""export_networks.py FOLDER NAME...: export small networks whose outputs follow their input."""

import sys

import paddle
from paddle import nn
from paddle.nn import functional
from paddle.vision import models


class Translator(nn.Layer):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(50, 16, padding_idx=0)
        self.transformer = nn.Transformer(16, 2, 1, 1, 32, activation="gelu")
        self.head = nn.Linear(16, 50)

    def forward(self, x):
        words = self.embedding(x)
        return functional.log_softmax(self.head(self.transformer(words, words[:, 1:])))


class Segmenter(nn.Layer):
    def __init__(self):
        super().__init__()
        self.down = nn.Sequential(
            nn.Pad2D(1, "reflect"),
            nn.Conv2D(3, 8, 3, stride=2),
            nn.InstanceNorm2D(8),
            nn.MaxPool2D(3, 2, ceil_mode=True),
            nn.Conv2DTranspose(8, 8, 2, stride=2),
            nn.GroupNorm(2, 8),
            nn.PixelShuffle(2),
        )

    def forward(self, x):
        return functional.interpolate(self.down(x), paddle.shape(x)[2:], mode="bilinear")


NETWORKS = {
    "resnet": lambda: models.resnet18(num_classes=10),
    "mobilenet_v3": lambda: models.mobilenet_v3_small(scale=0.35, num_classes=10),
    "mobilenet_v2": lambda: models.mobilenet_v2(scale=0.25, num_classes=10),
    "squeezenet": lambda: models.squeezenet1_1(num_classes=10),
    "segmenter": Segmenter,
    "translator": Translator,
}

folder, *names = sys.argv[1:]
for name in names:
    paddle.seed(0)
    network = NETWORKS[name]()
    for weight in network.parameters():
        if weight.ndim == 1:  # or a lost bias would not show
            weight.set_value(weight + paddle.uniform(weight.shape, min=-0.1, max=0.1))
    spec = paddle.static.InputSpec([None, None], "int64", "x")
    if name != "translator":
        spec = paddle.static.InputSpec([None, 3, None, None], "float32", "x")
        for layer in network.sublayers():
            layer._momentum = 0.0  # one batch gives the norms their statistics
        with paddle.no_grad():
            network(paddle.uniform([4, 3, 64, 64]))
    network.eval()
    paddle.jit.save(paddle.jit.to_static(network, input_spec=[spec], full_graph=True), f"{folder}/{name}")
