"""OpenVINO, at float32 precision. It fuses soundly, so all ops may meet but for a few."""

from functools import partial
from math import inf, pi, prod

from pirls.dialects.effects import PICKING_OPS
from pirls.dialects.roles import PARAMETER
from pirls.formats.form import Form
from pirls.formats.pdmodel.lowering import Conventions
from pirls.formats.pdmodel.writing import as_pdmodel
from pirls.formats.tensors import END, dims_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor
from pirls.targets import legacy
from pirls.targets.domains import ABSENT, BOOL, F32, INTS, SET_SHAPES, between, one_of
from pirls.targets.legacy import ARITHMETIC, CONVOLUTIONS, LEGACY, LOGICAL, ORDERING, TRANSPOSED_CONVOLUTIONS
from pirls.targets.neighbours import Neighbours
from pirls.targets.rewrites.interpolation import to_lone_pixels
from pirls.targets.rewrites.reductions import by_scanning
from pirls.targets.rewriting import Rewriter
from pirls.targets.target import Forms, Support

_NUMBERS = f"{F32} {INTS}"
_ALL = f"{_NUMBERS} float64 {BOOL}"
FORMS = Forms(LEGACY)
_take, _demand, _require, _mend = FORMS.take, FORMS.demand, FORMS.require, FORMS.mend

_take(legacy.STRUCTURE)
_take("data feed assign share_data share_data_ shape shape64", f"{_ALL} uint8")
_take("full full_like full_with_tensor nonzero", _ALL)
_take("full_int_array assign_value", f"{_NUMBERS} {BOOL}")
_take("cast", f"{_NUMBERS} {BOOL} uint8", dtype=one_of(*f"{_NUMBERS} {BOOL} uint8".split()))
_take("ceil cos exp floor log rsqrt sin sqrt tanh atan2 clip linspace mean", F32)
_take("pow", F32, legacy.NOT_SCALAR)
_take("elu gelu hardswish leaky_relu relu relu6 sigmoid silu softshrink swish tanh_shrink", F32)
_take("hardsigmoid", F32, offset=one_of(0.5))
_take("softplus", F32, beta=one_of(1), threshold=one_of(20))
_take(f"{ARITHMETIC} {ORDERING} equal not_equal elementwise_pow", _NUMBERS)
_take("divide remainder", F32)  # it takes integers through float32, and rounds them down
_take("floor_divide one_hot", INTS)
_take("abs scale add_n arange meshgrid sum max min prod cumsum argmax argmin topk", _NUMBERS)
_mend("sum max min", "x", "takes integers through float32", by_scanning, unless=lambda f: f.dtype == F32)


def _of_halves(new: Rewriter, op: Operation) -> Value:
    """OpenVINO gives the largest finite number for infinite ones. Doubling takes only that to infinity."""
    return new("scale", new.again(new("scale", op.operands[0], 0.5)), 2.0)


_mend("max min", "x", "may have only infinite numbers", _of_halves, unless=lambda f: f.dtype != F32)
_take("where", _NUMBERS, legacy.NOT_SCALAR)
_take("tril triu", _NUMBERS, [2])
_take(f"{LOGICAL} logical_not all any", BOOL)
_take("reshape squeeze unsqueeze transpose tile expand concat stack split split_with_num", _ALL)
_take("unbind unstack slice strided_slice set_value_with_tensor gather_nd flip roll", _ALL)
_take("flatten gather index_select scatter scatter_nd_add take_along_axis", f"{_NUMBERS} float64")
_demand("squeeze", legacy.DROPS_KNOWN_AXES)
_require(
    "scatter", "index", "has a computed number of indices", lambda f: -1 not in f.second_dims, cure=SET_SHAPES
)


def _by_quadrant(new: Rewriter, op: Operation) -> Value:
    """Takes the angle of the sizes, and mirrors it. Only its reciprocal tells the sign of a zero."""
    rise, run = (new("abs", each) for each in op.operands)
    is_diagonal = new("equal", rise, run)
    rise = new("where", is_diagonal, new("sign", rise), rise)
    angle = new.again(rise, new("where", is_diagonal, new.filled(run, 1.0), run))
    for side, mirror in zip(op.operands[::-1], (pi, 0.0), strict=True):
        is_negative = new("less_than", new("add", side, new("reciprocal", side)), 0.0)
        angle = new("where", is_negative, new("scale", angle, -1.0, bias=mirror), angle)
    return angle


_mend("atan2", "x", "gives NaN at the origin", _by_quadrant)


def _writes_a_row(form: Form) -> bool:
    """Only `x[:, i] = y` is right, since OpenVINO takes `end - start` for the length of a range."""
    if form["steps"] != (1,) or not form["decrease_axes"] or form["none_axes"]:
        return False
    [start], [end] = form["starts"], form["ends"]
    return 0 < len(form.second_dims) == form.rank - 1 and bool(end) and start == end - 1


_require("set_value_with_tensor", "ends", "has bounds that this target misreads", _writes_a_row)

