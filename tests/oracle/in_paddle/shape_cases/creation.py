import numpy
import paddle
from paddle import _C_ops


def dtype(r):
    return r.pick("float32", "float64", "int32", "int64")


def shape(r):
    """A constant, a tensor, or a list of both."""
    dims = r.dims(1)
    mixed = [r.exact([], "int64") if r.flag() else dim for dim in dims]
    return r.pick(dims, r.dims(), mixed, r.exact([len(dims)], "int64"), paddle.shape(r.tensor(dims)))


def count(r):
    return r.pick(r.dim(), r.dim(), r.exact([], "int32"))


def case_arange(r):
    step = r.pick(1, 2, 3, -1, -2, 0.5)
    start = r.randint(-4, 4)
    end = r.pick(start + step * r.dim() + (step > 0), start + step * r.dim(), r.exact([], "float32"))
    paddle.arange(start, end, step, dtype="float32" if step % 1 else dtype(r))


def case_sizes(r):
    x = r.tensor()
    paddle.shape(x), paddle.numel(x), _C_ops.shape(x)


CASES = {
    "full": lambda r: paddle.full(shape(r), 2, dtype(r)),
    "full_with_tensor": lambda r: paddle.full(shape(r), r.exact([]), dtype(r)),
    "full_like": lambda r: paddle.full_like(r.tensor(dtype=dtype(r)), 1, r.pick(None, dtype(r))),
    "full_batch_size_like": lambda r: _C_ops.full_batch_size_like(
        r.tensor(r.dims(2, 3)), [1, r.dim()], paddle.float32, 2.0, r.pick(0, 1), 0, paddle.CPUPlace()
    ),
    "share_data": lambda r: _C_ops.share_data(r.tensor()),
    "atan2": lambda r: _C_ops.atan2(x := r.tensor(dtype=dtype(r)), x),
    "empty": lambda r: paddle.empty(shape(r), dtype(r)),
    "empty_like": lambda r: paddle.empty_like(r.tensor(), dtype(r)),
    "assign_value": lambda r: paddle.assign(numpy.ones(r.dims(), dtype(r))),
    "uniform": lambda r: paddle.uniform(shape(r), r.pick("float32", "float64")),
    "gaussian": lambda r: paddle.randn(shape(r), r.pick("float32", "float64")),
    "truncated_gaussian": lambda r: _C_ops.truncated_gaussian_random(
        r.dims(), 0.0, 1.0, 0, -2.0, 2.0, paddle.float32, paddle.CPUPlace()
    ),
    "randint": lambda r: paddle.randint(0, 9, shape(r), r.pick("int32", "int64")),
    "randperm": lambda r: paddle.randperm(r.dim(), dtype(r)),
    "multinomial": lambda r: paddle.multinomial(r.tensor(r.dims(1, 2)), count(r), True),
    "eye": lambda r: paddle.eye(count(r), r.pick(None, count(r)), dtype(r)),
    "linspace": lambda r: paddle.linspace(0, 1, count(r), dtype(r)),
    "logspace": lambda r: paddle.logspace(0, 1, count(r), dtype=dtype(r)),
    "tril_indices": lambda r: paddle.tril_indices(r.dim(), r.dim(), r.randint(-7, 7)),
    "triu_indices": lambda r: paddle.triu_indices(r.dim(), r.dim(), r.randint(-7, 7)),
}
