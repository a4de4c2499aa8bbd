"""Each case gives several outputs, since starting a model costs far more than running an op."""

import numpy as np

from tests.targets.building import case

FLOATS = ("float32",)
NUMBERS = ("float32", "int32", "int64")
EDGES = [-999, -90, -6.5, -2.5, -1.5, -1, -0.5, -0.49999997, 0, 0.49999997, 0.5, 1, 1.5, 2.5, 3, 6.5, 90, 999]
DOMAINS = {
    **dict.fromkeys(["log", "log2", "log10", "log1p", "sqrt", "rsqrt", "reciprocal", "acosh"], (1.1, 9)),
    **dict.fromkeys(["asin", "acos", "atanh", "tan", "exp", "expm1", "sinh", "cosh"], (-0.9, 0.9)),
}
ATTRIBUTES = {
    "leaky_relu": [{"negative_slope": 0.1}, {"negative_slope": 1.5}],
    "elu": [{"alpha": 1.0}, {"alpha": 0.3}],
    "celu": [{"alpha": 1.0}, {"alpha": 0.3}],
    "selu": [{"scale": 1.2, "alpha": 1.6}],
    "gelu": [{"approximate": False}, {"approximate": True}],
    "mish": [{"lambda": 20.0}, {"lambda": 1.25}],
    "hardsigmoid": [{"slope": 0.2, "offset": 0.5}, {"slope": 0.4, "offset": 0.3}],
    "hardtanh": [{"t_min": -1.0, "t_max": 2.0}],
    "softshrink": [{"threshold": 0.5}, {"threshold": 1.25}],
    "hardshrink": [{"threshold": 0.5}],
    "stanh": [{"scale_a": 0.6, "scale_b": 1.7}],
    "thresholded_relu": [{"threshold": 1.0}, {"threshold": -0.5}, {"threshold": 0.5, "value": 2.0}],
    "softplus": [{}, {"beta": 2.0}, {"threshold": 1.25}],
}


def tensors(b, dtype):
    """Seeded numbers, after those at which functions bend or overflow."""
    array = b.array([*b.shape(), len(EDGES)][-3:], dtype, *DOMAINS.get(b.name, (-4, 4)))
    if b.name not in DOMAINS:
        array[0] = np.array(EDGES).astype(dtype)
    has_scalar = b.name in ("relu", "sqrt", "celu", "stanh", "hardshrink")
    return [b.input(array), *([b.input([], dtype, 1, 4)] if has_scalar else [])]


@case("ceil floor round trunc exp expm1 log log2 log10 log1p sqrt rsqrt reciprocal erf", draws=1)
@case("sin cos tan asin acos atan sinh cosh asinh acosh atanh tanh", draws=1)
@case("relu relu6 silu swish sigmoid logsigmoid hardswish softsign tanh_shrink", draws=1)
@case(" ".join(ATTRIBUTES), draws=1)
def of_floats(b, dtypes=FLOATS):
    inputs = [x for dtype in dtypes for x in tensors(b, dtype)]
    return [b.op(b.name, x, **attributes) for x in inputs for attributes in ATTRIBUTES.get(b.name, [{}])]


@case("abs sign square assign", draws=1)
def of_numbers(b, dtypes=NUMBERS):
    return of_floats(b, dtypes)


@case("isnan isinf isfinite", draws=1)
def classes(b, dtypes=FLOATS):
    return [b.op(b.name, b.input(np.array([0, -3e38, np.inf, -np.inf, np.nan] * 4, d))) for d in dtypes]


@case("pow", draws=1)
def power(b, dtypes=NUMBERS):
    whole = [b.op("pow", b.input([3, 4], dtype, -9, 9), y=y) for dtype in dtypes for y in (2.0, 3.0)]
    return whole + [b.op("pow", b.input([3, 4], low=0.1), y=y) for y in (0.0, 0.5, -1.5)]


