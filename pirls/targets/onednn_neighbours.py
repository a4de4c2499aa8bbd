"""Which ops may meet under oneDNN, in Paddle 2.6 and 3.3 alike.

A convolution picks its own layout, and the ops of `_ON_IMAGES` hand that on. All others must get plain rows.
The pairs are those that convolutional networks need for speed, and the bias and activation of a dense layer.
"""

from pirls.formats.form import Form
from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Value
from pirls.targets.domains import F32
from pirls.targets.neighbours import Neighbours, is_own_parameter
from pirls.targets.onednn_guards import CONVOLUTIONS, KERNELS, is_constant, runs_in_onednn
from pirls.targets.rewriting import Rewriter

_ACTIVATIONS = ("gelu", "hardsigmoid", "hardswish", "relu", "relu6", "sigmoid", "swish", "tanh")
_HARMLESS = ("builtin.parameter", "data", "full", "maximum", "shape", "shape64", "fetch")
# Paddle 2 gets the last three as slices and splits.
_WITH_KERNELS = {*KERNELS, *_ACTIVATIONS, "strided_slice", "unbind", "unstack"}
_FLOATS = (F32, "float64")
_RESAMPLING = ("pool2d", "nearest_interp", "bilinear_interp")


def _family_of(form: Form) -> str | None:
    name, operands = form.name, form.op.operands
    if name in _HARMLESS or (name == "cast" and not runs_in_onednn(form)):
        return None
    if form.dtype not in _FLOATS or name.removesuffix("_") not in _WITH_KERNELS:
        return "plain"
    if form.dtype != F32:
        return "other"  # Passes do not ask for the dtype.
    if name == "reshape" and is_own_parameter(operands[0]) and form.rank == 1:
        return None  # It is folded into a bias.
    if name in _ACTIVATIONS:
        return "activation"
    if name == "matmul":
        is_dense = is_own_parameter(operands[1]) and len(dims_of(operands[1])) == 2 and form.rank in (2, 3)
        return "dense" if is_dense and not (form["transpose_x"] or form["transpose_y"]) else "other"
    if name == "add" and form.rank in (2, 3) and is_own_parameter(operands[1]):
        return "dense bias" if dims_of(operands[1]) == form.dims[-1:] else "other"
    if name in ("add", "multiply") and len(form.result_dims) == 4:
        return _arithmetic_family_of(form)
    if form.rank != 4:
        return "other"
    if name in CONVOLUTIONS.split():
        is_foldable = is_own_parameter(operands[1]) and ("transpose" not in name or form["groups"] == 1)
        return "convolution" if is_foldable else "lone convolution"
    if name in ("batch_norm", "batch_norm_") and all(map(is_own_parameter, operands[1:])):
        return "norm"
    return "resampling" if name in _RESAMPLING or (name == "concat" and form["axis"] == (1,)) else "other"


def _arithmetic_family_of(form: Form) -> str:
    x, y = form.op.operands
    batch, channels, *_ = whole = form.result_dims
    part = dims_of(y if dims_of(x) == whole else x)
    if part not in (whole, (), (1,), (1, channels, 1, 1), (batch, channels, 1, 1)):
        return "other"
    if form.name == "multiply":
        return "product"
    vector = y.op.operands[0] if y and y.op.name == "pd_op.reshape" and len(y.uses) == 1 else None
    if is_own_parameter(vector) and (dims_of(vector), dims_of(y)) == ((channels,), (1, channels, 1, 1)):
        return "bias"
    return "sum" if part == whole and not (is_constant(x) or is_constant(y)) else "shift"


_ON_IMAGES = {"convolution", "lone convolution", "resampling", "product", "sum"}
_PAIRS = {
    "convolution": {*_ON_IMAGES, "bias", "norm", "activation"},
    "bias": {*_ON_IMAGES, "norm", "activation"},
    "norm": {*_ON_IMAGES, "activation"},
    "sum": {*_ON_IMAGES, "activation"},
    "product": {*_ON_IMAGES, "shift"},
    "shift": {*_ON_IMAGES, "activation"},
    "activation": _ON_IMAGES,
    "resampling": _ON_IMAGES,
    "dense": {"dense bias"},
    "dense bias": {"activation"},
}
_PAIRS["plain"] = {*_PAIRS, "lone convolution", "other", "plain"}
_FUSED_IN_ANY_DTYPE = {
    **dict.fromkeys(("add", "subtract", "multiply", "divide"), ("abs", "clip", "scale", "unsqueeze")),
    "matmul": ("abs", "add", "clip", "reshape", "scale", "transpose"),
    "scale": ("matmul",),
    "squeeze": ("transpose",),
    "transpose": ("matmul", "reshape", "unsqueeze"),
}


def _copied(new: Rewriter, value: Value) -> Value:
    """`maximum` gives plain rows, and is never computed in place. Other dtypes need only stop a fusion."""
    return new("maximum", value, value) if dtype_of(value) in _FLOATS else new("assign", value)


def _is_folded_away(giver: Form, value: Value, user: Form) -> bool:
    """Not every pass asks whether others still read the value that it removes."""
    is_fused = len(value.uses) > 1 and _family_of(user) in ("bias", "dense bias", "norm", "activation")
    return is_fused and _family_of(giver) not in (None, "plain")


def _is_fused_without_a_kernel(giver: Form, value: Value, user: Form) -> bool:
    return user.name in _FUSED_IN_ANY_DTYPE.get(giver.name, ()) and dtype_of(value) not in _FLOATS


NEIGHBOURS = Neighbours(_copied, _family_of, _PAIRS, [_is_folded_away, _is_fused_without_a_kernel])
