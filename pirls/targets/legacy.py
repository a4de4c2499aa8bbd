"""The forms of ops that a `.pdmodel` can say. Each target that reads one takes some of them."""

from collections.abc import Sequence
from math import inf
from typing import Any

from pirls.formats.form import Form
from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.attributes import to_f32
from pirls.targets.domains import (
    ANY,
    AXIS,
    COUNT,
    FLAG,
    KNOWN,
    NUMBER,
    POSITIVE,
    PRESENT,
    SET_SHAPES,
    SIZE,
    Condition,
    Domain,
    between,
    one_of,
    or_computed,
)
from pirls.targets.target import Forms
from pirls.transform.editor import Editor
from pirls.weights.parameters import parameter_name, saved_parameters


def _detach_dropout_states(editor: Editor) -> None:
    """Paddle exports one for each recurrent layer, and only training reads it."""
    for op in editor.program.walk():
        if op.name in ("pd_op.rnn", "pd_op.rnn_"):
            editor.rewiring.set_operand(op, len(op.operands) - 1, None)


def _store_each_name_once(editor: Editor) -> None:
    """Paddle 3 reads a tensor for each op and keeps a name's last. Others read one for each name."""
    stored = saved_parameters(editor.program)
    for op in {*stored} - {*{parameter_name(op): op for op in stored}.values()}:
        editor.set_attribute(op, "persistable", [False])


def _take(names: str, ranks: Sequence[int] | None = None, /, **given: Any) -> None:
    """The format holds any dtype."""
    LEGACY.take(names, "", ranks, **given)


def _any(names: str) -> dict[str, Domain]:
    return dict.fromkeys(names.split(), ANY)


PREPARATIONS = (_detach_dropout_states, _store_each_name_once)
LEGACY = Forms()
_demand, _require = LEGACY.demand, LEGACY.require
RANKS, NOT_SCALAR, IMAGE, VOLUME = range(7), range(1, 7), [4], [5]

STRUCTURE = "builtin.combine builtin.split builtin.slice builtin.shadow_output builtin.parameter"
STRUCTURE += " cf.yield if while fetch"
_take(STRUCTURE, results=None, col=ANY)
_take("data feed", shape=ANY, col=ANY)
_take("assign share_data share_data_")
ARRAYS = "create_array array_write_ array_read array_length array_to_tensor"
_take(ARRAYS, i=PRESENT, axis=AXIS, use_stack=FLAG)

# Constants

_take("full full_int_array assign_value", RANKS, shape=ANY, value=ANY, values=ANY)
_take("full_like full_with_tensor", RANKS, value=KNOWN, shape=PRESENT)
_take("arange linspace meshgrid", start=PRESENT, end=PRESENT, step=PRESENT)
_take("one_hot tril triu", RANKS, diagonal=between(-inf, inf, -2, 0, 1))

# Single elements

_take("abs ceil floor exp expm1 log log2 log10 log1p sqrt rsqrt square reciprocal erf cast", RANKS)
_take("sin cos tan asin acos atan sinh cosh asinh acosh atanh tanh logical_not bitwise_not", RANKS)
_take("relu relu6 silu swish sigmoid logsigmoid hardswish softsign tanh_shrink", RANKS)
_take("elu", RANKS, alpha=between(0, inf, 1.0, 3.0))
_take("celu selu", RANKS, alpha=POSITIVE, scale=between(1.0001, inf, 3.0))
_take("gelu", RANKS, approximate=FLAG)
_take("hardsigmoid", RANKS, slope=POSITIVE, offset=NUMBER)
_take("hardtanh", RANKS, t_min=NUMBER, t_max=NUMBER)
_take("leaky_relu", RANKS, negative_slope=NUMBER)
_take("mish", RANKS, **{"lambda": POSITIVE})
_take("pow", RANKS, y=NUMBER)
_take("prelu", RANKS, mode=one_of("all", "channel", "element"), data_format=ANY)
_take("softplus softshrink", RANKS, beta=POSITIVE, threshold=POSITIVE)
_take("stanh", RANKS, scale_a=NUMBER, scale_b=NUMBER)
_take("thresholded_relu", RANKS, threshold=NUMBER, value=one_of(0))


def _held(name: str) -> Condition:
    """The legacy op takes the number as a float32 attribute."""

    def holds(form: Form) -> bool:
        number = form.elements(name)[0]
        is_exact = to_f32(number) == number and ("float" in form.dtype or not number % 1)
        return form.dtype == "float32" or is_exact

    return Condition(name, f"has a `{name}` that the legacy op cannot hold for this dtype", holds)


