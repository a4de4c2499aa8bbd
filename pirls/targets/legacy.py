"""The forms of ops that a `.pdmodel` can say. Each target that reads one takes some of them."""

from math import inf

from pirls.formats.pdmodel.ops.recurrent import detach_dropout_states
from pirls.formats.pdmodel.ops.structure import store_each_name_once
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
from pirls.targets.form import Form
from pirls.targets.target import Forms

PREPARATIONS = (detach_dropout_states, store_each_name_once)
LEGACY = Forms()
_take = LEGACY.take
RANKS, NOT_SCALAR, IMAGE, VOLUME = range(7), range(1, 7), [4], [5]

STRUCTURE = "builtin.combine builtin.split builtin.slice builtin.shadow_output builtin.parameter"
STRUCTURE += " cf.yield if while fetch"
_take(STRUCTURE, results=None, col=ANY)
_take("data feed", shape=ANY, col=ANY)
_take("assign share_data share_data_")
ARRAYS = "create_array array_write_ array_read array_length array_to_tensor"
_take(ARRAYS, i=PRESENT, axis=AXIS, use_stack=FLAG)

# Constants

_take("full full_int_array assign_value", None, RANKS, shape=ANY, value=ANY, values=ANY)
_take("full_like full_with_tensor", None, RANKS, value=KNOWN, shape=PRESENT)
_take("arange linspace meshgrid", start=PRESENT, end=PRESENT, step=PRESENT)
_take("one_hot tril triu", None, RANKS, diagonal=between(-inf, inf, -2, 0, 1))

# Single elements

_take("abs ceil floor exp expm1 log log2 log10 log1p sqrt rsqrt square reciprocal erf cast", None, RANKS)
_take("sin cos tan asin acos atan sinh cosh asinh acosh atanh tanh logical_not bitwise_not", None, RANKS)
_take("relu relu6 silu swish sigmoid logsigmoid hardswish softsign tanh_shrink", None, RANKS)
_take("elu", None, RANKS, alpha=between(0, inf, 1.0, 3.0))
_take("celu selu", None, RANKS, alpha=POSITIVE, scale=between(1.0001, inf, 3.0))
_take("gelu", None, RANKS, approximate=FLAG)
_take("hardsigmoid", None, RANKS, slope=POSITIVE, offset=NUMBER)
_take("hardtanh", None, RANKS, t_min=NUMBER, t_max=NUMBER)
_take("leaky_relu", None, RANKS, negative_slope=NUMBER)
_take("mish", None, RANKS, **{"lambda": POSITIVE})  # type: ignore[arg-type]
_take("pow", None, RANKS, y=NUMBER)
_take("prelu", None, RANKS, mode=one_of("all", "channel", "element"), data_format=ANY)
_take("softplus softshrink", None, RANKS, beta=POSITIVE, threshold=POSITIVE)
_take("stanh", None, RANKS, scale_a=NUMBER, scale_b=NUMBER)
_take("thresholded_relu", None, RANKS, threshold=NUMBER, value=one_of(0))


def _held(name: str) -> Condition:
    """The legacy op takes the number as a float32 attribute."""

    def holds(form: Form) -> bool:
        number = form[name][0] if isinstance(form[name], tuple) else form[name]
        return form.dtype == "float32" or (
            to_f32(number) == number and ("float" in form.dtype or not number % 1)
        )

    return Condition(name, f"has a `{name}` that the legacy op cannot hold for this dtype", holds)


_take("scale", None, RANKS, _held("scale"), _held("bias"), scale=NUMBER, bias=NUMBER, bias_after_scale=FLAG)
_take("clip", None, RANKS, _held("min"), _held("max"), min=NUMBER, max=NUMBER)

# Pairs of elements

ARITHMETIC = "add subtract multiply maximum minimum"
ORDERING = "less_than less_equal greater_than greater_equal"
LOGICAL, BITWISE = "logical_and logical_or logical_xor", "bitwise_and bitwise_or bitwise_xor"
_take(
    f"{ARITHMETIC} {ORDERING} {LOGICAL} {BITWISE} divide floor_divide remainder elementwise_pow "
    "equal not_equal",
    None,
    RANKS,
    Condition(
        "y", "mixes two dtypes", lambda f: dtype_of(f.op.operands[1]) == f.dtype, cure="cast one operand"
    ),
)
LEGACY.demand("divide", Condition("x", "changes the dtype", lambda f: dtype_of(f.op.results[0]) == f.dtype))
_take("where add_n", None, RANKS)

