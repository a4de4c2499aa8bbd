"""The dtypes that each reader computes an op in. With others it crashes, or misreads the bytes.

An op goes by its legacy name and the dtype of its first input. `tests/oracle/test_target_ops.py` runs each.
"""

from functools import cache

_F, _FF = "float32", "float32 float64"
_FI, _FFI = "float32 int32 int64", "float32 float64 int32 int64"
_I, _B = "int32 int64", "bool"
_READERS = ("paddle2", "lite", "openvino")
_TABLE = (
    (
        "acos acosh asin asinh atan atanh brelu ceil celu cos cosh elu erf exp expm1 floor gelu "
        "hard_sigmoid hard_swish leaky_relu log log10 log1p log2 logsigmoid logsumexp mish p_norm pow prelu "
        "reciprocal reduce_mean relu relu6 round rsqrt selu sigmoid silu sin sinh softplus softshrink "
        "softsign sqrt square stanh swish tan tanh tanh_shrink thresholded_relu clip",
        (_FF, _F, _F),
    ),
    (
        "scale sum cumsum arg_max arg_min argsort range meshgrid where elementwise_add elementwise_sub "
        "elementwise_mul elementwise_div elementwise_max elementwise_min elementwise_pow reduce_sum "
        "reduce_prod reduce_max reduce_min less_than less_equal greater_than greater_equal one_hot_v2",
        (_FFI, _FI, _FI),
    ),
    ("abs tril_triu top_k_v2", (_FFI, _F, _FI)),
    ("equal not_equal", (_FFI, _I, _FI)),  # to Paddle Lite, infinity differs from itself
    ("elementwise_mod", (_FFI, _I, _F)),  # OpenVINO takes integers through float32
    ("elementwise_floordiv", (_FFI, "", "")),  # Paddle Lite truncates, and OpenVINO broadcasts one way
    ("linspace", (_FF, _F, _F)),
    ("logical_and logical_or logical_xor logical_not reduce_all reduce_any", (_B, _B, _B)),
    ("bitwise_and bitwise_or bitwise_xor bitwise_not", (f"{_I} {_B}", "", "")),
)
_ALL = f"{_FFI} {_B}"
_MOVING = (
    (
        "reshape2 squeeze2 unsqueeze2 transpose2 tile expand_v2 concat stack split slice "
        "strided_slice set_value gather_nd",
        (_ALL, _FI, _ALL),
    ),
    ("flatten_contiguous_range gather scatter scatter_nd_add take_along_axis", (_FFI, _FI, _FFI)),
    ("flip", (_ALL, "float32 int64", _ALL)),
    ("roll", (_FFI, _F, _ALL)),
)
_MOVING_TYPES = {type for types, _ in _MOVING for type in types.split()}
_WIDER = {"bool": "float32", "uint8": "float32", "int32": "int64"}


@cache
def dtypes_taken(target: str) -> dict[str, list[str]]:
    """An op that is absent takes any dtype, or is judged where it is lowered."""
    column = _READERS.index(target)
    return {type: dtypes[column].split() for types, dtypes in _TABLE + _MOVING for type in types.split()}


def carrier(target: str, type: str, dtype: str) -> str | None:
    """For an op that only moves its data: a dtype that it takes, and that holds every value of this one."""
    if type not in _MOVING_TYPES or (target, dtype) == ("lite", "uint8"):  # it cannot cast back
        return None
    return _WIDER[dtype] if _WIDER.get(dtype) in dtypes_taken(target)[type] else None
