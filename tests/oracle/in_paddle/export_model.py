"""export_model.py PREFIX: export a small model with a branch and a loop, and print it to PREFIX.pir."""

import sys
from pathlib import Path

import paddle


class Net(paddle.nn.Layer):
    def __init__(self):
        super().__init__()
        self.linear = paddle.nn.Linear(4, 3)

    def forward(self, x):
        y = self.linear(x)
        if x.sum() > 0:  # noqa: SIM108 - the statement is what becomes `pd_op.if`
            y = paddle.tanh(y)
        else:
            y = paddle.nn.functional.relu(y)
        step = paddle.zeros([1])
        while step < 3:
            y = y * 2
            step += 1
        return paddle.scale(y, bias=0.25)


if __name__ == "__main__":
    prefix = sys.argv[1]
    paddle.seed(0)
    spec = [paddle.static.InputSpec([None, 4], "float32", "x")]
    paddle.jit.save(paddle.jit.to_static(Net(), input_spec=spec, full_graph=True), prefix)
    paddle.enable_static()
    program = paddle.static.load_inference_model(prefix, paddle.static.Executor())[0]
    Path(f"{prefix}.pir").write_bytes(str(program).encode())