# Along axes

REDUCTIONS = "sum mean max min prod"
_take(f"{REDUCTIONS} all any", None, RANKS, axis=AXIS, keepdim=FLAG, reduce_all=FLAG)
_take("argmax argmin", None, NOT_SCALAR, axis=AXIS, keepdims=FLAG, flatten=one_of(False))
_take("cumsum", None, NOT_SCALAR, axis=AXIS, flatten=one_of(False), exclusive=FLAG, reverse=FLAG)
_take("argsort", None, NOT_SCALAR, results=2, axis=AXIS, descending=FLAG, stable=one_of(False))
_take("topk", None, NOT_SCALAR, results=2, k=or_computed(SIZE), axis=AXIS, largest=FLAG, sorted=ANY)
_take("softmax log_softmax", None, NOT_SCALAR, axis=AXIS)

# Moving elements

_take("shape shape64", None, range(1, 10))
_take("reshape flatten squeeze unsqueeze", None, range(10), shape=PRESENT, start_axis=AXIS, stop_axis=AXIS)
_take("transpose", None, range(9), perm=ANY)
_take("flip", None, RANKS, axis=AXIS)
_take("tile expand", None, RANKS, repeat_times=or_computed(SIZE), shape=PRESENT)
_take("roll", None, RANKS, Condition("axis", "has no `axis`", lambda f: f["axis"]), axis=AXIS)
_take("concat stack unbind unstack", None, RANKS, axis=AXIS, num=ANY)
_FROM_FRONT = between(0, inf, 1)._replace(words="at least 0, since Paddle 3 itself misreads a negative one")
_take("split split_with_num", None, NOT_SCALAR, axis=_FROM_FRONT, sections=PRESENT, num=ANY)
_BOUNDS = {"starts": PRESENT, "ends": PRESENT, "axes": ANY}
_take("slice", None, NOT_SCALAR, results=1, infer_flags=ANY, decrease_axis=ANY, **_BOUNDS)
_take("strided_slice", None, NOT_SCALAR, results=1, **_BOUNDS)
_take(
    "set_value_with_tensor",
    None,
    NOT_SCALAR,
    results=1,
    steps=PRESENT,
    decrease_axes=ANY,
    none_axes=ANY,
    **_BOUNDS,
)
LEGACY.demand("set_value_with_tensor", Condition("axes", "has no `axes`", lambda f: f["axes"]))
NOT_EMPTY = Condition(
    "ends",
    "gives a tensor without elements",
    lambda f: 0 not in f.result_dims and not (f.name == "slice" and f.takes_nothing()),
)


def _index_dims(form: Form) -> tuple[int, ...]:
    return dims_of(form.op.operands[1])


def _covers_other_axes(form: Form) -> bool:
    pairs = enumerate(zip(form.dims, _index_dims(form), strict=False))
    return all(
        whole == listed and not (at and whole < 0) for at, (whole, listed) in pairs if at != form["axis"]
    )


_take("nonzero", None, NOT_SCALAR)
_take(
    "gather index_select scatter",
    None,
    NOT_SCALAR,
    Condition("index", "has indices with more than one dim", lambda f: _index_dims(f)[1:] in ((), (1,))),
    axis=AXIS,
    overwrite=FLAG,
)
_take(
    "gather_nd scatter_nd_add",
    None,
    NOT_SCALAR,
    Condition("index", "has indices whose last size is 0 or unknown", lambda f: _index_dims(f)[-1:] > (0,)),
)
_take(
    "take_along_axis",
    None,
    NOT_SCALAR,
    Condition("indices", "has indices that may cover only a part of the other axes", _covers_other_axes),
    axis=_FROM_FRONT,
)

# Layers

