"""The gradients of ops other than elementwise ones, and the optimizer steps that use them."""

from functools import partial

import paddle
from paddle import _C_ops, nn
from paddle.nn import functional as F

TRIAL_SHARE = 0.5


def image(r, rank=4):
    return r.tensor([r.dim(), 4, *[r.randint(4, 8) for _ in range(rank - 2)]])


def cube(r):
    return r.tensor(r.dims(3, 3))


def indices(r, *dims):
    return r.exact(dims, "int64")


FORWARD = {
    "matmul": lambda r: r.tensor([r.dim(), 3, 4]) @ r.tensor([4, r.dim()]),
    "bmm": lambda r: paddle.bmm(r.tensor([2, r.dim(), 4]), r.tensor([2, 4, r.dim()])),
    "addmm": lambda r: paddle.addmm(r.exact([2, 3]), r.exact([2, 4]), r.exact([4, 3])),
    "inverse": lambda r: paddle.inverse(r.tensor([r.dim(), 3, 3])),
    "conv2d": lambda r: F.conv2d(image(r), r.exact([6, 4, 3, 3])),
    "conv3d": lambda r: F.conv3d(image(r, 5), r.exact([6, 4, 3, 3, 3])),
    "conv2d_transpose": lambda r: F.conv2d_transpose(image(r), r.exact([4, 2, 3, 3])),
    "conv3d_transpose": lambda r: F.conv3d_transpose(image(r, 5), r.exact([4, 2, 3, 3, 3])),
    "pool": lambda r: F.avg_pool2d(image(r), 2),
    "pool_with_index": lambda r: F.max_pool2d(image(r), 2, return_mask=True)[0],
    "interpolate": lambda r: F.interpolate(image(r), [3, 5], mode=r.pick("nearest", "bilinear", "bicubic")),
    "batch_norm": lambda r: nn.BatchNorm2D(4)(image(r)),
    "group_norm": lambda r: nn.GroupNorm(2, 4)(image(r)),
    "instance_norm": lambda r: nn.InstanceNorm2D(4)(image(r)),
    "layer_norm": lambda r: F.layer_norm(
        r.exact([r.dim(), 4]), [4], r.pick(None, r.exact([4])), r.exact([4])
    ),
    "prelu": lambda r: F.prelu(image(r), r.exact([r.pick(1, 4)])),
    "swiglu": lambda r: _C_ops.swiglu(r.exact([r.dim(), 4]), None),
    "gumbel_softmax": lambda r: F.gumbel_softmax(cube(r)),
    "embedding": lambda r: F.embedding(r.tensor(r.dims(1), "int64"), r.exact([9, 4]), sparse=r.flag()),
    "cross_entropy": lambda r: F.cross_entropy(r.tensor([3, 5]), r.tensor([3, 1], "int64")),
    "nll_loss": lambda r: F.nll_loss(r.tensor([3, 5]), indices(r, 3)),
    "transpose": lambda r: paddle.transpose(cube(r), r.sample(range(3), 3)),
    "reshape": lambda r: cube(r).flatten(1).unsqueeze(0).squeeze(0).reshape([-1]),
    "concat": lambda r: paddle.concat([r.tensor([r.dim(), 3]), r.tensor([r.dim(), 3])]),
    "stack": lambda r: paddle.stack([r.exact(dims := r.dims()), r.exact(dims)], r.axis(len(dims) + 1)),
    "gather": lambda r: paddle.gather(cube(r), indices(r, 2)),
    "gather_nd": lambda r: paddle.gather_nd(cube(r), indices(r, 2, 2)),
    "slices": lambda r: cube(r)[:1, ::2],
    "tile": lambda r: paddle.tile(cube(r), [2, 1, 2]),
    "expand": lambda r: paddle.expand(r.tensor([1, 3]), [2, 4, 3]),
    "pad": lambda r: F.pad(image(r), [1, 1, 2, 2]),
    "top_k": lambda r: paddle.topk(image(r), 2)[0],
    **{
        name: lambda r, name=name: getattr(paddle, name)(cube(r), r.axis(3))
        for name in ("sum", "mean", "max", "min", "amax", "prod", "logsumexp", "cumsum", "sort")
    },
}


def differentiate(forward, r):
    r.backward(forward(r))


def optimize(name, r):
    dims, dtype = r.dims(), r.pick("float32", "float32", "float64")
    loss = (paddle.create_parameter(dims, dtype) * r.exact(dims, dtype)).sum()
    getattr(paddle.optimizer, name)(learning_rate=0.1).minimize(loss)


OPTIMIZERS = "SGD Momentum Adam AdamW Adamax Adagrad Adadelta RMSProp Lamb NAdam RAdam ASGD"
CASES = {name: partial(differentiate, forward) for name, forward in FORWARD.items()} | {
    name.lower(): partial(optimize, name) for name in OPTIMIZERS.split()
}


def case_higher_orders(r):
    x, y = r.tensor([3, 3]), r.tensor([3, 3])
    out = r.pick(paddle.matmul, paddle.multiply, paddle.add)(r.pick(paddle.tanh, paddle.sin, F.sigmoid)(x), y)
    for _ in range(r.randint(2, 3)):
        (out,) = paddle.autograd.ir_backward.grad(out, x)


def case_loss_scaling(r):
    tensors = [r.tensor() for _ in range(r.randint(1, 3))]
    scale, good, bad = r.exact([1]), r.exact([1], "int32"), r.exact([1], "int32")
    _, found = _C_ops.check_finite_and_unscale_(tensors, scale)
    _C_ops.update_loss_scaling_(tensors, found, scale, good, bad, 10, 2, 2.0, 0.5, False)
