"""The dtypes that kernels take. Paddle builds an op with any, and fails only when it runs."""

from collections.abc import Mapping

from pirls.analysis.shapes.tensors import Conflict

_HALVES = ("float16", "bfloat16")
_FRACTIONAL = """
    acos acosh addmm affine_channel affine_grid asin asinh atan atanh batch_norm bce_loss bernoulli bilinear
    bmm celu channel_shuffle complex conv2d conv2d_transpose conv3d conv3d_transpose cos cosh
    deformable_conv depthwise_conv2d depthwise_conv2d_transpose digamma dropout elu embedding erf erfinv fc
    fold fractional_max_pool2d fractional_max_pool3d frobenius_norm gammaincc gammaln gelu grid_sample
    group_norm hardshrink hardsigmoid hardswish hardtanh hsigmoid_loss i0 i0e i1 i1e instance_norm
    label_smooth layer_norm leaky_relu lerp lgamma log_softmax logcumsumexp logit logsigmoid logsumexp
    lp_pool2d max_pool2d_with_index max_pool3d_with_index maxout mish mv nextafter norm p_norm pixel_shuffle
    pixel_unshuffle poisson polygamma pool2d pool3d prelu prior_box quantize_linear reciprocal relu relu6
    renorm rnn rsqrt selu sigmoid silu sin sinh softmax softplus softshrink softsign spectral_norm sqrt
    stanh swiglu swish tan tanh tanh_shrink temporal_shift thresholded_relu unfold yolo_loss
"""
_NUMERIC = """
    abs amax amin argmax argmin argsort bicubic_interp bilinear_interp ceil clip cross cummax cummin cumprod
    cumsum dot elementwise_pow exp expm1 floor floor_divide fmax fmin heaviside histogram kthvalue
    linear_interp log log10 log1p log2 matmul max maximum min minimum mode nearest_interp pow prod remainder
    round searchsorted square subtract topk trace trilinear_interp trunc unique
"""
_BITWISE = "bitwise_and bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift bitwise_xor"
# By op, the dtypes of its deciding operand for which no release has a kernel.
WITHOUT_KERNEL = {
    **dict.fromkeys(_FRACTIONAL.split(), ("bool", "int32", "int64")),
    **dict.fromkeys(_NUMERIC.split(), ("bool",)),
    **dict.fromkeys(_BITWISE.split(), ("float32", "float64")),
}

# These cast `x` to the dtype of `y`, whatever Paddle declared for their result.
_CASTING = frozenset(
    (
        "divide",
        "elementwise_pow",
        "floor_divide",
        "matmul",
        "maximum",
        "minimum",
        "multiply",
        "remainder",
        "subtract",
    )
)
_BINARY = """
    add allclose bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor bmm copysign
    cross dot fmax fmin gammaincc heaviside isclose logical_and logical_or logical_xor nextafter swiglu
    where
"""
_CONVOLUTIONS = "conv2d conv2d_transpose conv3d conv3d_transpose depthwise_conv2d depthwise_conv2d_transpose"
_NORMS = ("batch_norm", "group_norm", "instance_norm", "layer_norm", "sync_batch_norm")
# The `out_grad` of these may have another dtype than their input.
_FREE_GRADIENTS = frozenset((*_NORMS, *_CASTING, "argsort", "embedding"))
# By op, the operands that its kernel reads as one dtype.
_ALIKE = {
    **dict.fromkeys(_BINARY.split(), ("x", "y")),
    **dict.fromkeys(_CONVOLUTIONS.split(), ("x", "input", "filter")),
    **dict.fromkeys(_NORMS, ("x", "mean", "variance", "scale", "bias")),
    "addmm": ("input", "x", "y"),
    "affine_channel": ("x", "scale", "bias"),
    "bilinear": ("x", "y", "weight", "bias"),
    "complex": ("real", "imag"),
    "deformable_conv": ("x", "offset", "filter", "mask"),
    "fc": ("input", "w", "bias"),
    "generate_proposals": ("scores", "bbox_deltas", "im_shape", "anchors", "variances"),
    "grid_sample": ("x", "grid"),
    "label_smooth": ("label", "prior_dist"),
    "lerp": ("x", "y", "weight"),
    "mv": ("x", "vec"),
    "prelu": ("x", "alpha"),
    "spectral_norm": ("weight", "u", "v"),
}


def check_dtypes(op_name: str, dtypes: Mapping[str, str]) -> None:
    """`dtypes` has those of the operands that are given, by name and in order."""
    op = op_name.removeprefix("pd_op.").removesuffix("_")
    op, is_gradient = op.removesuffix("_grad"), op.endswith("_grad")
    names = _ALIKE.get(op, ())
    if is_gradient and op not in _FREE_GRADIENTS and (names or op in WITHOUT_KERNEL):
        names = (*(names or ("x",)), "out", "out_grad")
    alike = [(name, dtypes[name]) for name in names if name in dtypes]
    for name, dtype in alike[1:]:
        first, wanted = alike[0]
        if dtype != wanted and not _may_mix(op, is_gradient, wanted, dtype):
            raise Conflict(f"`{first}` is {wanted}, but `{name}` is {dtype}")
    decider = "y" if op in _CASTING else "weight" if op == "embedding" else next(iter(dtypes), "")
    if dtypes.get(decider) in WITHOUT_KERNEL.get(op, ()) and decider != "mask":
        raise Conflict(f"`{decider}` is {dtypes[decider]}, and Paddle has no kernel of this op for that")


def cast_dtype(op_name: str, dtypes: Mapping[str, str]) -> str | None:
    """What an op that casts one operand to suit the other gives, if their dtypes differ."""
    if op_name.removeprefix("pd_op.") not in _CASTING or len(set(dtypes.values())) < 2:
        return None
    return None if _is_special(*dtypes.values()) else dtypes["y"]


def _may_mix(op: str, is_gradient: bool, first: str, other: str) -> bool:
    if is_gradient and "float32" in (first, other) and (first in _HALVES or other in _HALVES):
        return True  # training in mixed precision keeps some gradients in float32
    if op in _NORMS:
        return first in _HALVES and other == "float32"
    if op == "add" and first == "float32" and other in _HALVES:  # on a GPU
        return True
    return _is_special(first, other)


def _is_special(*dtypes: str) -> bool:
    """Paddle promotes to complex numbers as it runs, and quantised kernels take what suits their device."""
    return any(dtype.startswith(("complex", "float8", "int8", "uint8")) for dtype in dtypes)
