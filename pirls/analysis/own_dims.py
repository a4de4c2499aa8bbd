"""Sees that a reshape hands a tensor its own dim back, as `x.reshape([x.shape[0], -1])` does."""

from pirls.analysis.folding import Constant
from pirls.analysis.values import Values, is_overwritten
from pirls.ir.operations import Operation, Value


def with_own_dims(reshape: Operation, shape: Constant | None, values: Values) -> Constant | None:
    """The shape with a 0, which copies a dim, for each unknown size that is that dim of the operand."""
    x, sizes = reshape.operands
    if not isinstance(shape, tuple) or None not in shape:
        return shape
    if stack := _source(sizes, "pd_op.stack"):
        sizes = stack.operands[0]
    combine = _source(sizes, "builtin.combine")
    if not combine or len(combine.operands) != len(shape):
        return shape
    return tuple(
        0 if size is None and _is_dim(value, x, axis, values) else size
        for axis, (size, value) in enumerate(zip(shape, combine.operands, strict=True))
    )


def _source(value: Value | None, *names: str) -> Operation | None:
    is_plain = value and value.op.name in names and value.op.operands and not is_overwritten(value)
    return value.op if value and is_plain else None


def _is_dim(size: Value | None, x: Value | None, axis: int, values: Values) -> bool:
    pick = _source(size, "pd_op.slice")
    shape = _source(pick.operands[0], "pd_op.shape", "pd_op.shape64") if pick else None
    if not pick or not shape or shape.operands[0] is not x or values.measured(shape) is None:
        return False
    return [*map(values.contents_of, pick.operands[1:])] == [(axis,), (axis + 1,)]
