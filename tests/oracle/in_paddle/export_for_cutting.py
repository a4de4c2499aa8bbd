"""export_for_cutting.py FOLDER: export models with skips, control flow, computed shapes and writes."""

import sys

import paddle
from export_model import Net
from paddle import nn


class Residual(nn.Layer):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2D(3, 4, 3, padding=1)
        self.block = nn.Sequential(nn.Conv2D(4, 4, 3, padding=1), nn.BatchNorm2D(4), nn.Hardswish())
        self.head = nn.Linear(2, 3)

    def forward(self, x):
        x = self.stem(x)
        x = x + self.block(self.block(x))
        left, right = paddle.split(x, 2, axis=1)
        pooled = (left * right).reshape([paddle.shape(x)[0], 2, -1]).mean(-1)
        return self.head(pooled), paddle.topk(pooled, 1)[0]


class Writing(nn.Layer):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(4, 4), nn.Linear(4, 4)

    def forward(self, x):
        y = self.first(x)
        early = paddle.tanh(y)
        y[:, 0] = 3.0
        y[:, 1:3] = early[:, :2]
        total = paddle.zeros([2, 4])
        paddle.assign(y * early, total)
        return self.second(total) + y


if __name__ == "__main__":
    paddle.seed(0)
    for name, net, shape in [
        ("residual", Residual(), [-1, 3, 6, 6]),
        ("writing", Writing(), [2, 4]),
        ("control", Net(), [-1, 4]),
    ]:
        net.eval()
        spec = [paddle.static.InputSpec(shape, "float32", "x")]
        paddle.jit.save(paddle.jit.to_static(net, input_spec=spec, full_graph=True), f"{sys.argv[1]}/{name}")
