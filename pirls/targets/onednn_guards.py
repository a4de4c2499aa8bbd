"""The forms of ops that oneDNN computes rightly, in Paddle 2.6 and 3.3 alike. The others avoid it."""

from collections.abc import Sequence
from itertools import zip_longest

from pirls.dialects.effects import CONSTANT_OPS
from pirls.dialects.roles import role_of
from pirls.formats.form import Form
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Argument, Operation, Value
from pirls.targets import legacy
from pirls.targets.domains import F32, KNOWN, one_of
from pirls.targets.rewrites.arranging import sizes_of
from pirls.targets.rewrites.dtypes import in_dtype
from pirls.targets.rewriting import Rewriter
from pirls.targets.target import Forms

CONVOLUTIONS = "conv2d depthwise_conv2d conv2d_transpose depthwise_conv2d_transpose conv3d"
RESIZES = "nearest_interp bilinear_interp"
_UNARY = "abs elu exp gelu hardswish leaky_relu relu relu6 sigmoid sqrt swish tanh scale clip"
_MOVING = "reshape squeeze transpose expand concat stack split split_with_num"
_ON_BYTES = "add subtract multiply scale matmul concat slice split split_with_num transpose nearest_interp"
KERNELS = frozenset(
    f"{CONVOLUTIONS} {RESIZES} {_UNARY} {_MOVING} {_ON_BYTES} add_n batch_norm cast divide flatten "
    "layer_norm log_softmax lrn max mean min mish pad pad3d pool2d prelu prior_box round shuffle_channel "
    "softmax softplus sum".split()
)
_KERNELS_BY_DTYPE = {
    **dict.fromkeys((F32, "bfloat16"), KERNELS),
    **dict.fromkeys(("int8", "uint8"), frozenset(_ON_BYTES.split())),
    "float16": frozenset(f"{RESIZES} pad3d".split()),
}


def runs_in_onednn(form: Form) -> bool:
    if form.name == "cast" and form["dtype"] not in (F32, "bfloat16"):
        return False
    return form.name.removesuffix("_") in _KERNELS_BY_DTYPE.get(form.dtype, ())


def widened(new: Rewriter, op: Operation) -> Value | Sequence[Value] | None:
    """The op in a dtype for which oneDNN has no kernels, so that Paddle uses its own."""
    own = new.form.dtype
    return in_dtype(own, "int32" if "int" in own else "float64")(new, op)


def is_constant(value: Value | None) -> bool:
    """Whether the predictor can work it out while loading."""
    reached = [value]
    for each in reached:
        if not each or role_of(each.op) == "parameter" or each.op.name in CONSTANT_OPS:
            continue
        if isinstance(each, Argument) or each.op.regions or not each.op.operands or "conv" in each.op.name:
            return False
        reached += {*each.op.operands}.difference(reached)
    return True


def _has_no_twin(form: Form) -> bool:
    x, weights = form.op.operands[:2]
    return not (x and weights and len({*x.uses} & {*weights.uses}) > 1)


def _broadcasts_one_way(form: Form) -> bool:
    """oneDNN broadcasts only the second operand. Paddle swaps the two, and undoes that inexactly."""
    whole = form.op.operands if form.name in ("add", "multiply") else form.op.operands[:1]
    return any(dims_of(each) == form.result_dims for each in whole)


def _has_even_windows(form: Form) -> bool:
    pairs = zip(form.dims[2:], form["kernel_size"], strict=False)
    return not form["adaptive"] or all(new == 1 or (old > 0 and not old % new) for old, new in pairs)


def _rounds_down(form: Form) -> bool:
    amounts = form["paddings"]
    is_harmless = form["pooling_type"] == "max" and not any(amounts) and form["padding_algorithm"] != "SAME"
    windows = zip(form["kernel_size"], form["strides"], strict=False)
    return not form["ceil_mode"] or (is_harmless and all(size >= stride for size, stride in windows))


def _starts_inside(form: Form) -> bool:
    starts = zip_longest(form["starts"], form["axes"])
    kept = ((at, form.dims[axis]) for at, axis in starts if axis not in form["decrease_axis"])
    return all(at is not None and -at <= max(dim, 0) for at, dim in kept)


def _avoids_the_last(form: Form) -> bool:
    """Paddle reads the range from -1 to 0 as that element."""
    is_element = len(form["axes"]) == 1 and form["decrease_axis"]
    return not (is_element and form["starts"][0] in (None, -1) and form["ends"][0] in (None, 0))


