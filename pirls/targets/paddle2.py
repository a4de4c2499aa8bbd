"""Paddle 2.6, whose predictor turns oneDNN on."""

from functools import partial

from pirls.formats.form import Form
from pirls.formats.pdmodel.lowering import Conventions
from pirls.formats.pdmodel.writing import as_pdmodel
from pirls.ir.attributes import to_f32
from pirls.targets import legacy, onednn_guards
from pirls.targets.domains import ANY, BOOL, COUNT, F32, FLAG, FLOATS, INTS, SET_SHAPES, between, or_computed
from pirls.targets.legacy import ARITHMETIC, BITWISE, LEGACY, LOGICAL, ORDERING
from pirls.targets.onednn_neighbours import NEIGHBOURS
from pirls.targets.rewrites.dtypes import in_dtype
from pirls.targets.target import Forms, Support

_NUMBERS = f"{FLOATS} {INTS}"
_ALL = f"{_NUMBERS} {BOOL}"
FORMS = Forms(LEGACY)
_take, _demand, _require = FORMS.take, FORMS.demand, FORMS.require

_take(legacy.STRUCTURE)
_take("data feed assign share_data share_data_ cast shape shape64", f"{_ALL} uint8")
_take(legacy.ARRAYS, _ALL)
_take("full full_like full_with_tensor nonzero", _ALL)
_take("full_int_array assign_value", f"{F32} {INTS} {BOOL}")
_take("acos acosh asin asinh atan atanh ceil cos cosh erf exp expm1 floor log log10 log1p log2 pow", FLOATS)
_take("reciprocal rsqrt sin sinh sqrt square tan tanh atan2 clip linspace mean", FLOATS)
_take("celu elu gelu hardsigmoid hardswish hardtanh leaky_relu logsigmoid mish prelu relu relu6 selu", FLOATS)
_take("sigmoid silu softplus softshrink softsign stanh swish tanh_shrink thresholded_relu", FLOATS)
_take(f"{ARITHMETIC} {ORDERING} equal not_equal divide floor_divide remainder elementwise_pow", _NUMBERS)
_take("abs scale add_n where arange meshgrid tril triu", _NUMBERS)
_take("sum max min prod cumsum argmax argmin argsort topk", _NUMBERS)
_take("one_hot", INTS)
_take(f"{LOGICAL} logical_not all any", BOOL)
_take(f"{BITWISE} bitwise_not", f"{INTS} {BOOL}")
_take("reshape squeeze unsqueeze transpose tile expand concat stack split split_with_num", _ALL)
_take("unbind unstack slice strided_slice set_value_with_tensor gather_nd flip", _ALL)
_take("flatten gather index_select scatter scatter_nd_add take_along_axis roll", _NUMBERS)
_take("reshape flatten", "", range(9))
_take("squeeze", "", legacy.RANKS)
_demand("unsqueeze", legacy.FITS_SIX_DIMS)
_require("sum", "x", "would give int64", lambda f: f.dtype != "int32", in_dtype("int32", "int64"))
_demand("slice strided_slice", legacy.NOT_EMPTY)


def _keeps_several_pixels(form: Form) -> bool:
    may_shrink = any(side < 0 and n < 1 for side, n in zip(form.dims[2:], form["scale"], strict=False))
    is_doubtful = may_shrink or form.operand("scale_tensor") or form.lone_sides()
    return bool(form["align_corners"] or form["align_mode"] or not is_doubtful)


_take("matmul softmax log_softmax layer_norm batch_norm batch_norm_ pool2d pad pad3d rnn rnn_", FLOATS)
_take(onednn_guards.CONVOLUTIONS, FLOATS)
_take("embedding group_norm instance_norm", F32)
_take("conv3d_transpose pool3d pixel_shuffle pixel_unshuffle channel_shuffle unfold", F32)
_take("max_pool2d_with_index max_pool3d_with_index", F32, results=2)
_take("grid_sample", F32, [4, 5])
_take("nearest_interp bilinear_interp", FLOATS, scale_tensor=ANY)
_take("bicubic_interp linear_interp trilinear_interp", F32, scale_tensor=ANY)
_require(
    "linear_interp trilinear_interp",
    "",
    "may resize to one pixel, for which this target picks another",
    _keeps_several_pixels,
    cure=SET_SHAPES,
)
_demand("batch_norm batch_norm_", epsilon=between(0, to_f32(0.001), 1e-5))
_demand("pad3d", paddings=or_computed(COUNT))

_take("multiclass_nms3 matrix_nms nms generate_proposals distribute_fpn_proposals", F32)
_take("roi_align prior_box box_coder deformable_conv", F32)
_take("yolo_box", F32, iou_aware=FLAG)

# What goes wrong in 2.6's oneDNN alone.

_require(
    "divide",
    "y",
    "may broadcast the dividend",
    lambda f: f.dtype != F32 or -1 not in f.second_dims,
    onednn_guards.widened,
)
_require(
    "strided_slice",
    "starts",
    "has a start that may lie before the tensor",
    lambda f: f.dtype != F32 or all(n is not None and n >= 0 for n in (*f["starts"], *f["strides"])),
    onednn_guards.widened,
)


def _is_folded(form: Form) -> bool:
    """Constant folding takes a `fetch` too, if it is the only one."""
    ops = form.op.block.ops if form.op.block else ()
    return onednn_guards.is_constant(form.op.operands[0]) and sum(op.name == form.op.name for op in ops) == 1


_require(
    "fetch", "x", "gives a constant as the only output", lambda f: not _is_folded(f), cure="add an output"
)
SUPPORT = Support(
    [FORMS, onednn_guards.FILLS, onednn_guards.FORMS],
    partial(as_pdmodel, Conventions()),
    NEIGHBOURS,
    legacy.PREPARATIONS,
)
