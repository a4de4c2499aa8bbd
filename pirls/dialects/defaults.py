"""The value that an attribute has when a user does not choose one.

The catalog's defaults are those of Paddle's C++ builders. The Python API overrides some, and others only hold
the place of an argument that it requires. `tests/oracle/test_defaults.py` holds the table to real Paddle.
"""

from pirls.dialects.explanations import plain_twin
from pirls.dialects.signatures import AttributeSpec, Default
from pirls.ir.attributes import Attribute, from_plain

_Defaults = dict[str, Default | None]


def _none(names: str) -> _Defaults:
    """Takes away the defaults of attributes that the Python API requires, or works out itself."""
    return dict.fromkeys(names.split())


_ANY_PLACE: _Defaults = {"place": (0, 0, "")}
_POOL = _none("strides pooling_type") | {"ceil_mode": False, "exclusive": True, "global_pooling": False}
_POOL |= {"adaptive": False, "padding_algorithm": "EXPLICIT"}
_RESIZE = _none("scale") | {"out_d": -1, "out_h": -1, "out_w": -1, "align_corners": False, "align_mode": 0}
_YOLO = _none("anchors anchor_mask class_num conf_thresh ignore_thresh downsample_ratio")
_IN_PYTHON: dict[str, _Defaults] = {
    **{
        f"{method}_interp": _RESIZE | {"interp_method": method}
        for method in ("nearest", "linear", "bilinear", "bicubic", "trilinear")
    },
    **dict.fromkeys(("argmax", "argmin", "cumsum"), _none("flatten")),
    **dict.fromkeys(("depthwise_conv2d", "depthwise_conv2d_transpose", "group_norm"), _none("groups")),
    **dict.fromkeys(("empty", "full"), _ANY_PLACE),
    **dict.fromkeys(("fractional_max_pool2d", "fractional_max_pool3d"), _none("return_mask")),
    "arange": _none("dtype") | _ANY_PLACE,
    "as_strided": _none("dims stride"),
    "batch_norm": {"momentum": 0.9, "epsilon": 1e-5, "data_format": "NCHW", "trainable_statistics": False},
    "dropout": {"mode": "upscale_in_train", "seed": 0, "fix_seed": False},
    "expand_as": _none("target_shape"),
    "flatten": {"start_axis": 0, "stop_axis": -1},
    "full_int_array": {"dtype": "int64"},
    "gaussian": {"mean": 0.0, "std": 1.0, "seed": 0, "dtype": "float32"},
    "generate_proposals": {
        "pre_nms_top_n": 6000,
        "post_nms_top_n": 1000,
        "nms_thresh": 0.5,
        "min_size": 0.1,
        "eta": 1.0,
        "pixel_offset": False,
    },
    "hardsigmoid": {"slope": 0.1666667},
    "hardtanh": {"t_min": -1.0, "t_max": 1.0},
    "index_add": _none("axis"),
    "kthvalue": _none("k"),
    "label_smooth": {"epsilon": 0.1},
    "layer_norm": _none("begin_norm_axis"),
    "leaky_relu": {"negative_slope": 0.01},
    "logcumsumexp": _none("axis flatten"),
    "logit": {"eps": 0.0},
    "logsumexp": _none("axis reduce_all"),
    "lp_pool2d": _none("strides norm_type") | {"pooling_type": "lp"},
    "lstsq": {"driver": "gelsy"},
    "matrix_nms": _none("post_threshold"),
    "median": {"keepdim": False},
    "mish": {"lambda": 20.0},
    "nanmedian": {"keepdim": False},
    "nms": {"threshold": 0.3},
    "pixel_shuffle": _none("upscale_factor"),
    "pixel_unshuffle": _none("downscale_factor"),
    "pool2d": _POOL | {"paddings": (0, 0), "data_format": "NCHW"},
    "pool3d": _POOL | {"paddings": (0, 0, 0), "data_format": "NCDHW"},
    "pow": _none("y"),
    "prelu": _none("mode"),
    "prior_box": {"aspect_ratios": (1.0,), "variances": (0.1, 0.1, 0.2, 0.2), "flip": False, "clip": False},
    "prod": {"keepdim": False},
    "psroi_pool": _none("pooled_height pooled_width output_channels"),
    "read_file": _none("filename"),
    "rms_norm": _none("normalized_shape"),
    "rnn": _none("input_size hidden_size mode"),
    "roi_align": _none("pooled_height pooled_width") | {"aligned": True},
    "roi_pool": _none("pooled_height pooled_width"),
    "sequence_mask": {"out_dtype": "int64"},
    "softmax": {"axis": -1},
    "tril": {"diagonal": 0},
    "triu": {"diagonal": 0},
    "unfold": {"strides": (1, 1), "paddings": (0, 0, 0, 0), "dilations": (1, 1)},
    "uniform": {"dtype": "float32", "seed": 0},
    "unique": {"is_sorted": True},
    "unique_consecutive": {"dtype": "int64"},
    "unstack": _none("num"),
    "yolo_box": _YOLO,
    "yolo_loss": _YOLO,
}


def default_of(op_name: str, spec: AttributeSpec) -> Attribute | None:
    """An attribute's default, or None if the user must choose. `changes.py` has what older files imply."""
    twin = plain_twin(op_name).removesuffix("_grad")
    if twin and spec.name == "is_test":  # it follows from whether the model trains
        return None
    value = _IN_PYTHON.get(twin, {}).get(spec.name, spec.default)
    return None if value is None else from_plain(spec.kind, value)
