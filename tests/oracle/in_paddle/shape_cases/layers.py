from functools import partial
from math import prod

import paddle
from paddle import _C_ops as ops
from paddle.nn import functional as F
from shape_cases.vision import nearly


def floats(r):
    return r.pick("float32", "float32", "float16", "float64")


def weights(r, size, count=2):
    size = nearly(r, size)
    return [r.exact([size]) for _ in range(count)]


def case_batch_norm(r):
    dims, layout = r.dims(2, 5), r.pick("NCHW", "NHWC")
    four = weights(r, dims[1 if layout == "NCHW" else -1], 4)
    affine = r.pick(four[2:], four[2:], [None, None])
    ops.batch_norm(
        r.tensor(dims, floats(r)), *four[:2], *affine, r.flag(), 0.9, 1e-5, layout, r.flag(), r.flag()
    )


def case_layer_norm(r):
    dims = r.dims(2)
    axis = r.randrange(1, len(dims))
    ops.layer_norm(r.tensor(dims, floats(r)), *[r.exact([prod(dims[axis:])])] * 2, 1e-5, axis)


def case_group_norm(r):
    dims, layout = [2 * dim for dim in r.dims(3)], r.pick("NCHW", "NHWC")
    affine = weights(r, dims[1 if layout == "NCHW" else -1])
    ops.group_norm(r.tensor(dims, floats(r)), *affine, 1e-5, r.pick(1, 2), layout)


def case_instance_norm(r):
    dims = r.dims(2, 5)
    ops.instance_norm(r.tensor(dims, floats(r)), *weights(r, dims[1]), 1e-5)


def case_fused_norms(r):
    x, affine = r.tensor([*r.dims(2, 2), 8]), weights(r, 8)
    paddle.incubate.nn.functional.fused_layer_norm(x, *affine, 1e-5, 2)
    paddle.incubate.nn.functional.fused_rms_norm(x, *affine, 1e-5, 2)


def case_spectral_norm(r):
    rows, columns = r.dims(2, 2)
    ops.spectral_norm(r.tensor([rows, columns]), r.exact([rows]), r.exact([columns]), 0, 1, 1e-12)


def case_l2_normalize(r):
    dims = r.dims(1)
    ops.norm(r.tensor(dims), r.axis(len(dims)), 1e-10, r.flag())


def case_matmul(r):
    batch, (rows, inner, columns), flags = r.dims(0, 2), r.dims(3, 3), (r.flag(), r.flag())
    x = [*r.broadcastable(batch), *[rows, inner][:: -1 if flags[0] else 1]]
    y = [*r.broadcastable(batch), *[nearly(r, inner), columns][:: -1 if flags[1] else 1]]
    dtype = floats(r)
    ops.matmul(r.tensor(r.pick(x, x, x, [inner]), dtype), r.tensor(r.pick(y, y, y, [inner]), dtype), *flags)


def matrices(r, *batch):
    rows, inner, columns = r.dims(3, 3)
    return r.tensor([*batch, rows, inner]), r.tensor([*batch, nearly(r, inner), columns])


def case_fc(r):
    rows, (inner, columns) = r.dims(1, 2), r.dims(2, 2)
    x, weight, bias = r.tensor([*rows, inner]), r.exact([nearly(r, inner), columns]), r.exact([columns])
    ops.fc(x, weight, bias, len(rows), "", False)


def case_gemm_epilogue(r):
    (rows, inner, columns), flags = r.dims(3, 3), (r.flag(), r.flag())
    x = r.tensor([inner, rows] if flags[0] else [*r.dims(0, 1), rows, inner])
    y = r.exact([columns, inner] if flags[1] else [inner, columns])
    ops.fused_gemm_epilogue(x, y, r.exact([columns]), *flags, "none")


def case_mv(r):
    rows, columns = r.dims(2, 2)
    paddle.mv(r.tensor([rows, columns]), r.tensor([nearly(r, columns)]))


def case_dot(r):
    dims = r.dims(1, 2)
    paddle.dot(r.tensor(dims), r.tensor([*dims[:-1], nearly(r, dims[-1])]))


def case_bilinear(r):
    batch, left, right, out = r.dims(4, 4)
    F.bilinear(r.tensor([batch, left]), r.tensor([batch, right]), r.exact([out, left, right]))


def case_rnn(r):
    layer = r.pick(paddle.nn.LSTM, paddle.nn.GRU)
    direction = r.pick("forward", "bidirect")
    layer(4, r.randint(1, 5), r.pick(1, 2), direction)(r.tensor([r.dim(), r.dim(), 4]))


def case_swiglu(r):
    dims = [*r.dims(0, 2), 2 * r.dim()]
    ops.swiglu(r.tensor(dims), r.pick(None, r.tensor(dims)))


