"""OpenVINO, at float32 precision. It fuses soundly, so all ops may meet but for a few."""

from functools import partial
from math import inf, prod

from pirls.dialects.effects import PICKING_OPS
from pirls.dialects.roles import PARAMETER
from pirls.formats.pdmodel.conventions import Conventions
from pirls.formats.pdmodel.writing import as_pdmodel
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor
from pirls.targets import legacy
from pirls.targets.domains import ABSENT, BOOL, F32, INTS, SET_SHAPES, Condition, between, one_of
from pirls.targets.form import Form
from pirls.targets.legacy import ARITHMETIC, LEGACY, LOGICAL, ORDERING
from pirls.targets.resizing import is_scaled_unevenly, shrinks_to_a_pixel
from pirls.targets.rewrites.arranging import END
from pirls.targets.rewrites.interpolation import from_the_first_pixel
from pirls.targets.rewrites.reductions import by_scanning
from pirls.targets.rewriting import Rewriter
from pirls.targets.target import Forms, Neighbours, Support

_NUMBERS = f"{F32} {INTS}"
_ALL = f"{_NUMBERS} float64 {BOOL}"
FORMS = Forms(LEGACY)
_take, _demand = FORMS.take, FORMS.demand

_take(legacy.STRUCTURE)
_take("data feed assign share_data share_data_ shape shape64", f"{_ALL} uint8")
_take("full full_like full_with_tensor nonzero", _ALL)
_take("full_int_array assign_value", f"{_NUMBERS} {BOOL}")
_take("cast", f"{_NUMBERS} {BOOL} uint8", dtype=one_of(*f"{_NUMBERS} {BOOL} uint8".split()))
_take("ceil cos exp floor log rsqrt sin sqrt tanh clip linspace mean", F32)
_take("pow", F32, legacy.NOT_SCALAR)
_take("elu gelu hardswish leaky_relu relu relu6 sigmoid silu softshrink swish tanh_shrink", F32)
_take("hardsigmoid", F32, offset=one_of(0.5))
_take("softplus", F32, beta=one_of(1), threshold=one_of(20))
_take(f"{ARITHMETIC} {ORDERING} equal not_equal elementwise_pow", _NUMBERS)
_take("divide remainder", F32)  # it takes integers through float32, and rounds them down
_take("floor_divide one_hot", INTS)
_take("abs scale add_n arange meshgrid sum max min prod cumsum argmax argmin topk", _NUMBERS)
_demand(
    "sum max min",
    Condition(
        "x", "takes integers through float32", lambda f: f.dtype == F32, by_scanning, is_cured_unseen=True
    ),
)
_take("where", _NUMBERS, legacy.NOT_SCALAR)
_take("tril triu", _NUMBERS, [2])
_take(f"{LOGICAL} logical_not all any", BOOL)
_take(
    "reshape squeeze unsqueeze transpose tile expand concat stack split split_with_num unbind unstack", _ALL
)
_take("slice strided_slice set_value_with_tensor gather_nd flip roll", _ALL)
_take("flatten gather index_select scatter scatter_nd_add take_along_axis", f"{_NUMBERS} float64")
_demand("squeeze", legacy.DROPS_KNOWN_AXES)
_demand(
    "scatter",
    Condition(
        "index",
        "has a computed number of indices",
        lambda f: -1 not in dims_of(f.op.operands[1]),
        cure=SET_SHAPES,
    ),
)


def _writes_a_row(form: Form) -> bool:
    """As in `x[:, i] = y`. OpenVINO takes `end - start` for the length of a range."""
    if form["steps"] != (1,) or not form["decrease_axes"] or form["none_axes"]:
        return False
    [start], [end] = form["starts"], form["ends"]
    return 0 < len(dims_of(form.op.operands[1])) == form.rank - 1 and bool(end) and start == end - 1


_demand("set_value_with_tensor", Condition("ends", "has bounds that this target misreads", _writes_a_row))

_take("embedding softmax layer_norm group_norm batch_norm batch_norm_ grid_sample rnn rnn_", F32)
_take(
    "matmul",
    F32,
    None,
    Condition(
        "y",
        "broadcasts one matrix to a batch of them",
        lambda f: not f.rank == 2 < len(dims_of(f.op.operands[1])),
    ),
)
_take(
    f"{legacy.CONVOLUTIONS} {legacy.TRANSPOSED_CONVOLUTIONS}",
    F32,
    None,
    Condition(
        "filter",
        "has a filter whose shape is dynamic",
        lambda f: -1 not in dims_of(f.op.operands[1]),
        cure=SET_SHAPES,
    ),
)
_demand(
    legacy.TRANSPOSED_CONVOLUTIONS,
    Condition(
        "output_size", "has an `output_size`, which this target ignores", lambda f: not f["output_size"]
    ),
    padding_algorithm=one_of("EXPLICIT", "VALID"),
    output_padding=one_of(0),
)


def _then_strided(new: Rewriter, op: Operation) -> Value:
    whole = new.again(dims=[*dims_of(op.results[0])[:2], -1, -1], strides=[1, 1])
    return new("strided_slice", whole, [0, 0], [END, END], [*op.plain("strides")], axes=[2, 3])


_demand(
    legacy.CONVOLUTIONS,
    Condition(
        "strides",
        "has a padded filter of one pixel, whose strides this target moves to earlier ops",
        lambda f: (
            {*dims_of(f.op.operands[1])[2:]} != {1}
            or max(f["strides"]) == 1
            or not any(f["paddings"])
            or f["padding_algorithm"] != "EXPLICIT"
        ),
        _then_strided,
    ),
)


