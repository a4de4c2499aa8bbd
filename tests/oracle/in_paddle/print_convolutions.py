"""print_convolutions.py PREFIX STRIDE N C H W: export a fully convolutional model, and print it."""

import sys
from pathlib import Path

import paddle
from paddle import nn


class Net(nn.Layer):
    def __init__(self, stride):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2D(3, 8, 3, stride, 1), nn.BatchNorm2D(8), nn.ReLU(), nn.MaxPool2D(2)
        )
        self.depthwise = nn.Sequential(nn.Conv2D(8, 8, 3, padding="SAME", groups=8), nn.GroupNorm(2, 8))
        self.gate = nn.Sequential(nn.AdaptiveAvgPool2D(1), nn.Conv2D(8, 8, 1), nn.Hardsigmoid())
        self.up = nn.Conv2DTranspose(8, 4, 2, 2)
        self.head = nn.Sequential(
            nn.Pad2D(1), nn.Conv2D(6, 8, 3), nn.PixelShuffle(2), nn.Dropout(), nn.Softmax(1)
        )

    def forward(self, x):
        x = self.stem(x)
        x = x + self.depthwise(x) * self.gate(x)
        resized = nn.functional.interpolate(x, scale_factor=2, mode="bilinear")
        left, right = paddle.split(paddle.concat([self.up(x), resized], 1), 2, 1)
        return self.head(left - right).transpose([0, 2, 3, 1]).flatten(1, 2).argmax(-1)


if __name__ == "__main__":
    prefix, (stride, *shape) = sys.argv[1], map(int, sys.argv[2:])
    net = Net(stride)
    net.eval()
    spec = [paddle.static.InputSpec(shape, "float32", "x")]
    paddle.jit.save(paddle.jit.to_static(net, input_spec=spec, full_graph=True), prefix)
    paddle.enable_static()
    program = paddle.static.load_inference_model(prefix, paddle.static.Executor())[0]
    Path(f"{prefix}.pir").write_bytes(str(program).encode())
