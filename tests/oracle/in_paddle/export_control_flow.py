"""Exports models that branch and loop as users write them: `export_control_flow.py FOLDER`."""

import sys

import paddle
from paddle import nn
from paddle.static import InputSpec


class Branches(nn.Layer):
    def __init__(self):
        super().__init__()
        self.left, self.right = nn.Linear(4, 4), nn.Linear(4, 4)

    def forward(self, x):
        if x.mean() > 0:
            y = self.left(x)
            if x.max() > 2:
                y = paddle.tanh(y)
        else:
            y = self.right(x) * 2
        return y + x


class Decoder(nn.Layer):
    """Fills a tensor step by step, and may stop early."""

    def __init__(self):
        super().__init__()
        self.cell = nn.GRUCell(4, 4)

    def forward(self, x):
        state = paddle.zeros([x.shape[0], 4])
        states = paddle.zeros_like(x)
        for step in range(x.shape[1]):
            state, _ = self.cell(x[:, step], state)
            states[:, step] = state
            if x[:, step].mean() > 1:
                break
        return state, states


class Nested(nn.Layer):
    def __init__(self):
        super().__init__()
        self.step = nn.Linear(4, 4)

    def forward(self, x):
        total = x[:, 0]
        for outer in range(x.shape[1]):
            for inner in range(outer):
                if x[:, inner].mean() > 0:
                    total = paddle.tanh(self.step(total))
                else:
                    total = total + x[:, inner]
                    total = total * 0.5
        return total


class Recurrent(nn.Layer):
    def __init__(self):
        super().__init__()
        self.lstm, self.gru = nn.LSTM(4, 3, direction="bidirect"), nn.GRU(6, 5)

    def forward(self, x):
        return self.gru(self.lstm(x)[0])


paddle.seed(0)
for model in (Branches(), Decoder(), Nested(), Recurrent()):
    model.eval()
    static = paddle.jit.to_static(model, [InputSpec([None, None, 4], name="x")], full_graph=True)
    paddle.jit.save(static, f"{sys.argv[1]}/{type(model).__name__}")
