"""Print, as JSON, what some ops give for ties and boundary values."""

import json

import numpy as np
import paddle
from paddle import _C_ops as ops


def tensor(values, shape=-1):
    return paddle.to_tensor(np.array(values, "float32").reshape(shape))


def shrunk(method, shape):
    x = tensor(range(4), shape)
    return getattr(ops, f"{method}_interp")(x, None, None, None, "NCHW", 1, 1, 1, [], method, False, 0)


nan, one = tensor([np.nan]), tensor([1])
row = tensor(range(5), (1, 1, 1, 5))
results = {
    "round": paddle.round(tensor([2.5])),
    "floor": paddle.floor(tensor([2.5])),
    "hardshrink": ops.hardshrink(one, 1.0),
    "digamma": paddle.digamma(tensor([0])),
    "angle": paddle.angle(nan),
    "maximum": paddle.maximum(nan, one),
    "minimum": paddle.minimum(nan, one),
    "fmax": paddle.fmax(nan, one),
    "unique": paddle.unique(tensor([np.nan, 1, 2])),
    "grid_sample": ops.grid_sample(row, tensor([0.25, -1], (1, 1, 1, 2)), "nearest", "zeros", True),
    "linear_interp": shrunk("linear", (1, 1, 4)),
    "bilinear_interp": shrunk("bilinear", (1, 1, 1, 4)),
    "trilinear_interp": shrunk("trilinear", (1, 1, 1, 1, 4)),
}
print(json.dumps({name: str(result.numpy().tolist()) for name, result in results.items()}))