_take("embedding softmax layer_norm group_norm batch_norm batch_norm_ grid_sample rnn rnn_", F32)
_take("matmul", F32)
_require(
    "matmul", "y", "broadcasts one matrix to a batch of them", lambda f: not f.rank == 2 < len(f.second_dims)
)
_take(f"{CONVOLUTIONS} {TRANSPOSED_CONVOLUTIONS}", F32)
_demand(f"{CONVOLUTIONS} {TRANSPOSED_CONVOLUTIONS}", legacy.HAS_STATIC_FILTER)
_demand(TRANSPOSED_CONVOLUTIONS, padding_algorithm=one_of("EXPLICIT", "VALID"), output_padding=one_of(0))
_require(
    TRANSPOSED_CONVOLUTIONS,
    "output_size",
    "has an `output_size`, which this target ignores",
    lambda f: not f["output_size"],
)


def _is_pointwise(form: Form) -> bool:
    return form.name in CONVOLUTIONS.split() and {*form.second_dims[2:]} == {1}


def _may_hand_strides_up(form: Form) -> bool:
    """OpenVINO moves the strides of a filter of one pixel to earlier ops, as far as a wider filter.

    On the way it forgets padding, and fails on an op with several results.
    """
    reached = [form.op] if _is_pointwise(form) and max(form["strides"]) > 1 else []
    for each in map(form.of, reached):
        is_padded = _is_pointwise(each) and each["padding_algorithm"] != "SAME" and any(each.paddings())
        if is_padded or each.op.name in PICKING_OPS or each.op.regions or each.name in _WITH_INDICES:
            return False
        if _is_pointwise(each) or each.name not in CONVOLUTIONS.split():
            reached += {value.op for value in each.op.operands if value}.difference(reached)
    return True


def _then_strided(new: Rewriter, op: Operation) -> Value:
    whole = new.again(dims=[*dims_of(op.results[0])[:2], -1, -1], strides=[1, 1])
    return new("strided_slice", whole, [0, 0], [END, END], [*op.plain("strides")], axes=[2, 3])


_WITH_INDICES = ("topk", "max_pool2d_with_index")
_require(
    CONVOLUTIONS,
    "strides",
    "has strides that this target moves to earlier ops",
    _may_hand_strides_up,
    _then_strided,
)


def _pads_alike(form: Form) -> bool:
    overhangs = form["ceil_mode"] and any(form["paddings"]) and not form["exclusive"]
    return not (form["pooling_type"] == "avg" and overhangs) and not form.counts_uneven_padding()


_take("pool2d pool3d", F32)
_require("pool2d pool3d", "exclusive", "counts padding into its averages", _pads_alike)
_take("max_pool2d_with_index max_pool3d_with_index", F32, adaptive=one_of(True), global_pooling=one_of(False))
_require(
    legacy.POOLS,
    "adaptive",
    "pools one axis whole, after which this target pools them all",
    lambda f: not (f["adaptive"] and min(f["kernel_size"]) == 1 < max(f["kernel_size"])),
)
_take("pad3d", F32, mode=one_of("constant", "reflect", "replicate"))
_BLENDING = "bilinear_interp bicubic_interp linear_interp trilinear_interp"
_take(_BLENDING, F32)
_mend(
    _BLENDING,
    "",
    "resizes to one pixel, for which this target picks another",
    to_lone_pixels,
    unless=lambda f: f["align_corners"] or not f.lone_sides(),
)
_demand(_BLENDING, legacy.SCALES_EVENLY)
_take("nearest_interp", F32, legacy.IMAGE, align_corners=one_of(False))
_require(
    "nearest_interp",
    "scale",
    "picks other pixels there, unless it enlarges by a whole factor",
    Form.has_whole_scale,
)

_OVERLAP = between(0.001, 1, 0.3)  # at 0, it drops boxes that do not overlap
_take("multiclass_nms3 matrix_nms", F32, rois_num=ABSENT)
_require(
    "multiclass_nms3 matrix_nms", "bboxes", "has boxes that are not two corners", lambda f: f.dims[-1] == 4
)
_demand("multiclass_nms3", nms_threshold=_OVERLAP)
# Paddle gives an empty box for an image with no proposal left, which few candidates make likely.
_take("generate_proposals", F32, nms_thresh=_OVERLAP, eta=one_of(1), pre_nms_top_n=between(20, inf, 1000))
_take("deformable_conv", F32)
_take("box_coder", F32, code_type=one_of("decode_center_size"))
_take("roi_align", F32)
_require(
    "roi_align",
    "x",
    "may get several images, and this target takes all boxes from the first",
    lambda f: f.dims[0] == 1,
    cure=SET_SHAPES,
)
_take("prior_box", F32)
_require(
    "prior_box",
    "step_h",
    "has two different steps, and this target takes one",
    lambda f: f["step_w"] == f["step_h"],
)
_require(
    "prior_box",
    "min_max_aspect_ratios_order",
    "has its larger boxes last, on an image of dynamic size",
    lambda f: f["min_max_aspect_ratios_order"] or -1 not in (*f.dims[2:], *f.second_dims[2:]),
    cure=SET_SHAPES,
)
_require("prior_box", "offset", "has an `offset` without steps", lambda f: f["step_w"] or f["offset"] == 0.5)

