"""Decompositions, solvers, contractions and Fourier transforms."""

from collections import defaultdict
from itertools import pairwise

from pirls.analysis.shapes.operands import (
    distinct_axes,
    require_dims,
    require_dtype,
    require_fractional,
    require_rank,
)
from pirls.analysis.shapes.tensors import (
    COMPLEX_OF,
    REAL_OF,
    UNKNOWN,
    Conflict,
    Result,
    Tensor,
    broadcast,
    differ,
    infers,
    replaced,
    require_at_least,
    require_one_dtype,
)


def _real(x: Tensor) -> str:
    return REAL_OF.get(x.dtype, x.dtype)


def _complex(x: Tensor) -> str | None:
    return COMPLEX_OF.get(_real(x))


def _matrices(x: Tensor) -> tuple[tuple[int, ...], int, int]:
    """The batch dims, rows and columns."""
    if x.rank < 2:
        raise Conflict(f"a matrix needs at least 2 dims, not {x.rank}")
    require_fractional(x=x)
    return x.dims[:-2], x.dims[-2], x.dims[-1]


@infers("CholeskyInferMeta", "InverseInferMeta", "MatrixPowerInferMeta")
def square(x: Tensor, *_: object) -> Result:
    _batch, rows, columns = _matrices(x)
    if differ(rows, columns) and 0 not in x.dims:
        raise Conflict(f"the matrix must be square, but has {rows} rows and {columns} columns")
    return x.shaped(x.dims)


@infers("DetInferMeta")
def determinant(x: Tensor) -> Result:
    square(x)
    return x.shaped(x.dims[:-2])


@infers("EighInferMeta")
def eigh(x: Tensor, _triangle: str) -> tuple[Result, Result]:
    return Result(_real(x), x.dims[:-1] if x.dims[-1] == x.dims[-2] else None), square(x)


@infers("EigvalshInferMeta")
def eigvalsh(x: Tensor, triangle: str, _is_test: bool) -> Result:
    return eigh(x, triangle)[0]


@infers("EigvalsInferMeta")
def eigvals(x: Tensor) -> Result:
    square(x)
    return Result(_complex(x), x.dims[:-1])


@infers("EigInferMeta")
def eig(x: Tensor) -> tuple[Result, Result]:
    return eigvals(x), x.typed(_complex(x))


@infers("SvdvalsInferMeta")
def singular_values(x: Tensor) -> Result:
    batch, rows, columns = _matrices(x)
    return Result(None if x.dtype in REAL_OF else x.dtype, [*batch, min(rows, columns)])


@infers("SvdInferMeta")
def svd(x: Tensor, full_matrices: bool) -> tuple[Result, Result, Result]:
    batch, rows, columns = _matrices(x)
    left, right = (rows, columns) if full_matrices else (min(rows, columns),) * 2
    return x.shaped([*batch, rows, left]), singular_values(x), x.shaped([*batch, right, columns])


@infers("QrInferMeta")
def qr(x: Tensor, mode: str) -> tuple[Result | None, Result]:
    batch, rows, columns = _matrices(x)
    inner = rows if mode == "complete" else min(rows, columns)
    return None if mode == "r" else x.shaped([*batch, rows, inner]), x.shaped([*batch, inner, columns])


@infers("LUInferMeta")
def lu(x: Tensor, _pivot: bool) -> tuple[Result, Result]:
    batch, rows, columns = _matrices(x)
    return x.shaped(x.dims), Result("int32", [*batch, min(rows, columns)])


@infers("TriangularSolveInferMeta")
def triangular_solve(matrix: Tensor, right: Tensor, *_: object) -> Result:
    square(matrix)
    if matrix.dtype != right.dtype:
        raise Conflict(f"the matrix is {matrix.dtype}, but the right-hand side is {right.dtype}")
    if differ(matrix.dims[-1], _matrices(right)[1]) and 0 not in (*matrix.dims, *right.dims):
        raise Conflict(f"the matrix has {matrix.dims[-1]} rows, but the right-hand side has {right.dims[-2]}")
    return right.shaped([*broadcast(_matrices(matrix)[0], _matrices(right)[0]), *right.dims[-2:]])


@infers("CholeskySolveInferMeta")
def cholesky_solve(right: Tensor, matrix: Tensor, _upper: bool) -> Result:
    return triangular_solve(matrix, right)