def _has_matching_batches(form: Form) -> bool:
    """oneDNN crashes on one matrix for a batch that has a later dim of 1."""
    own, other = form.dims[:-2], form.second_dims[:-2]
    return own == other or (not other and all(dim > 1 for dim in own[1:]))


def _with_one_batch_axis(new: Rewriter, op: Operation) -> Value | None:
    x, y = op.operands
    if len(dims_of(y)) != 2 or op.plain("transpose_x"):
        return None
    rows = new("flatten", x, start_axis=0, stop_axis=-2)
    width = new.form.result_dims[-1]
    return new("reshape", new.again(rows, dims=[dims_of(rows)[0], width]), [*sizes_of(new, x)[:-1], width])


def _as_listed(new: Rewriter, op: Operation) -> Value | None:
    numbers = [*new.form.elements("value")]
    return None if None in numbers else new("assign_value", shape=[], values=numbers, dtype=F32)


def _transposed_beforehand(new: Rewriter, op: Operation) -> Value:
    x, y = op.operands
    *batch, rows, columns = range(len(dims_of(y)))
    return new.again(x, new("transpose", y, perm=[*batch, columns, rows]), transpose_y=False)


def _has_rows_to_transpose(form: Form) -> bool:
    dims = form.second_dims
    return not form["transpose_y"] or len(dims) < 2 or dims[-1] > 1


FORMS = Forms(legacy.LEGACY, runs_in_onednn, widened)
_take, _demand, _require = FORMS.take, FORMS.demand, FORMS.require

# Not `max` or `min`, which give the largest finite number in place of an infinite one.
_take(f"{_UNARY} {_MOVING} add_n sum mean softmax pad3d prior_box", F32)
_take("matmul", F32)
_require(
    "matmul", "transpose_y", "may transpose a single column", _has_rows_to_transpose, _transposed_beforehand
)
_require("matmul", "y", "is broadcast to a batch", _has_matching_batches, _with_one_batch_axis)
_take("reshape transpose", F32, legacy.RANKS)
_take("squeeze add_n", F32, legacy.NOT_SCALAR)
_demand("reshape stack", legacy.FITS_SIX_DIMS._replace(argument=""))
_take("cast", F32, dtype=one_of(F32))
_take("mish", F32, **{"lambda": one_of(20)})  # type: ignore[arg-type]
_take("softplus", F32, threshold=one_of(20))
_take(
    "prelu batch_norm batch_norm_", F32, range(2, 6), data_format=one_of("NCHW", "NCDHW")._replace(samples=())
)
_take("add subtract multiply divide", F32)
_require("add subtract multiply divide", "x", "is broadcast", _broadcasts_one_way)
_take(CONVOLUTIONS, F32)
_require(
    CONVOLUTIONS,
    "filter",
    "has a computed filter, which is read once",
    lambda f: is_constant(f.op.operands[1]),
)
_require(CONVOLUTIONS, "filter", "shares both operands with another, and so its kernel", _has_no_twin)
_take("layer_norm", F32, range(2, 6))
_require("layer_norm", "begin_norm_axis", "spans several axes", lambda f: not f.normalises_several_axes())
_take("pool2d", F32)
_require("pool2d", "adaptive", "has windows that may differ in size", _has_even_windows, widened)
_require("pool2d", "ceil_mode", "has windows that overhang the padding", _rounds_down, widened)
_require("pool2d", "exclusive", "counts uneven padding", lambda f: not f.counts_uneven_padding())
_take("flatten slice", F32, legacy.NOT_SCALAR)
_require("flatten slice", "", "gives a tensor without dims", lambda f: f.result_dims)
_require("slice", "starts", "has a start that may lie before the tensor", _starts_inside)
_require("slice", "ends", "has a range that is empty", lambda f: not f.takes_nothing())
_require("slice", "starts", "takes an index that may be -1", _avoids_the_last)
_demand("split", sections=KNOWN)
_require("split", "sections", "has sections after a -1", lambda f: -1 not in f["sections"][:-1])

# Paddle 2.6 keeps a bilinear resize from oneDNN, which samples at the centres of pixels whatever the op says.
_take(RESIZES, F32)
_demand("nearest_interp", align_corners=one_of(False))
_require("nearest_interp", "scale", "does not enlarge by a whole factor", Form.has_whole_scale)

# Without dims, what oneDNN fills makes its later ops fail.
_FILLING = "full full_like full_with_tensor"
FILLS = Forms(legacy.LEGACY, lambda f: f.name in _FILLING.split() and f.dtype == F32 and not f.rank, widened)
FILLS.take(_FILLING, F32)
FILLS.require(_FILLING, "", "gives a tensor without dims", lambda f: f.rank, _as_listed)
