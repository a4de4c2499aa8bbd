"""Ops on single elements, and on pairs of them."""

import numpy as np

from pirls.targets.legacy import ARITHMETIC, BITWISE, LOGICAL, ORDERING
from tests.targets.drawing import recipe, require

_POSITIVE = [0.001, 0.25, 0.5, 1, 1, 2, 7.3, 90, 999]
_SMALL = [-7, -4, -3, -2, -1, 1, 2, 3, 7]
_AMONG = {
    **dict.fromkeys(["log", "log2", "log10", "log1p", "sqrt", "rsqrt"], _POSITIVE),
    **dict.fromkeys(["asin", "acos", "atanh", "tan"], (-0.99, -0.5, -0.001, 0, 0.3, 0.75, 0.99)),
    **dict.fromkeys(["exp", "expm1"], (-999, -90, -6.5, -1, 0, 0.001, 0.5, 3, 80)),
    **dict.fromkeys(["sinh", "cosh"], (-80, -6.5, -1, 0, 0.001, 0.5, 3, 80)),
    "acosh": (1, 1.1, 2, 90, 999),
    "reciprocal": (*_POSITIVE, *_SMALL),
    "square": (*_SMALL, 0, -999, 4097),
}


@recipe("relu elu celu selu gelu hardsigmoid leaky_relu mish softplus softshrink hardshrink stanh round")
@recipe("thresholded_relu")
def unary(b):
    return {"x": b.data(among=_AMONG.get(b.name))}


@recipe("hardtanh")
def bent_twice(b):
    low, high = b.get("t_min", -9.0), b.get("t_max", 200.0)
    require(low < high)
    return {"x": b.data(), "t_min": low, "t_max": high}


@recipe("clip")
def bounded(b):
    low, high = b.get("min", -9, -2, 0), b.get("max", 3, 200)
    require(low <= high)
    return {"x": b.data(), "min": float(low), "max": float(high)}


@recipe("scale")
def affine(b):
    factor, bias = b.get("scale", 1, -2, 3), b.get("bias", 0, -3, 2)
    among = None if "float" in b.dtype or abs(factor) < 9 else _SMALL
    return {"x": b.data(among=among), "scale": float(factor), "bias": float(bias)}


@recipe("pow")
def power(b):
    y = b.get("y", 2, 3, -1, 0.5, 1)
    among = [0.5, 0.75, 1, 1.25, 2] if y % 1 or abs(y) > 9 else _SMALL
    return {"x": b.data(among=among if "float" in b.dtype else _SMALL), "y": float(y)}


@recipe("cast", draws=8)
def converted(b):
    dtype = b.get("dtype", "float32", "int32", "int64", "bool")
    return {"x": b.data(among=[0, 0.5, 1, 7, 255] if dtype == "uint8" else None), "dtype": dtype}


def broadcast(b):
    """The dims of two operands. The first has the drawn rank, and either may be stretched."""
    whole = b.dims(max(b.rank, b.choose(0, 0, b.draw.randint(0, 4))))
    if b.draw.random() < 0.25:
        return [whole[len(whole) - b.rank :]] * 2
    ranks = b.rank, len(whole) if len(whole) > b.rank else b.draw.randint(0, b.rank)
    return [[b.choose(dim, dim, 1) for dim in whole[len(whole) - rank :]] for rank in ranks]


@recipe(f"{ARITHMETIC} {ORDERING} {LOGICAL} {BITWISE} equal not_equal", draws=6)
@recipe("divide floor_divide remainder elementwise_pow", draws=6)
def binary(b):
    x, y = broadcast(b)
    if b.name == "elementwise_pow":
        bases, exponents = (
            (_SMALL, [0, 1, 2, 3]) if b.chance() or "int" in b.dtype else ([0.5, 9], [-1.5, 0.5])
        )
        return {"x": b.data(x, among=bases), "y": b.data(y, among=exponents)}
    among = _SMALL if b.name in ("multiply", "divide", "floor_divide", "remainder") else None
    if among and b.draw.random() < 0.3 and {*y} <= {1}:
        return {"x": b.data(x), "y": b.op("full", shape=y, value=float(b.choose(*among)), dtype=b.dtype)}
    return {"x": b.data(x), "y": b.data(y, among=among)}


@recipe("atan2")
def angle(b):
    dims = b.dims()
    return {"x": b.data(dims), "y": b.data(dims)}


@recipe("where")
def chosen(b):
    dims = b.dims()
    return {"condition": b.data(dims, "bool"), "x": b.data(dims), "y": b.data(dims)}


@recipe("add_n")
def total(b):
    dims = b.dims()
    return {"inputs": [b.data(dims) for _ in range(b.choose(1, 2, 3))]}


@recipe("prelu", range(1, 7), draws=6)
def sloped(b):
    mode, layout = b.get("mode", "all", "channel"), b.get("data_format", "NCHW", "NCHW", "NHWC")
    require(mode == "all" or b.rank > 1)
    dims = b.dims()
    if mode != "all":
        dims[1:] = [int(np.max(dim)) for dim in dims[1:]]
    slopes = {"all": [1], "element": [1, *dims[1:]]}.get(mode) or [dims[1 if layout == "NCHW" else -1]]
    return {"x": b.data(dims), "alpha": b.weights(slopes, -2, 2), "mode": mode, "data_format": layout}
