"""Matrix products, and the layers made of them."""

from pirls.analysis.shapes.operands import require_dims, require_dims_even_if_empty, require_rank
from pirls.analysis.shapes.tensors import (
    UNKNOWN,
    Conflict,
    Outputs,
    Result,
    Tensor,
    axis_in,
    broadcast,
    differ,
    infers,
    product,
)

_FIRST_AXIS_OF_THREE = 9  # what `cross` has for an axis when none is given


def _check_inner(columns: int, rows: int, attribute: str = "", note: str = "") -> None:
    if differ(columns, rows):
        raise Conflict(f"{note}the inner dims, {columns} and {rows}, differ", attribute)


@infers("MatmulInferMeta")
def matmul(x: Tensor, y: Tensor, transpose_x: bool, transpose_y: bool) -> Outputs:
    if not x.dims or not y.dims:
        raise Conflict("each operand needs at least one dim")
    left, right = list(x.dims[-2:]), list(y.dims[-2:])
    *rows, inner_left = left[::-1] if transpose_x else left
    inner_right, *columns = right[::-1] if transpose_y else right
    flag = "transpose_y" if transpose_y else "transpose_x" if transpose_x else ""
    if 0 not in (
        *x.dims[:-2],
        *y.dims[:-2],
        *rows,
        *columns,
    ):  # some releases check nothing for an empty result
        _check_inner(inner_left, inner_right, flag, flag and f"with {flag}, ")
    dtype = x.dtype if x.dtype == y.dtype and x.dtype != "int8" and "float8" not in x.dtype else None
    batch = broadcast(x.dims[:-2], y.dims[:-2])
    if x.rank != y.rank and min(x.rank, y.rank) > 2:
        # Some releases take the longer operand's batch dims without broadcasting them.
        longer = max(x.dims, y.dims, key=len)
        batch = [dim if dim == own else UNKNOWN for dim, own in zip(batch, longer, strict=False)]
    return Result(dtype, [*batch, *rows, *columns])


@infers("MatmulWithFlattenInferMeta")
def flattened_matmul(x: Tensor, y: Tensor, x_split: int, y_split: int) -> Outputs:
    _check_inner(product(x.dims[x_split:]), product(y.dims[:y_split]))
    return Result(None, [*x.dims[:x_split], *y.dims[y_split:]])


@infers("BmmInferMeta")
def bmm(x: Tensor, y: Tensor) -> Outputs:
    require_rank(3, x=x, y=y)
    (batch, rows, inner_left), (other_batch, inner_right, columns) = x.dims, y.dims
    _check_inner(inner_left, inner_right)
    if batch and other_batch and differ(batch, other_batch):
        raise Conflict(f"the batch sizes, {batch} and {other_batch}, differ")
    return x.shaped([max(batch, other_batch), rows, columns])


@infers("MvInferMeta")
def mv(x: Tensor, vector: Tensor) -> Outputs:
    require_rank(2, x=x)
    require_rank(1, vec=vector)
    rows, columns = x.dims
    _check_inner(columns, vector.dims[0])
    return x.shaped([rows])


@infers("DotInferMeta")
def dot(x: Tensor, y: Tensor) -> Outputs:
    if 0 in x.dims or 0 in y.dims:
        return x.shaped(None)
    require_rank(1, 2, x=x)
    _check_inner(x.dims[-1], y.dims[-1])
    require_dims(x.dims, y=y)
    return x.shaped(x.dims[:-1])


@infers("AddmmInferMeta")
def addmm(addend: Tensor, x: Tensor, y: Tensor, *_: object) -> Outputs:
    require_rank(2, x=x, y=y)
    (rows, inner_left), (inner_right, columns) = x.dims, y.dims
    _check_inner(inner_left, inner_right)
    if 0 not in (rows, columns):
        broadcast(addend.dims, [rows, columns])
    return addend.shaped([rows, columns])


@infers("FCInferMeta")
def fully_connected(
    x: Tensor, weight: Tensor, bias: Tensor | None, split: int, activation: str, padded: bool
) -> Outputs:
    rows, columns = (dim - 4 if padded else dim for dim in weight.dims)
    _check_inner(product(x.dims[split:]), rows)
    if bias and bias.dims and differ(bias.dims[-1], columns):
        raise Conflict(f"the weight has {columns} columns, but `bias` has {bias.dims[-1]}")
    return x.shaped([*x.dims[:split], columns])


@infers("FusedGemmEpilogueInferMeta")
def gemm_epilogue(
    x: Tensor, y: Tensor, bias: Tensor, transpose_x: bool, transpose_y: bool, *_: object
) -> Outputs:
    rows = x.dims[1:2] if transpose_x else x.dims[:-1]
    return x.shaped([*rows, y.dims[0 if transpose_y else 1]])


@infers("BilinearInferMeta")
def bilinear(x: Tensor, y: Tensor, weight: Tensor, bias: Tensor | None) -> Outputs:
    require_rank(2, x=x, y=y)
    require_dims_even_if_empty([x.dims[0], UNKNOWN], y=y)
    require_dims_even_if_empty([UNKNOWN, x.dims[1], y.dims[1]], weight=weight)
    require_dims([1, weight.dims[0]], bias=bias)
    return x.shaped([x.dims[0], weight.dims[0]])


@infers("CrossInferMeta")
def cross(x: Tensor, y: Tensor, axis: int) -> Outputs:
    require_dims(x.dims, y=y)
    if axis != _FIRST_AXIS_OF_THREE and (size := x.dims[axis_in(axis, x.rank)]) > 0 and size != 3:
        raise Conflict(f"axis {axis} must have 3 elements, not {size}", "axis")
    return x