def case_cross_entropy(r):
    dims, soft = r.dims(1), r.flag()
    axis = r.axis(len(dims))
    labels = list(dims)
    labels[axis] = dims[axis] if soft else 1
    dtype = floats(r)
    label = r.tensor(labels, dtype if soft else "int64")
    ops.cross_entropy_with_softmax(r.tensor(dims, dtype), label, soft, r.flag(), True, -100, axis)


def case_margin_cross_entropy(r):
    dims = r.dims(2, 2)
    ops.margin_cross_entropy(r.tensor(dims), r.tensor(dims[:1], "int64"), True, 0, 0, 1, 1.0, 0.5, 0.0, 64.0)


def pairwise(op, rest, r):
    dims = r.pick(r.dims(), [r.dim(), 1])
    op(r.tensor(dims), r.tensor(dims), *rest)


def case_nll_loss(r):
    batch, classes, space = r.dim(), r.dim(), r.pick([], r.dims(2, 2))
    x, label = r.tensor([batch, classes, *space]), r.tensor([batch, *space], "int64")
    ops.nll_loss(x, label, None, -100, r.pick("none", "mean", "sum"))


def case_hsigmoid_loss(r):
    batch = r.dim()
    F.hsigmoid_loss(r.tensor([batch, 3]), r.tensor([batch, 1], "int64"), 5, r.exact([4, 3]))


def case_ctc_loss(r):
    steps, batch, classes = r.dims(3, 3)
    lengths = r.tensor([batch], "int64")
    ops.warpctc(r.tensor([steps, batch, classes]), r.tensor([batch, 3], "int32"), lengths, lengths, 0, False)


def case_accuracy(r):
    batch = r.dim()
    paddle.metric.accuracy(r.tensor([batch, 5]), r.tensor([batch, 1], "int64"))


def case_quantize(r):
    x, one = r.tensor(r.dims(2)), r.exact([1])
    for op in ops.quantize_linear, ops.dequantize_linear:
        op(x, one, one, one, one, -1, 8, -128, 127, 0, True, False)


def case_fake_quantize(r):
    x, one = r.tensor(r.dims(2)), r.exact([1])
    ops.fake_quantize_abs_max(x, 8, 1)
    ops.fake_quantize_dequantize_abs_max(x, 8, 1)
    ops.fake_channel_wise_quantize_abs_max(x, 8, 1, r.pick(0, 1), False)
    ops.fake_channel_wise_quantize_dequantize_abs_max(x, 8, 1, r.pick(0, 1))
    ops.fake_quantize_dequantize_moving_average_abs_max(x, one, one, one, 0.9, 8, False, 1)
    ops.fake_quantize_range_abs_max(x, one, None, 100, 8, False, 1)


def case_dequantize(r):
    x, one = r.tensor(r.dims(2)), r.exact([1])
    ops.fake_dequantize_max_abs(x, one, 127.0)
    ops.fake_channel_wise_dequantize_max_abs(x, [one], [8], 0, 1)
    ops.dequantize_abs_max(x.astype("int8"), one, 127.0)
    ops.dequantize_log(x.astype("int8"), r.exact([128]))


CASES = {
    "cross": lambda r: paddle.cross(r.tensor([2, 3]), r.tensor([2, 3]), 1),
    "one_hot": lambda r: F.one_hot(r.tensor(dtype="int64"), r.pick(r.randint(1, 9), r.exact([], "int32"))),
    "bmm": lambda r: ops.bmm(*matrices(r, r.dim())),
    "addmm": lambda r: ops.addmm(r.exact([1, 1]), r.tensor([r.dim(), 3]), r.tensor([3, r.dim()]), 1.0, 1.0),
    "flattened_matmul": lambda r: ops.matmul_with_flatten(*matrices(r), 1, 1),
    "embedding": lambda r: F.embedding(r.tensor(dtype="int64"), r.tensor(r.dims(2, 2), floats(r))),
    "sharded_embedding": lambda r: ops.c_embedding(r.tensor(r.dims(2, 2)), r.tensor(dtype="int64"), 0, -1),
    "identity_loss": lambda r: ops.identity_loss(r.tensor(), r.pick(0, 1, 2)),
    "bce_loss": partial(pairwise, ops.bce_loss, []),
    "sigmoid_loss": partial(pairwise, ops.sigmoid_cross_entropy_with_logits, [None, False, -100]),
    "log_loss": partial(pairwise, ops.log_loss, [1e-4]),
    "hinge_loss": partial(pairwise, ops.hinge_loss, []),
    "huber_loss": partial(pairwise, ops.huber_loss, [1.0]),
    "kl_divergence": lambda r: pairwise(ops.kldiv_loss, [r.pick("none", "mean", "batchmean"), False], r),
}