CHANNELS_FIRST = one_of("NCHW", "NCDHW", "NCL", "NC", "AnyLayout")._replace(
    words="channels first", samples=()
)
_EPSILON = between(0, inf, 1e-12, 1e-3, 0.5)._replace(samples=(1e-12, 1e-3, 0.5))
_take("matmul", None, NOT_SCALAR, transpose_x=FLAG, transpose_y=FLAG)
_take("embedding", None, range(2, 7), padding_idx=between(-1, inf, 0, 2), sparse=FLAG)
_take("layer_norm", None, range(2, 7), scale=PRESENT, bias=PRESENT, epsilon=_EPSILON, begin_norm_axis=ANY)
_take("group_norm instance_norm", None, range(3, 6), scale=ANY, bias=ANY, epsilon=_EPSILON, groups=ANY)
LEGACY.demand("group_norm", data_format=CHANNELS_FIRST)
IS_INFERENCE = Condition(
    "use_global_stats",
    "takes its statistics from the batch, as in training",
    lambda f: f["use_global_stats"] or (f["is_test"] and not f["trainable_statistics"]),
    cure="call `eval()` before you export",
)
BATCH_NORM = dict.fromkeys(("is_test", "momentum", "use_global_stats", "trainable_statistics"), ANY)
BATCH_NORM |= {"scale": PRESENT, "bias": PRESENT, "epsilon": _EPSILON, "data_format": CHANNELS_FIRST}
_take("batch_norm batch_norm_", None, range(2, 6), IS_INFERENCE, results=1, **BATCH_NORM)

WINDOW = {"strides": SIZE, "paddings": COUNT, "data_format": CHANNELS_FIRST}
WINDOW |= {"padding_algorithm": one_of("EXPLICIT", "SAME", "VALID")}
CONVOLUTION = WINDOW | {"dilations": between(1, inf, 2), "groups": ANY}
TRANSPOSED = CONVOLUTION | {"output_padding": between(0, inf, 1), "output_size": KNOWN}
POOL = WINDOW | {"kernel_size": SIZE, "pooling_type": one_of("avg", "max")}
POOL |= dict.fromkeys(("ceil_mode", "exclusive", "global_pooling", "adaptive"), FLAG)
CONVOLUTIONS, TRANSPOSED_CONVOLUTIONS = (
    "conv2d depthwise_conv2d",
    "conv2d_transpose depthwise_conv2d_transpose",
)
_take(CONVOLUTIONS, None, IMAGE, results=1, **CONVOLUTION)
_take("conv3d", None, VOLUME, results=1, **CONVOLUTION)
_take(TRANSPOSED_CONVOLUTIONS, None, IMAGE, results=1, **TRANSPOSED)
_take("conv3d_transpose", None, VOLUME, results=1, **TRANSPOSED)
IS_FIXED_MAXIMUM = Condition(
    "adaptive", "is an adaptive maximum", lambda f: not f["adaptive"] or f["pooling_type"] == "avg"
)
_take("pool2d max_pool2d_with_index", None, IMAGE, results=1, **POOL)
_take("pool3d max_pool3d_with_index", None, VOLUME, results=1, **POOL)
LEGACY.demand("pool2d pool3d", IS_FIXED_MAXIMUM)
LEGACY.demand(
    "pool2d pool3d max_pool2d_with_index max_pool3d_with_index",
    Condition(
        "global_pooling",
        "is both global and adaptive",
        lambda f: not (f["global_pooling"] and f["adaptive"]) or max(f["kernel_size"]) == 1,
        cure="turn one of the two off",
    ),
)
_take(
    "rnn rnn_",
    None,
    [3],
    Condition(
        "is_test",
        "drops at random, as in training",
        lambda f: f["is_test"] or not f["dropout_prob"] or f["num_layers"] == 1,
        cure="call `eval()` before you export",
    ),
    Condition("", "gives its state of training to other ops", lambda f: not f.op.results[1].uses),
    results=3,
    mode=one_of("LSTM", "GRU", "RNN_TANH", "RNN_RELU"),
    is_bidirec=FLAG,
    **dict.fromkeys(
        ("sequence_length", "dropout_prob", "input_size", "hidden_size", "num_layers", "seed", "is_test"), ANY
    ),
)

# Images

for _name, _rank in (("linear", 3), ("nearest", 4), ("bilinear", 4), ("bicubic", 4), ("trilinear", 5)):
    _take(f"{_name}_interp", None, [_rank], interp_method=one_of(_name))
