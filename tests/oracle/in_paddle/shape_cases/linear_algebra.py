from functools import partial
from itertools import pairwise

import paddle
from paddle import linalg

REAL = ("float32", "float64")
COMPLEX = ("complex64", "complex128")


def on_squares(function, r):
    side = r.dim()
    function(r.tensor([*r.dims(0, 2), side, side], r.choice(REAL + COMPLEX)))


def matrices(r):
    return r.tensor(r.dims(2), r.choice(REAL + COMPLEX))


def case_solve(r):
    batch, side = r.dims(0, 2), r.dim()
    matrix = r.tensor([*r.broadcastable(batch), side, side])
    right = r.tensor([*r.broadcastable(batch), side, r.dim()])
    linalg.triangular_solve(matrix, right)
    linalg.cholesky_solve(right, matrix)


def case_solve_square(r):
    side = r.dim()
    linalg.solve(r.tensor([side, side]), r.tensor([side, r.dim()]))


def case_multi_dot(r):
    linalg.multi_dot([r.tensor(dims) for dims in pairwise(r.dims(3, 5))])


def case_einsum(r):
    equation = r.pick("bij,bjk->bik", "ij,ij->i", "i,j->ij", "bij->jb", "bij,kj->bki")
    sizes = {label: r.dim() for label in "bijk"}
    inputs = equation.partition("->")[0].split(",")
    paddle.einsum(equation, *(r.tensor([sizes[label] for label in labels]) for labels in inputs))


def case_complex_pairs(r):
    paddle.as_real(paddle.as_complex(r.tensor([*r.dims(1), 2], r.choice(REAL))))


def transform(function, dtypes, r):
    x = r.tensor(r.dims(1), r.choice(dtypes))
    function(x, r.pick(None, None, r.dim(2)), r.axis(x.ndim))


SQUARE = ("cholesky", "inv", "det", "eig", "eigh", "eigvals", "eigvalsh")
CASES = {
    **{name: partial(on_squares, getattr(linalg, name)) for name in SQUARE},
    "matrix_power": partial(on_squares, partial(linalg.matrix_power, n=2)),
    "svd": lambda r: linalg.svd(matrices(r), r.flag()),
    "svdvals": lambda r: linalg.svdvals(matrices(r)),
    "qr": lambda r: linalg.qr(matrices(r), r.pick("reduced", "complete", "r")),
    "lu": lambda r: linalg.lu(matrices(r)),
    "kron": lambda r: paddle.kron(r.tensor(), r.tensor()),
    "fft": partial(transform, paddle.fft.fft, REAL + COMPLEX),
    "rfft": partial(transform, paddle.fft.rfft, REAL),
    "irfft": partial(transform, paddle.fft.irfft, COMPLEX),
}
