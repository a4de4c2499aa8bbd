"""export_sized_models.py FOLDER: export small models that compute with sizes, each in one way."""

import sys

import paddle
from paddle import nn
from paddle.nn import functional
from paddle.static import InputSpec

IMAGE, ROWS = InputSpec([-1, 2, -1, -1], "float32", "x"), InputSpec([-1, -1, 4], "float32", "x")
WORDS = InputSpec([-1, -1], "int64", "x")


class Base(nn.Layer):
    specs = (IMAGE,)

    def __init__(self):
        super().__init__()
        self.down, self.valid = nn.Conv2D(2, 2, 3, 2, 1), nn.Conv2D(2, 2, 3)
        self.up = nn.Conv2DTranspose(2, 2, 2, 2)
        self.linear, self.table = nn.Linear(4, 4), nn.Embedding(24, 4)


class Skips(Base):
    def forward(self, x):
        half = self.down(x)
        quarter = self.down(half)
        half = half + functional.interpolate(quarter, scale_factor=2)
        return paddle.concat([x, self.up(half)], 1)


class Shrinking(Base):
    def forward(self, x):
        y = functional.max_pool2d(self.valid(x), 3, 2)
        return functional.avg_pool2d(self.valid(y), 2, 2, ceil_mode=True)


class Strided(Base):
    def forward(self, x):
        return self.down(x) + self.down(self.down(x))


class PaddedWindows(Base):
    def forward(self, x):
        n, c, h, w = x.shape
        below, beside = (7 - h % 7) % 7, (7 - w % 7) % 7
        zero = paddle.zeros([], "int64")
        y = functional.pad(x, paddle.stack([zero, beside, zero, below]).astype("int32"))
        rows, columns = y.shape[2] // 7, y.shape[3] // 7
        windows = y.reshape([n, c, rows, 7, columns, 7]).transpose([0, 2, 4, 3, 5, 1]).reshape([-1, 49, c])
        y = windows.reshape([-1, rows, columns, 7, 7, c]).transpose([0, 5, 1, 3, 2, 4])
        return y.reshape([-1, c, rows * 7, columns * 7])[:, :, :h, :w] + x


class BareWindows(Base):
    def forward(self, x):
        n, c, h, w = x.shape
        return x.reshape([n, c, h // 3, 3, w // 4, 4]).mean([3, 5])


class Fractions(Base):
    def forward(self, x):
        h, w = (side.astype("float32") for side in x.shape[2:])
        size = [(h * 0.75 + 0.5).astype("int32"), paddle.ceil(w / 3).astype("int32")]
        return (
            functional.interpolate(x, size),
            functional.interpolate(x, scale_factor=1.5, mode="bilinear"),
            functional.interpolate(x, scale_factor=0.4),
            paddle.zeros([paddle.floor(w / 5 + 1).astype("int64"), (h / 2).astype("int64") + 1]),
        )


class Crops(Base):
    def forward(self, x):
        h, w = x.shape[2:]
        return (
            x[:, :, h // 4 : h - h // 4, -(w // 2) - 1 :],
            x[:, :, 1::3, : w // 2 + 1],
            x[:, :, -5:, :9],
            x[:, :, h - 1],
            x[:, :, ::-2, 2],
            paddle.concat([x[..., 1:], x[..., :1]], -1) + x,
        )


class Positions(Base):
    specs = (WORDS,)

    def forward(self, x):
        return self.table(x) + self.table(paddle.arange(2, x.shape[1] + 2))


class CountedPositions(Base):
    specs = (WORDS,)

    def forward(self, x):
        ones = paddle.ones_like(x)
        return self.table(x) + self.table(paddle.cumsum(ones, 1) - ones)


class SlicedPositions(Base):
    specs = (ROWS,)

    def forward(self, x):
        return x + self.table.weight[: x.shape[1]]


class Cached(Base):
    specs = (ROWS, InputSpec([-1, -1, 4], "float32", "past"), InputSpec([-1, 1, -1], "float32", "mask"))

    def forward(self, x, past, mask):
        keys = paddle.concat([past, self.linear(x)], 1)
        return paddle.matmul(paddle.matmul(x, keys, transpose_y=True) + mask, keys)


class BranchOnSize(Base):
    def forward(self, x):
        if x.shape[2] > 10:
            x = self.down(self.valid(x))
        if x.shape[3] % 2 == 1:
            x = functional.pad(x, [0, 1, 0, 0])
        return x.reshape([0, 0, 0, -1, 2])


class Steps(Base):
    specs = (ROWS,)

    def forward(self, x):
        states = []
        for index in range(x.shape[1]):
            states.append(self.linear(x[:, index]))
        return paddle.stack(states, 1) + x, paddle.concat(states, 0)


class Growing(Base):
    specs = (ROWS,)

    def forward(self, x):
        y = x
        for index in range(1, x.shape[1], 2):
            y = paddle.concat([y, self.linear(x[:, index]).unsqueeze(1)], 1)
        return y


for layer in Base.__subclasses__():
    model = layer()
    model.eval()
    static = paddle.jit.to_static(model, [*layer.specs], full_graph=True)
    paddle.jit.save(static, f"{sys.argv[1]}/{layer.__name__}")
