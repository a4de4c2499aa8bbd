from functools import partial

import paddle
from shape_cases.manipulation import axes, loose_axis, loosened


def number_type(r):
    return r.pick("float32", "float64", "int32", "int64")


def over_axes(function, dtypes, r):
    x = r.tensor(dtype=r.choice(dtypes))
    function(x, axis=r.pick(None, r.axis(x.ndim), axes(r, x.ndim)), keepdim=r.flag())


def over_axis(function, r):
    x = r.tensor(dtype=r.pick("float32", "float64"))
    function(x, axis=r.axis(x.ndim), keepdim=r.flag())


def case_sum_dtype(r):
    x = r.tensor(dtype=number_type(r))
    paddle.sum(x, loosened(r, axes(r, x.ndim)), number_type(r), r.flag())


def case_p_norm(r):
    x = r.tensor()
    paddle._C_ops.p_norm(x, 2.0, r.axis(x.ndim), 1e-12, r.flag(), r.flag())


def case_trace(r):
    x = r.tensor(r.dims(2))
    paddle.trace(x, 0, *axes(r, x.ndim, 2)[:2])


def case_accumulate(r):
    x = r.tensor(dtype=number_type(r))
    axis = r.pick(None, r.axis(x.ndim))
    paddle.cumsum(x, axis)
    paddle.logcumsumexp(x.astype("float32"), axis)


def case_cummax(r):
    x = r.tensor(dtype=number_type(r))
    r.pick(paddle.cummax, paddle.cummin)(x, r.axis(x.ndim), r.pick("int32", "int64"))


def case_argmax(r):
    x = r.tensor()
    axis = r.pick(None, loose_axis(r, r.axis(x.ndim)))
    r.pick(paddle.argmax, paddle.argmin)(x, axis, r.flag(), r.pick("int32", "int64"))


def case_argsort(r):
    x = r.tensor(dtype=number_type(r))
    paddle.argsort(x, r.axis(x.ndim))


def case_topk(r):
    dims = r.dims()
    axis = r.axis(len(dims))
    paddle.topk(r.tensor(dims), loose_axis(r, r.randint(1, max(dims[axis], 1)) if dims else 1), axis)


def case_unique(r):
    x = r.tensor(dtype=number_type(r))
    paddle.unique(x, r.flag(), r.flag(), r.flag(), r.pick(None, r.axis(x.ndim)))


def case_whole(r):
    x = r.tensor(dtype=r.pick("float32", "float64"))
    paddle._C_ops.mean_all(x), paddle.dist(x, x), paddle.allclose(x, x), paddle.is_empty(x)


def case_histogram(r):
    x = r.tensor(dtype=number_type(r))
    paddle.histogram(x, r.dim(), weight=r.pick(None, x), density=r.flag())


FLOATS = ("float32", "float64")
NUMBERS = (*FLOATS, "int32", "int64")
CASES = {
    **{
        name: partial(over_axes, getattr(paddle, name), NUMBERS)
        for name in ("max", "min", "amax", "amin", "prod")
    },
    **{name: partial(over_axes, getattr(paddle, name), FLOATS) for name in ("logsumexp", "nanmedian")},
    **{name: partial(over_axes, getattr(paddle, name), ("bool", "float32")) for name in ("all", "any")},
    **{name: partial(over_axis, getattr(paddle, name)) for name in ("mode", "median")},
    "mean": partial(over_axes, paddle.mean, (*NUMBERS, "bool")),
    "sum": partial(over_axes, paddle.sum, (*NUMBERS, "bool", "float16", "int16", "uint8")),
    "frobenius_norm": lambda r: paddle.linalg.matrix_norm(r.tensor(r.dims(2)), keepdim=r.flag()),
    "kthvalue": partial(over_axis, partial(paddle.kthvalue, k=1)),
    "nonzero": lambda r: paddle.nonzero(r.tensor()),
    "bincount": lambda r: paddle.bincount(r.tensor([r.dim()], "int64")),
    "searchsorted": lambda r: paddle.searchsorted(r.tensor([r.dim()]), r.tensor(), r.flag()),
}