@infers("SolveInferMeta")
def solve(matrix: Tensor, right: Tensor) -> Result:
    square(matrix)
    require_one_dtype(x=matrix, y=right)
    if matrix.rank == right.rank == 2:
        return triangular_solve(matrix, right)
    return matrix.shaped(None)  # the dims turn on whether Paddle takes `y` for a batch of vectors


@infers("MultiDotInferMeta")
def multi_dot(tensors: list[Tensor]) -> Result:
    for left, right in pairwise(tensors):
        require_rank(1, 2, x=left)
        require_rank(1, 2, x=right)
        if left.dtype != right.dtype:
            raise Conflict(f"the inputs must have one dtype, but have {left.dtype} and {right.dtype}")
        if differ(left.dims[-1], right.dims[0]) and 0 not in (*left.dims, *right.dims):
            raise Conflict(f"the inner dims are {left.dims[-1]} and {right.dims[0]}")
    first, last = tensors[0], tensors[-1]
    return first.shaped([first.dims[0], last.dims[1]] if first.rank == last.rank == 2 else None)


@infers("EinsumRawInferMeta")
def einsum(tensors: list[Tensor], equation: str) -> Result:
    inputs, arrow, output = equation.partition("->")
    if not arrow or "." in equation or any(0 in x.dims for x in tensors):
        return Result(None, None)
    sizes: dict[str, set[int]] = defaultdict(set)
    for labels, x in zip(inputs.split(","), tensors, strict=True):
        if len(labels) != x.rank:
            raise Conflict(f"`{labels}` names {len(labels)} dims, but its operand has {x.rank}", "equation")
        require_one_dtype(first=tensors[0], second=x)
        for label, dim in zip(labels, x.dims, strict=True):
            sizes[label].add(dim)
    for label, dims in sizes.items():
        if len(known := sorted(dims - {1, UNKNOWN})) > 1:
            raise Conflict(f"`{label}` stands for both {known[0]} and {known[1]}")
    return tensors[0].shaped([UNKNOWN if UNKNOWN in sizes[label] else max(sizes[label]) for label in output])


@infers("AsComplexInferMeta")
def as_complex(x: Tensor) -> Result:
    require_dims([*x.dims[:-1], 2], x=x)
    require_dtype(*COMPLEX_OF, x=x)
    return Result(_complex(x), x.dims[:-1])


@infers("AsRealInferMeta")
def as_real(x: Tensor) -> Result:
    require_dtype(*REAL_OF, x=x)
    return Result(_real(x), [*x.dims, 2])


@infers("KronInferMeta")
def kron(x: Tensor, y: Tensor) -> Result:
    require_one_dtype(x=x, y=y)
    rank = max(x.rank, y.rank)
    pairs = zip((1,) * (rank - x.rank) + x.dims, (1,) * (rank - y.rank) + y.dims, strict=True)
    return x.shaped([UNKNOWN if UNKNOWN in (a, b) else a * b for a, b in pairs])


def _last_axis(x: Tensor, axes: tuple[int, ...]) -> int:
    if not axes:
        raise Conflict("`axes` is empty", "axes")
    require_at_least(0, "axes", *axes)
    return distinct_axes(axes, x.rank, "axes")[-1]


@infers("FFTC2CInferMeta")
def fft(x: Tensor, axes: tuple[int, ...], *_: object) -> Result:
    require_dtype(*REAL_OF, x=x)
    if axes:
        _last_axis(x, axes)
    return x.shaped(x.dims)


@infers("FFTR2CInferMeta")
def real_fft(x: Tensor, axes: tuple[int, ...], _norm: str, _forward: bool, onesided: bool) -> Result:
    require_fractional(x=x)
    axis = _last_axis(x, axes)
    if not onesided:
        return x.typed(_complex(x))
    return Result(_complex(x), replaced(x.dims, axis, x.dims[axis] // 2 + 1) if x.dims[axis] > 0 else None)


@infers("FFTC2RInferMeta")
def inverse_real_fft(
    x: Tensor, axes: tuple[int, ...], _norm: str, _forward: bool, last_dim_size: int
) -> Result:
    require_dtype(*REAL_OF, x=x)
    axis = _last_axis(x, axes)
    return Result(_real(x), replaced(x.dims, axis, last_dim_size or max(2 * (x.dims[axis] - 1), UNKNOWN)))