_take("nearest_interp", None, [4, 5])
LEGACY.demand(
    "linear_interp nearest_interp bilinear_interp bicubic_interp trilinear_interp",
    Condition(
        "scale",
        "is told its size in two ways",
        lambda f: sum(map(bool, (*f.op.operands[1:3], f["scale"] or f.op.operands[3]))) <= 1,
    ),
    scale=Domain(
        "a number that float32 holds, or the input shapes static",
        lambda each: to_f32(each) == each,
        (0.5, 1.5, 2.0),
    ),
    data_format=one_of("NCHW"),
    align_corners=FLAG,
    align_mode=one_of(0, 1),
    **dict.fromkeys(("out_size", "size_tensor", "out_d", "out_h", "out_w"), ANY),
)
_take("pad", None, NOT_SCALAR, pad_value=NUMBER, paddings=COUNT)
_MODES = one_of("constant", "reflect", "replicate", "circular")
_take("pad3d", None, VOLUME, paddings=COUNT, mode=_MODES, pad_value=NUMBER, data_format=CHANNELS_FIRST)
_FACTORS = dict.fromkeys(("upscale_factor", "downscale_factor", "groups"), ANY)
_take(
    "pixel_shuffle pixel_unshuffle channel_shuffle",
    None,
    IMAGE,
    results=1,
    data_format=CHANNELS_FIRST,
    **_FACTORS,
)
_take(
    "unfold",
    None,
    IMAGE,
    kernel_sizes=between(1, inf, 3),
    strides=SIZE,
    paddings=COUNT,
    dilations=between(1, inf, 2),
)
_take(
    "grid_sample",
    None,
    IMAGE,
    mode=one_of("bilinear"),  # runtimes break the ties of `nearest` differently
    padding_mode=one_of("zeros", "border", "reflection"),
    align_corners=FLAG,
)

# Boxes


def _any(names: str) -> dict[str, Domain]:
    return dict.fromkeys(names.split(), ANY)


_SHARE, _LIMIT = between(0, 1, 0.3), between(-1, inf, 3, 1000)
_KEEPING = {"score_threshold": NUMBER, "nms_top_k": _LIMIT, "keep_top_k": _LIMIT, "normalized": FLAG}
_KEEPING |= {"background_label": between(-1, inf, 0, 100)}
_take("multiclass_nms3", results=3, rois_num=ANY, nms_threshold=_SHARE, nms_eta=between(0.5, 1), **_KEEPING)
_take("matrix_nms", results=3, post_threshold=_SHARE, use_gaussian=FLAG, gaussian_sigma=POSITIVE, **_KEEPING)
_take("nms", threshold=_SHARE)
_take("generate_proposals", results=3, nms_thresh=_SHARE, eta=between(0.5, 1), pixel_offset=FLAG)
LEGACY.demand("generate_proposals", pre_nms_top_n=SIZE, post_nms_top_n=SIZE, min_size=between(0, inf, 4.0))
_take(
    "distribute_fpn_proposals",
    results=3,
    pixel_offset=FLAG,
    **_any("rois_num min_level max_level refer_level refer_scale"),
)
_take(
    "yolo_box",
    results=2,
    conf_thresh=_SHARE,
    clip_bbox=FLAG,
    scale_x_y=between(1, 2),
    iou_aware=one_of(False),
)
LEGACY.demand("yolo_box", **_any("anchors class_num downsample_ratio iou_aware_factor"))
_take(
    "roi_align",
    boxes_num=PRESENT,
    pooled_height=SIZE,
    pooled_width=SIZE,
    spatial_scale=POSITIVE,
    aligned=FLAG,
)
LEGACY.demand("roi_align", sampling_ratio=between(-1, inf, 0, 2))
_take("prior_box", results=2, flip=FLAG, clip=FLAG, min_max_aspect_ratios_order=FLAG, offset=_SHARE)
LEGACY.demand("prior_box", step_w=between(0, inf, 7.5), step_h=between(0, inf, 7.5))
LEGACY.demand("prior_box", **_any("min_sizes max_sizes aspect_ratios variances"))
_take("box_coder", code_type=one_of("decode_center_size", "encode_center_size"), box_normalized=FLAG)
LEGACY.demand("box_coder", **_any("prior_box_var axis variance"))
_take(
    "deformable_conv",
    results=1,
    **_any("mask strides paddings dilations deformable_groups groups im2col_step"),
)

DROPS_KNOWN_AXES = Condition(
    "axis",
    "drops an axis only if its size turns out to be 1",
    lambda f: (
        all(f.dims[axis] >= 0 for axis in f.axes())
        or f.rank - sum(f.dims[axis] == 1 for axis in f.axes()) != len(f.result_dims)
    ),
    cure=SET_SHAPES,
)