_BY_CHANNEL = ("batch_norm", "batch_norm_", "depthwise_conv2d")
_MERGING = ("flatten", "reshape", "slice", "squeeze")
_NOT_FUSED = ("pd_op.matmul", "pd_op.conv2d", "pd_op.layer_norm", "pd_op.softmax", "pd_op.transpose")


def _copied(new: Rewriter, value: Value) -> Value:
    return new("maximum", value, value)


def _is_dense(form: Form) -> bool:
    return form.name == "matmul" and len(form.second_dims) == 2


def _drops_dims_of_a_bias(giver: Form, value: Value, user: Form) -> bool:
    return _is_dense(giver) and user.name == "add" and len(user.result_dims) > len(dims_of(value))


def _has_one_column(giver: Form, value: Value, user: Form) -> bool:
    """Any number that is added later, even behind a reshape, would replace such a dense layer's bias."""
    return _is_dense(giver) and dims_of(value)[-1:] == (1,) and user.name != "fetch"


def _misplaces_channels(giver: Form, product: Value, first: Form) -> bool:
    """OpenVINO fuses ops on single elements into a dense layer, and lays any vector along the last axis."""
    if not _is_dense(giver) or giver.rank <= 2:
        return False
    reached: list[tuple[Value, Operation]] = [(product, first.op)]
    for value, user in reached:
        if giver.of(user).name in _BY_CHANNEL:
            return True
        if user.name in _NOT_FUSED or not user.results:
            continue
        if user.results[0].type is value.type:
            shapes = (x.type.dims for x in user.operands if x and isinstance(x.type, DenseTensor))
            if any(dims[-1:] == (1,) and max(dims) == prod(dims) > 1 for dims in shapes):
                return True
        elif user.name != "pd_op.reshape" or dims_of(user.results[0])[-1:] != dims_of(value)[-1:]:
            continue  # it drops reshapes around the layer
        reached += {(user.results[0], each) for each in user.results[0].uses} - {*reached}
    return False


def _takes_the_first_result(giver: Form, value: Value, user: Form) -> bool:
    return user.name == "cumsum" and (value.op.name in PICKING_OPS or len(giver.op.results) > 1)


def _turns_tied_weights(giver: Form, value: Value, user: Form) -> bool:
    """OpenVINO packs a stored matrix once, whichever way each layer reads it."""
    is_turned = user.name == "transpose" or user["transpose_y"] or user["transpose_x"]
    return giver.op.name == PARAMETER and len(value.uses) > 1 and bool(is_turned)


def _follows_a_reduction(giver: Form, value: Value, user: Form) -> bool:
    """What is fused into a reduction gets other channels' numbers, if axes go or a dim is dynamic."""
    is_reduction = giver.name in legacy.REDUCTIONS.split() and giver.dtype == F32
    return is_reduction and (not giver["keepdim"] or -1 in giver.dims) and user.name != "fetch"


def _ends_heads_of_one(giver: Form, value: Value, user: Form) -> bool:
    """OpenVINO fuses the transposition into an attention, and misplaces a head's only feature."""
    return (giver.name, user.name) == ("matmul", "transpose") and dims_of(value)[3:] == (1,)


def _merges_axes_of_channels_last(giver: Form, value: Value, user: Form) -> bool:
    """OpenVINO drops a transposition to a convolution's own layout, and then a later one behind a reshape."""
    if giver.name not in _MERGING or user.name == "fetch" or len(dims_of(value)) >= giver.rank:
        return False
    reached = [giver.op.operands[0]]
    for each in filter(None, reached):  # it moves transpositions across ops on single elements
        if (form := giver.of(each.op)).name != "transpose":
            reached += {x for x in each.op.operands if x and x.type is each.type}.difference(reached)
        elif form.axes("perm") == [0, *range(2, form.rank), 1]:
            return True
    return False


_CONVENTIONS = Conventions(
    fills_exactly=False,
    resizes_placeholders=False,
    divides_down=True,
    finds_parameters_in_branches=False,
    sets_loop_variables_at_once=False,
    has_rnn=lambda op: op.plain("mode") == "LSTM" and not op.operands[3],
)
NEIGHBOURS = Neighbours(
    _copied,
    exceptions=[
        _drops_dims_of_a_bias,
        _has_one_column,
        _misplaces_channels,
        _takes_the_first_result,
        _turns_tied_weights,
        _follows_a_reduction,
        _ends_heads_of_one,
        _merges_axes_of_channels_last,
    ],
)
SUPPORT = Support([FORMS], partial(as_pdmodel, _CONVENTIONS), NEIGHBOURS, legacy.PREPARATIONS)
