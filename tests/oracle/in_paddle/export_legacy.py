"""On Paddle 2, exports small models to folders."""

import sys
from pathlib import Path

import paddle
from paddle import nn
from paddle.static import InputSpec


class Classifier(nn.Layer):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Conv2D(3, 4, 3), nn.BatchNorm2D(4), nn.PReLU(4), nn.Hardswish())
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(4, 5), nn.Softmax())

    def forward(self, x):
        pooled = nn.functional.adaptive_avg_pool2d(self.features(x), 1)
        return self.head(pooled.reshape([paddle.shape(x)[0], -1])), pooled


class Branch(nn.Layer):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(8, 8)

    def forward(self, x):
        y = self.linear(x)
        return paddle.static.nn.cond(y.mean() > 0, lambda: y * 2, lambda: self.linear(y) - 1)


class Loop(Branch):
    def forward(self, x):
        steps = []
        for _ in range(paddle.shape(x)[0]):
            y = self.linear(x)
            x = paddle.tanh(y)
            steps.append(x)
        return paddle.stack(steps), y


paddle.seed(0)
for layer in (Classifier(), Branch(), Loop()):
    layer.eval()
    folder = Path(sys.argv[1], type(layer).__name__.lower())
    paddle.jit.save(layer, str(folder / "inference"), [InputSpec([None, 3, 8, 8], name="x")])