_take("scale", RANKS, scale=NUMBER, bias=NUMBER, bias_after_scale=FLAG)
_demand("scale", _held("scale"), _held("bias"))
_take("clip", RANKS, min=NUMBER, max=NUMBER)
_demand("clip", _held("min"), _held("max"))

# Pairs of elements

ARITHMETIC = "add subtract multiply maximum minimum"
ORDERING = "less_than less_equal greater_than greater_equal"
LOGICAL, BITWISE = "logical_and logical_or logical_xor", "bitwise_and bitwise_or bitwise_xor"
_PAIRED = f"{ARITHMETIC} {ORDERING} {LOGICAL} {BITWISE} equal not_equal"
_PAIRED += " divide floor_divide remainder elementwise_pow"
_take(_PAIRED, RANKS)
_require(
    _PAIRED, "y", "mixes two dtypes", lambda f: dtype_of(f.op.operands[1]) == f.dtype, cure="cast one operand"
)
_require("divide", "x", "changes the dtype", lambda f: dtype_of(f.op.results[0]) == f.dtype)
_take("where add_n atan2", RANKS)

# Along axes

REDUCTIONS = "sum mean max min prod"
_take(f"{REDUCTIONS} all any", RANKS, axis=AXIS, keepdim=FLAG, reduce_all=FLAG)
_take("argmax argmin", NOT_SCALAR, axis=AXIS, keepdims=FLAG, flatten=one_of(False))
_take("cumsum", NOT_SCALAR, axis=AXIS, flatten=one_of(False), exclusive=FLAG, reverse=FLAG)
_take("argsort", NOT_SCALAR, results=2, axis=AXIS, descending=FLAG, stable=one_of(False))
_take("topk", NOT_SCALAR, results=2, k=or_computed(SIZE), axis=AXIS, largest=FLAG, sorted=ANY)
_take("softmax log_softmax", NOT_SCALAR, axis=AXIS)

# Moving elements

_take("shape shape64", range(1, 10))
_take("reshape flatten squeeze unsqueeze", range(10), shape=PRESENT, start_axis=AXIS, stop_axis=AXIS)
_take("transpose", range(9), perm=ANY)
_take("flip", RANKS, axis=AXIS)
_take("tile expand", RANKS, repeat_times=or_computed(SIZE), shape=PRESENT)
_take("roll", RANKS, axis=AXIS)
_require("roll", "axis", "has no `axis`", lambda f: f["axis"])
_take("concat stack unbind unstack", RANKS, axis=AXIS, num=ANY)
_FROM_FRONT = between(0, inf, 1)._replace(words="at least 0, since Paddle 3 itself misreads a negative one")
_take("split split_with_num", NOT_SCALAR, axis=_FROM_FRONT, sections=PRESENT, num=ANY)
_BOUNDS = {"starts": PRESENT, "ends": PRESENT, "axes": ANY}
_take("slice", NOT_SCALAR, infer_flags=ANY, decrease_axis=ANY, **_BOUNDS)
_take("strided_slice", NOT_SCALAR, **_BOUNDS)
_take("set_value_with_tensor", NOT_SCALAR, steps=PRESENT, decrease_axes=ANY, none_axes=ANY, **_BOUNDS)
_require("set_value_with_tensor", "axes", "has no `axes`", lambda f: f["axes"])


def _covers_other_axes(form: Form) -> bool:
    pairs = enumerate(zip(form.dims, form.second_dims, strict=False))
    return all(own == listed and not (at and own < 0) for at, (own, listed) in pairs if at != form["axis"])


_take("nonzero", NOT_SCALAR)
_take("gather index_select scatter", NOT_SCALAR, axis=AXIS, overwrite=FLAG)
_require(
    "gather index_select scatter",
    "index",
    "has indices with more than one dim",
    lambda f: f.second_dims[1:] in ((), (1,)),
)
_take("gather_nd scatter_nd_add", NOT_SCALAR)
_require(
    "gather_nd scatter_nd_add",
    "index",
    "has indices whose last size is 0 or unknown",
    lambda f: f.second_dims[-1:] > (0,),
)
_take("take_along_axis", NOT_SCALAR, axis=_FROM_FRONT)
_require(
    "take_along_axis",
    "indices",
    "has indices that may cover only a part of the other axes",
    _covers_other_axes,
)

# Layers

