"""export_changed_ops.py PREFIX [in-place]: export a model whose ops have other signatures in other releases.

Its input is 1x2x4x4. With `in-place`, its only such op is `leaky_relu_`.
"""

import sys

import paddle
from paddle.nn import functional


class Net(paddle.nn.Layer):
    def __init__(self):
        super().__init__()
        self.conv = paddle.nn.Conv2D(2, 4, 3, padding=1)
        self.norm = paddle.nn.GroupNorm(2, 4)

    def forward(self, x):
        y = functional.max_pool2d(self.conv(x), 2)
        # Paddle 3.3.1 cannot run the modes that have a oneDNN kernel, even in its own export.
        y = functional.interpolate(y, scale_factor=2, mode="bicubic")
        y = functional.softplus(functional.leaky_relu(self.norm(y), 0.1), beta=2)
        return paddle.repeat_interleave(y, 2, axis=1).flatten()


class InPlaceNet(Net):
    def forward(self, x):
        # The public `leaky_relu_` exports the op that is not in place.
        # It comes first because Paddle 3.3.1 crashes on fusing it into a convolution before it.
        return self.conv(paddle._C_ops.leaky_relu_(x * 2, 0.1)).flatten()


if __name__ == "__main__":
    prefix, *in_place = sys.argv[1:]
    paddle.seed(0)
    spec = [paddle.static.InputSpec([1, 2, 4, 4], "float32", "x")]
    net = InPlaceNet() if in_place else Net()
    paddle.jit.save(paddle.jit.to_static(net, input_spec=spec, full_graph=True), prefix)
