"""Exports models whose inputs have dynamic dims: `export_dynamic_models.py FOLDER`."""

import sys

import paddle
import paddle.nn.functional as F
from paddle import nn
from paddle.static import InputSpec


class Pyramid(nn.Layer):
    def __init__(self):
        super().__init__()
        self.down = nn.Conv2D(3, 4, 3, stride=2, padding=1)
        self.up = nn.Conv2DTranspose(4, 3, 2, stride=2)

    def forward(self, x):
        low = self.down(x)
        size = paddle.shape(x)
        return (
            F.interpolate(low, size=size[2:], mode="bilinear"),
            F.interpolate(low, size=[size[2] // 3, size[3] * 2]),
            F.interpolate(low, scale_factor=2)[:, :3] + self.up(low),
            F.interpolate(low, scale_factor=paddle.full([2], 2.0)),
            F.interpolate(low, scale_factor=paddle.full([1], 1.375), mode="bilinear"),
            F.interpolate(low.transpose([0, 2, 3, 1]), size=size[2:], data_format="NHWC"),
            F.adaptive_avg_pool2d(low, [1, 3]),
            F.adaptive_avg_pool2d(low, [size[2] // 4, size[1]]),
            F.max_pool2d(low, 3, 2, ceil_mode=True),
            F.avg_pool2d(low, 2, padding="SAME"),
            F.pad(low, paddle.stack([size[0], size[0], size[1], size[1]]).astype("int32")),
            F.unfold(low, 3),
            F.pixel_shuffle(low, 2),
            F.grid_sample(low, F.affine_grid(paddle.ones([size[0], 2, 3]), size.astype("int32"))),
        )


class Windows(nn.Layer):
    def __init__(self):
        super().__init__()
        self.attention = nn.TransformerEncoderLayer(8, 2, 8)
        self.patch = nn.Conv2D(3, 8, 2, stride=2)
        self.token = self.create_parameter([1, 1, 8])

    def forward(self, x):
        y = self.patch(x)
        n, c, h, w = y.shape
        tokens = paddle.concat([self.token.expand([n, -1, -1]), y.flatten(2).transpose([0, 2, 1])], 1)
        y = self.attention(tokens)[:, 1:].reshape([n, h, w, c])
        rows, columns = paddle.meshgrid(paddle.arange(h, dtype="float32") + 0.5, paddle.linspace(0, 1, w))
        canvas = paddle.zeros([n, (h + 3) // 4 * 4, paddle.ceil(w / 4).astype("int64") * 4, c])
        canvas[:, :h, :w] = y
        return (
            paddle.roll(canvas, [-1, -1], [1, 2]).reshape([-1, 4, 4, c]),
            paddle.stack([rows, columns], -1).tile([n, 1, 1, 1]),
            y[:, ::2, 1::2],
            y[:, : h - 1 : 2, : w // 2],
            y[:, ::-1],
            y[:, [0, 2]],
            y[..., -1, :],
            *paddle.split(y, [h - 2, 2], 1),
            *paddle.chunk(y, 2, -1),
            paddle.topk(y, w // 2, axis=2)[1],
            paddle.einsum("nhwc,nhvc->nhwv", y, y),
            paddle.ones([1, 1, 1, c]).expand_as(y),
            paddle.arange(0, h, 0.5, dtype="float32"),
            paddle.arange(0.25, w, 1.375, dtype="float32"),
            paddle.logspace(0, 1, w.astype("int32")),
            paddle.eye(h),
            paddle.repeat_interleave(y, 2, 1),
        )


class Text(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(64, 4)
        self.lstm = nn.LSTM(4, 4, direction="bidirect")
        self.gru = nn.GRU(8, 4)
        self.conv = nn.Conv1D(4, 4, 3)

    def forward(self, x):
        ids = (x[:, 0, 0] * 9).astype("int64")
        length = ids.shape[1]
        places = paddle.cumsum(paddle.ones_like(ids), 1)
        y = self.gru(self.lstm(self.words(ids) + self.words(places))[0])[0]
        scores = paddle.matmul(y, y, transpose_y=True) + paddle.triu(paddle.full([length, length], -9.0), 1)
        return (
            self.conv(y.transpose([0, 2, 1])),
            F.softmax(scores).argmax(-1),
            F.one_hot(ids, 9),
            self.words.weight[:length],
            paddle.where(ids > 2, ids, places),
            paddle.take_along_axis(y, places.unsqueeze(-1) * 0, 1),
            paddle.argsort(y, 1),
            F.normalize(y),
        )


class Loop(nn.Layer):
    def __init__(self):
        super().__init__()
        self.step = nn.Linear(3, 3)

    def forward(self, x):
        steps = x.mean(2).transpose([0, 2, 1])
        state = paddle.zeros([steps.shape[0], 3])
        states = paddle.zeros_like(steps)
        for index in range(steps.shape[1]):
            state = paddle.tanh(self.step(state) + steps[:, index])
            states[:, index] = state
        states = states.reshape([-1, 3]) if x.mean() > 0 else states.flatten(0, 1) * 2
        return state, states


class Selection(nn.Layer):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2D(3, 1, 1)

    def forward(self, x):
        y = self.conv(x)
        return y.flatten(1), paddle.nonzero(y > y.mean()) + 1


for layer in (Pyramid, Windows, Text, Loop, Selection):
    paddle.seed(0)
    model = layer()
    model.eval()
    static = paddle.jit.to_static(model, [InputSpec([-1, 3, -1, -1], "float32", "x")], full_graph=True)
    paddle.jit.save(static, f"{sys.argv[1]}/{layer.__name__}")