CHANNELS_FIRST = Domain("channels first", ("NCHW", "NCDHW", "NCL", "NC", "AnyLayout").__contains__)
_EPSILON = between(0, inf)._replace(samples=(1e-12, 1e-3, 0.5))
_TRAINING = "call `eval()` before you export"
_take("matmul", NOT_SCALAR, transpose_x=FLAG, transpose_y=FLAG)
_take("embedding", range(2, 7), padding_idx=between(-1, inf, 0, 2), sparse=FLAG)
_take("layer_norm", range(2, 7), scale=PRESENT, bias=PRESENT, epsilon=_EPSILON, begin_norm_axis=ANY)
_take("group_norm instance_norm", range(3, 6), scale=ANY, bias=ANY, epsilon=_EPSILON, groups=ANY)
_demand("group_norm", data_format=CHANNELS_FIRST)


def _has_stored_statistics(form: Form) -> bool:
    return bool(form["use_global_stats"] or (form["is_test"] and not form["trainable_statistics"]))


_BATCH_NORMS = "batch_norm batch_norm_"
_take(_BATCH_NORMS, range(2, 6), **_any("is_test momentum use_global_stats trainable_statistics"))
_demand(_BATCH_NORMS, scale=PRESENT, bias=PRESENT, epsilon=_EPSILON, data_format=CHANNELS_FIRST)
_require(
    _BATCH_NORMS,
    "use_global_stats",
    "takes its statistics from the batch, as in training",
    _has_stored_statistics,
    cure=_TRAINING,
)

_WINDOW = {"strides": SIZE, "paddings": COUNT, "data_format": CHANNELS_FIRST}
_WINDOW |= {"padding_algorithm": one_of("EXPLICIT", "SAME", "VALID")}
_CONVOLUTION = _WINDOW | {"dilations": between(1, inf, 2), "groups": ANY}
_TRANSPOSED = _CONVOLUTION | {"output_padding": between(0, inf, 1), "output_size": KNOWN}
_POOL = _WINDOW | {"kernel_size": SIZE, "pooling_type": one_of("avg", "max")}
_POOL |= dict.fromkeys(("ceil_mode", "exclusive", "global_pooling", "adaptive"), FLAG)
CONVOLUTIONS = "conv2d depthwise_conv2d"
TRANSPOSED_CONVOLUTIONS = "conv2d_transpose depthwise_conv2d_transpose"
POOLS = "pool2d pool3d max_pool2d_with_index max_pool3d_with_index"
_take(CONVOLUTIONS, IMAGE, **_CONVOLUTION)
_take("conv3d", VOLUME, **_CONVOLUTION)
_take(TRANSPOSED_CONVOLUTIONS, IMAGE, **_TRANSPOSED)
_take("conv3d_transpose", VOLUME, **_TRANSPOSED)
_take("pool2d max_pool2d_with_index", IMAGE, **_POOL)
_take("pool3d max_pool3d_with_index", VOLUME, **_POOL)
_require(
    "pool2d pool3d",
    "adaptive",
    "is an adaptive maximum",
    lambda f: not f["adaptive"] or f["pooling_type"] == "avg",
)
_require(
    POOLS,
    "global_pooling",
    "is both global and adaptive",
    lambda f: not (f["global_pooling"] and f["adaptive"]) or max(f["kernel_size"]) == 1,
    cure="turn one of the two off",
)
_take("rnn rnn_", [3], results=3, mode=one_of("LSTM", "GRU", "RNN_TANH", "RNN_RELU"), is_bidirec=FLAG)
_demand("rnn rnn_", **_any("sequence_length dropout_prob input_size hidden_size num_layers seed is_test"))
_require(
    "rnn rnn_",
    "is_test",
    "drops at random, as in training",
    lambda f: f["is_test"] or not f["dropout_prob"] or f["num_layers"] == 1,
    cure=_TRAINING,
)
_require("rnn rnn_", "", "gives its state of training to other ops", lambda f: not f.op.results[1].uses)

# Images

RESIZES = "linear_interp nearest_interp bilinear_interp bicubic_interp trilinear_interp"
for _name, _ranks in zip(RESIZES.split(), ([3], [4, 5], IMAGE, IMAGE, VOLUME), strict=True):
    _method = one_of(_name.removesuffix("_interp"))
    _take(_name, _ranks, interp_method=_method, **_any("out_size size_tensor out_d out_h out_w"))
