"""Exports models with much to simplify into the folder given. Each takes `x` of [-1, 4, -1, -1]."""

import sys

import paddle
from paddle import nn
from paddle.static import InputSpec


class Dropouts(nn.Layer):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2D(4, 6, 3, bias_attr=nn.initializer.Normal())
        self.upscaling = nn.Dropout(0.3)
        self.downscaling = nn.Dropout(0.2, mode="downscale_in_infer")

    def forward(self, x):
        return self.downscaling(paddle.tanh(self.upscaling(self.conv(x))))


class Reshapes(nn.Layer):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 4)

    def forward(self, x):
        shape = paddle.shape(x)
        batch, height, width = shape[0], shape[2], shape[3]
        tokens = self.linear(x.reshape([batch, shape[1], height * width]).transpose([0, 2, 1]))
        positions = paddle.arange(width).astype("float32") / width.astype("float32")
        return tokens.reshape([batch, 4, height, width]) + positions, shape, height * 2, width + 2


class Loop(nn.Layer):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 4)

    def forward(self, x):
        rows = x.mean(axis=3)
        count = paddle.shape(x)[2]
        step, total = paddle.zeros([], "int64"), paddle.zeros([], "int64")
        state, history = paddle.zeros([paddle.shape(x)[0], 4]), paddle.zeros([count, 4])
        while step < count:
            state = paddle.tanh(self.linear(state) + rows[:, :, step])
            history[step] = state.sum(axis=0)
            total = total + step + paddle.shape(state)[0]
            step = step + 1
        return state, history, total + paddle.zeros([], "int64")


class Copies(nn.Layer):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 4)

    def forward(self, x):
        y = self.linear(x.mean(axis=[2, 3]))
        changed, ones = y.clone(), paddle.ones([4])
        changed[:, 0] = 7.0
        ones[1] = 3.0
        return y, y.clone(), changed * ones + paddle.ones([4]), x.clone()


class Branches(nn.Layer):
    """Shapes decide all but the last `if`, and pirls cannot work out the one before it."""

    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2D(4, 4, 1)

    def forward(self, x):
        y, same = self.conv(x), x
        if x.shape[2] % 2 == 0:
            y, same = y.reshape([0, 0, -1, 2, x.shape[3]]).sum(axis=3), x * 2
        elif x.shape[0] > 1:
            y = nn.functional.pad(y, [0, 0, 0, 1])
        for step in range(x.shape[0]):
            if x.shape[3] > 4:
                y = y + step.astype("float32")
        if paddle.sin(paddle.shape(x)[1].astype("float32") * paddle.shape(x)[2].astype("float32")) > 0:
            y = y * 3
        if y.mean() > 0:
            y = paddle.tanh(y / 9)
        return y, same


paddle.seed(0)
for kind in (Dropouts, Reshapes, Loop, Copies, Branches):
    layer = kind()
    layer.eval()
    spec = [InputSpec([-1, 4, -1, -1], "float32", "x")]
    paddle.jit.save(paddle.jit.to_static(layer, spec, full_graph=True), f"{sys.argv[1]}/{kind.__name__}")
