"""Static programs that call many tensor APIs, to reach as many ops and attribute types as possible."""

import paddle
from paddle.nn import functional as F
from paddle.static import data

UNARY = """abs acos acosh angle argmax argmin argsort asin asinh atan atanh ceil conj cos cosh
count_nonzero cumsum deg2rad diff digamma erf erfinv exp expm1 flatten floor frac i0 i0e i1 i1e isfinite isinf
isnan lgamma log log10 log1p log2 logcumsumexp logit logsumexp max mean median min nanmean nansum neg nonzero
numel ones_like prod reciprocal round rsqrt shape sign sin sinh sort sqrt square stanh std sum t tan trace
tril triu trunc unique unique_consecutive var zeros_like"""
BINARY = """add allclose atan2 copysign dist divide equal equal_all floor_divide fmax fmin greater_equal
heaviside hypot inner isclose kron less_than logaddexp logical_and logical_xor matmul maximum minimum multiply
nextafter not_equal outer pow remainder searchsorted subtract"""
ACTIVATIONS = """celu elu gelu glu gumbel_softmax hardshrink hardsigmoid hardswish hardtanh leaky_relu
log_sigmoid log_softmax mish normalize relu6 rrelu selu silu softplus softshrink softsign swish tanhshrink
thresholded_relu"""
LOSSES = """binary_cross_entropy binary_cross_entropy_with_logits cosine_similarity kl_div l1_loss log_loss
mse_loss pairwise_distance smooth_l1_loss soft_margin_loss"""
LINEAR_ALGEBRA = "cholesky det eig eigh eigvals eigvalsh inv lu matrix_rank norm pinv qr slogdet svd"
FOURIER = "fft fft2 fftshift hfft ifft irfft rfft rfftn"


def call_each(module, names, *args):
    for name in names.split():
        getattr(module, name)(*args)


def math():
    x, y = data("x", [4, 4]), data("y", [4, 4])
    call_each(paddle, UNARY, x)
    call_each(paddle, "all any logical_not", x > y)
    call_each(paddle, BINARY, x, y)
    call_each(paddle.linalg, LINEAR_ALGEBRA, x)
    call_each(paddle.linalg, "cholesky_solve lstsq solve triangular_solve", x, y)
    call_each(paddle.fft, FOURIER, x)
    integers = x.astype("int32")
    call_each(paddle, "bitwise_and bitwise_left_shift bitwise_or bitwise_xor", integers, integers)
    paddle.einsum("ij,jk->ik", x, y)
    paddle.addmm(x, x, y, beta=1 / 3, alpha=-0.0)
    paddle.as_real(paddle.complex(x, y))
    paddle.clip(x, float("-inf"), 1e30)
    paddle.lerp(x, y, 0.3)


def manipulation():
    x, index = data("x", [-1, 4, 6]), data("index", [3], "int64")
    paddle.concat(paddle.split(x, [1, -1, 2], axis=2), axis=-1)
    paddle.stack(paddle.unbind(x, 1) + paddle.unstack(x, 1))
    paddle.chunk(x, 2, axis=1)
    paddle.squeeze(paddle.unsqueeze(x, [0, -1]), [0])
    paddle.reshape(x, [paddle.shape(x)[0], -1])
    paddle.tile(x, [1, 2, 1])
    paddle.expand(index, [5, 3])
    paddle.flip(paddle.roll(x, [1, 2], [1, 2]), [1])
    paddle.repeat_interleave(x, 2, axis=1)
    paddle.gather(x, index, axis=1)
    paddle.gather_nd(x, index.reshape([1, 3]))
    paddle.index_select(x, index, axis=2)
    paddle.scatter(x, index, paddle.ones([3, 4, 6]))
    paddle.put_along_axis(x, index.reshape([1, 1, 3]), 7.5, axis=2, broadcast=False)
    paddle.masked_select(x, x > 0)
    paddle.where(x > 0, x, x[:, ::-1, :])
    paddle.static.setitem(x, (slice(None), 1), 2.5)
    paddle.static.setitem(x, (slice(None), slice(0, 4, 2)), x[:, :2])
    paddle.topk(x, 2)
    paddle.kthvalue(x, 2)
    paddle.mode(x)
    paddle.cummax(x, axis=1)
    paddle.diagonal(x, 0, 1, 2)
    paddle.diag_embed(x)
    paddle.meshgrid(index, index)
    paddle.bincount(index)
    paddle.histogram(x, 10, -1, 1)
    F.one_hot(index, 5)


def creation():
    for dtype in ("bool", "uint8", "int16", "int32", "int64", "float16", "bfloat16", "float64", "complex64"):
        paddle.full([2, 0, 3], 1, dtype)
    for value in (16777217, -(2**62), 1e-300, 0.1, float("inf")):
        paddle.full([], value, "float64")
    for values in ([1.5, -2.25e-8], [[1, 2], [3, 2**40]], [True, False]):
        paddle.to_tensor(values)
    paddle.arange(0, 10, 3)
    paddle.linspace(0, 1, 7)
    paddle.logspace(0, 1, 7)
    paddle.eye(3, 4)
    paddle.empty([2, 2])
    paddle.tril_indices(3, 3)
    paddle.randint(-5, 5, [2])
    paddle.randperm(6)
    paddle.normal(0.1, 2.0, [2])
    call_each(paddle, "bernoulli multinomial poisson", paddle.uniform([2, 3], min=0.0, seed=7))


def neural_network():
    x, y = data("x", [-1, 4]), data("y", [-1, 4])
    call_each(F, ACTIVATIONS, x)
    call_each(F, LOSSES, x, y)
    line, image, volume = (data(f"rank{rank}", [-1, 4] + [8] * (rank - 2)) for rank in (3, 4, 5))
    for rank, tensor in enumerate((line, image, volume), 1):
        call_each(F, f"avg_pool{rank}d max_pool{rank}d adaptive_avg_pool{rank}d", tensor, 2)
        call_each(F, f"conv{rank}d conv{rank}d_transpose", tensor, paddle.ones([4, 4] + [3] * rank))
    for mode in ("nearest", "bilinear", "bicubic"):
        F.interpolate(image, scale_factor=1.7, mode=mode)
    F.interpolate(volume, size=[3, 3, 3], mode="trilinear", data_format="NCDHW")
    F.max_unpool2d(*F.max_pool2d(image, 2, return_mask=True), 2)
    F.grid_sample(image, F.affine_grid(data("theta", [2, 2, 3]), [2, 4, 8, 8]))
    F.fold(F.unfold(data("batch", [2, 4, 8, 8]), 2), [8, 8], 2)
    F.pad(image, [1, 1, 2, 2], value=0.1)
    call_each(F, "channel_shuffle maxout pixel_unshuffle temporal_shift", image, 2)
    F.layer_norm(image, [8, 8])
    F.label_smooth(x)
    boxes, counts = data("boxes", [-1, 4]), data("counts", [-1], "int32")
    call_each(paddle.vision.ops, "roi_align roi_pool", image, boxes, counts, 2)
    paddle.vision.ops.nms(boxes)
    paddle.vision.ops.prior_box(image, image, [2.0], [4.0], [1.0, 1 / 3])


PROGRAMS = {f"api_{build.__name__}": build for build in (math, manipulation, creation, neural_network)}