_SCALE = Domain(
    "a number that float32 holds, or the input shapes static", lambda n: to_f32(n) == n, (0.5, 1.5, 2.0)
)
_demand(RESIZES, scale=_SCALE, data_format=one_of("NCHW"), align_corners=FLAG, align_mode=one_of(0, 1))
_require(
    RESIZES,
    "scale",
    "is told its size in two ways",
    lambda f: sum(map(bool, (*f.op.operands[1:3], f["scale"] or f.op.operands[3]))) <= 1,
)
_take("pad", NOT_SCALAR, pad_value=NUMBER, paddings=COUNT)
_MODES = one_of("constant", "reflect", "replicate", "circular")
_take("pad3d", VOLUME, paddings=COUNT, mode=_MODES, pad_value=NUMBER, data_format=CHANNELS_FIRST)
_SHUFFLES = "pixel_shuffle pixel_unshuffle channel_shuffle"
_take(_SHUFFLES, IMAGE, data_format=CHANNELS_FIRST, **_any("upscale_factor downscale_factor groups"))
_take("unfold", IMAGE, strides=SIZE, paddings=COUNT)
_demand("unfold", kernel_sizes=between(1, inf, 3), dilations=between(1, inf, 2))
_take("grid_sample", IMAGE, padding_mode=one_of("zeros", "border", "reflection"), align_corners=FLAG)
_demand("grid_sample", mode=one_of("bilinear"))  # runtimes break the ties of `nearest` differently

# Boxes

_SHARE, _LIMIT = between(0, 1, 0.3), between(-1, inf, 3, 1000)
_KEEPING = {"score_threshold": NUMBER, "nms_top_k": _LIMIT, "keep_top_k": _LIMIT, "normalized": FLAG}
_KEEPING |= {"background_label": between(-1, inf, 0, 100)}
_take("multiclass_nms3", results=3, rois_num=ANY, nms_threshold=_SHARE, nms_eta=between(0.5, 1), **_KEEPING)
_take("matrix_nms", results=3, post_threshold=_SHARE, use_gaussian=FLAG, gaussian_sigma=POSITIVE, **_KEEPING)
_take("nms", threshold=_SHARE)
_take("generate_proposals", results=3, nms_thresh=_SHARE, eta=between(0.5, 1), pixel_offset=FLAG)
_demand("generate_proposals", pre_nms_top_n=SIZE, post_nms_top_n=SIZE, min_size=between(0, inf, 4.0))
_LEVELS = "rois_num min_level max_level refer_level refer_scale"
_take("distribute_fpn_proposals", results=3, pixel_offset=FLAG, **_any(_LEVELS))
_take("yolo_box", results=2, **_any("anchors class_num downsample_ratio iou_aware_factor"))
_demand("yolo_box", conf_thresh=_SHARE, clip_bbox=FLAG, scale_x_y=between(1, 2), iou_aware=one_of(False))
_take("roi_align", boxes_num=PRESENT, pooled_height=SIZE, pooled_width=SIZE, spatial_scale=POSITIVE)
_demand("roi_align", aligned=FLAG, sampling_ratio=between(-1, inf, 0, 2))
_take("prior_box", results=2, flip=FLAG, clip=FLAG, **_any("min_sizes max_sizes aspect_ratios variances"))
_STEP = between(0, inf, 7.5)
_demand("prior_box", min_max_aspect_ratios_order=FLAG, offset=_SHARE, step_w=_STEP, step_h=_STEP)
_take("box_coder", box_normalized=FLAG, **_any("prior_box_var axis variance"))
_demand("box_coder", code_type=one_of("decode_center_size", "encode_center_size"))
_take("deformable_conv", **_any("mask strides paddings dilations deformable_groups groups im2col_step"))

# What several targets demand


def _has_elements(form: Form) -> bool:
    return 0 not in form.result_dims and not (form.name == "slice" and form.takes_nothing())


def _drops_known_axes(form: Form) -> bool:
    sizes = [form.dims[axis] for axis in form.reduced_axes()]
    return -1 not in sizes or form.rank - sizes.count(1) != len(form.result_dims)


NOT_EMPTY = Condition("ends", "gives a tensor without elements", _has_elements)
DROPS_KNOWN_AXES = Condition(
    "axis", "drops an axis only if its size turns out to be 1", _drops_known_axes, cure=SET_SHAPES
)
HAS_STATIC_FILTER = Condition(
    "filter",
    "has a filter whose shape is dynamic",
    lambda f: -1 not in dims_of(f.operand("filter")),
    cure=SET_SHAPES,
)
FITS_SIX_DIMS = Condition("axis", "gives more than 6 dims", lambda f: len(f.result_dims) <= 6)
SCALES_EVENLY = Condition(
    "scale",
    "has a `scale` that may not give whole sizes",
    lambda f: not f.is_scaled_unevenly(),
    cure=SET_SHAPES,
)