def _pads_alike(form: Form) -> bool:
    overhangs = form["ceil_mode"] and any(form["paddings"]) and not form["exclusive"]
    return not (form["pooling_type"] == "avg" and overhangs) and not form.counts_uneven_padding()


_take("pool2d pool3d", F32, None, Condition("exclusive", "counts padding into its averages", _pads_alike))
_take("max_pool2d_with_index max_pool3d_with_index", F32, adaptive=one_of(True), global_pooling=one_of(False))
_demand(
    "pool2d pool3d max_pool2d_with_index max_pool3d_with_index",
    Condition(
        "adaptive",
        "pools one axis whole, after which this target pools them all",
        lambda f: not (f["adaptive"] and min(f["kernel_size"]) == 1 < max(f["kernel_size"])),
    ),
)
_take("pad3d", F32, mode=one_of("constant", "reflect", "replicate"))
_take(
    "nearest_interp bilinear_interp bicubic_interp linear_interp trilinear_interp",
    F32,
    None,
    Condition(
        "",
        "resizes to one pixel, for which this target picks another",
        lambda f: not shrinks_to_a_pixel(f.op),
        from_the_first_pixel,
        is_cured_unseen=True,
    ),
)
_demand(
    "bilinear_interp bicubic_interp linear_interp trilinear_interp",
    Condition(
        "scale",
        "has a `scale` that may not give whole sizes",
        lambda f: not is_scaled_unevenly(f.op),
        cure=SET_SHAPES,
    ),
)


def _enlarges_by_a_whole_factor(form: Form) -> bool:
    return bool(form["scale"]) and all(factor >= 1 and not factor % 1 for factor in form["scale"])


_take(
    "nearest_interp",
    F32,
    legacy.IMAGE,
    Condition(
        "scale", "picks other pixels there, unless it enlarges by a whole factor", _enlarges_by_a_whole_factor
    ),
    align_corners=one_of(False),
)

_OVERLAP = between(0.001, 1, 0.3)  # at 0, it drops boxes that do not overlap
_HAS_CORNERS = Condition("bboxes", "has boxes that are not two corners", lambda f: f.dims[-1] == 4)
_take("multiclass_nms3 matrix_nms", F32, None, _HAS_CORNERS, rois_num=ABSENT)
_demand("multiclass_nms3", nms_threshold=_OVERLAP)
# Paddle gives an empty box for an image with no proposal left, which few candidates make likely.
_take("generate_proposals", F32, nms_thresh=_OVERLAP, eta=one_of(1), pre_nms_top_n=between(20, inf, 1000))
_take("deformable_conv", F32)
_take("box_coder", F32, code_type=one_of("decode_center_size"))
_take(
    "roi_align",
    F32,
    None,
    Condition(
        "x",
        "may get several images, and this target takes all boxes from the first",
        lambda f: f.dims[0] == 1,
        cure=SET_SHAPES,
    ),
)
_take(
    "prior_box",
    F32,
    None,
    Condition(
        "step_h", "has two different steps, and this target takes one", lambda f: f["step_w"] == f["step_h"]
    ),
    Condition(
        "min_max_aspect_ratios_order",
        "has its larger boxes last, on an image of dynamic size",
        lambda f: f["min_max_aspect_ratios_order"] or -1 not in (*f.dims[2:], *dims_of(f.op.operands[1])[2:]),
        cure=SET_SHAPES,
    ),
    Condition("offset", "has an `offset` without steps", lambda f: f["step_w"] or f["offset"] == 0.5),
)

_BY_CHANNEL = ("batch_norm", "batch_norm_", "depthwise_conv2d")
_NOT_FUSED = ("pd_op.matmul", "pd_op.conv2d", "pd_op.layer_norm", "pd_op.softmax", "pd_op.transpose")


def _copied(new: Rewriter, value: Value) -> Value:
    return new("maximum", value, value)


def _is_dense(form: Form) -> bool:
    return form.name == "matmul" and len(dims_of(form.op.operands[1])) == 2


def _drops_dims_of_a_bias(giver: Form, value: Value, user: Form) -> bool:
    return _is_dense(giver) and user.name == "add" and len(user.result_dims) > len(dims_of(value))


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
    is_turned = user.name == "transpose" or (
        user.name == "matmul" and (user["transpose_y"] or user["transpose_x"])
    )
    return giver.op.name == PARAMETER and len(value.uses) > 1 and bool(is_turned)


def _follows_a_reduction(giver: Form, value: Value, user: Form) -> bool:
    """What is fused into a reduction gets other channels' numbers, if axes go or a dim is dynamic."""
    return (
        giver.name in legacy.REDUCTIONS.split()
        and giver.dtype == F32
        and (not giver["keepdim"] or -1 in giver.dims)
        and user.name != "fetch"
    )


def _ends_heads_of_one(giver: Form, value: Value, user: Form) -> bool:
    """OpenVINO fuses the transposition into an attention, and misplaces a head's only feature."""
    return (giver.name, user.name) == ("matmul", "transpose") and dims_of(value)[3:] == (1,)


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
        _misplaces_channels,
        _takes_the_first_result,
        _turns_tied_weights,
        _follows_a_reduction,
        _ends_heads_of_one,
    ],
)
SUPPORT = Support([FORMS], partial(as_pdmodel, _CONVENTIONS), NEIGHBOURS, legacy.PREPARATIONS)