@case("scale", draws=1)
def affine(b, dtypes=NUMBERS):
    outputs = [b.op("scale", b.input([3, 4]), 0.3, bias=-0.7)]
    for dtype in dtypes:
        x = b.input(b.shape(), dtype, -9, 9)
        outputs += [b.op("scale", x, -3.0, bias=2.0, bias_after_scale=after) for after in (True, False)]
        outputs += [b.op("scale", x, 2.5, bias=1.5), b.op("scale", b.input([], dtype, 2, 9), 2.0)]
        outputs.append(b.op("scale", x, b.input([1], dtype, 2, 9, dynamic=()), bias=1.0))
    large = b.input(np.array([2**24 + 1, -(2**24) - 3], "int64"))
    return [*outputs, b.op("subtract", b.op("scale", large, 1.0, bias=2.0), large)]


@case("clip", draws=1)
def bounded(b, dtypes=NUMBERS):
    outputs = []
    for dtype in dtypes:
        x, high = b.input(b.shape(3), dtype, -9, 9), b.input([1], dtype, 2, 5, dynamic=())
        outputs += [b.op("clip", x, *bounds) for bounds in ((-2.0, 3.0), (0.0, 2.0**31 - 2**7), (-1.0, high))]
    return [*outputs, b.op("clip", b.input([3, 4]), 0.25, float(np.finfo("float32").max))]


@case("cast", draws=1)
def converted(b, dtypes=(*NUMBERS, "bool")):
    inputs = [b.input([4, 5], dtype, 0 if dtype == "uint8" else -4, 4) for dtype in dtypes]
    inputs.append(b.input([4, 5], "uint8", 0, 256))
    return [b.op("cast", x, dtype=dtype) for x in inputs for dtype in dtypes]


@case("prelu", draws=1)
def sloped(b, dtypes=FLOATS):
    forms = [
        ([2, 3, 4, 5], [1], "all", "NCHW"),
        ([2, 3, 4, 5], [3], "channel", "NCHW"),
        ([2, 3, 4, 5], [5], "channel", "NHWC"),
        ([2, 3, 4], [3], "channel", "NCHW"),
        ([2, 3], [3], "channel", "NCHW"),
        ([5], [1], "all", "NCHW"),
        ([2, 3, 4, 5], [1, 3, 4, 5], "element", "NCHW"),
    ]
    return [
        b.op("prelu", b.input(shape, dtype), b.parameter(slopes, dtype), mode=mode, data_format=layout)
        for dtype in dtypes
        for shape, slopes, mode, layout in forms
    ]


@case("cast", draws=1)
def doubles(b):
    """Only Paddle 2 computes in float64. Its attributes are float32, so 0.1 goes in as a tensor."""
    x = b.op("cast", b.input([3, 4], low=0.2, high=0.9), dtype="float64")
    names = (
        "abs acos asin atan atanh asinh ceil cos cosh erf exp expm1 floor log log2 log10 log1p reciprocal "
    )
    names += "relu relu6 round rsqrt sigmoid silu sin sinh softsign sqrt square swish tan tanh hardswish"
    pairs = "add subtract multiply divide maximum minimum elementwise_pow remainder floor_divide less_than"
    outputs = [b.op(name, x) for name in names.split()] + [b.op(name, x, 0.1) for name in pairs.split()]
    outputs += [b.op(name, x, [1]) for name in ("sum", "mean", "max", "min")]
    rest = b.op("subtract", b.op("scale", x, 0.1), b.op("multiply", x, 0.1))
    return [*outputs, b.op("scale", rest, 2.0**30)]


@case("pow", draws=1)
def on_enough_for_vector_code(b):
    x, unit = b.input([3, 67], low=-9, high=9), b.input([3, 67], low=-0.9, high=0.9)
    names = "abs ceil cos elu erf exp floor gelu hardsigmoid hardswish mish reciprocal relu6"
    names += " round sigmoid silu sin softplus softsign square swish tanh"
    outputs = [b.op(name, x) for name in names.split()]
    outputs += [b.op("pow", unit, y=y) for y in (2.0, 3.0, 1.0)] + [b.op("pow", x, y=-2.0)]
    return [*outputs, b.op("elementwise_pow", x, 2.0), b.op("clip", x, -1, 2)]
