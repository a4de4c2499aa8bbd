"""Arithmetic, logic and filling, in terms of commoner ops and dtypes."""

from functools import reduce

from pirls.analysis.values import Values
from pirls.dialects.effects import overwrites, sources_of
from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor
from pirls.targets.rewrites.arranging import size_of
from pirls.targets.rewrites.dtypes import MOVING
from pirls.targets.rewriting import Rewriter, rewrites

_KEEPING_MASKS = {*MOVING, "assign", "cast"} - {"concat", "stack", "scatter", "set_value_with_tensor"}


def _as(new: Rewriter, x: Value | None, dtype: str) -> Value:
    assert x
    return x if dtype_of(x) == dtype else new.cast(x, dtype)


def _number(new: Rewriter, value: Value | None, dtype: str) -> Value:
    """A scalar operand as a tensor without dims, in the dtype of the data."""
    known = Values().constant_of(value)
    known = known[0] if isinstance(known, tuple) else known
    if known is not None and abs(known) <= 2**53:
        return new.number(known if "float" in dtype else int(known), dtype)
    return _as(new, new("reshape", value, []) if dims_of(value) else value, dtype)


@rewrites("scale")
def scale(new: Rewriter, op: Operation) -> Value:
    x, bias = op.operands[0], op.plain("bias")
    dtype = dtype_of(x)
    factor, bias = _number(new, op.operands[1], dtype), bias if "float" in dtype else int(bias)
    if not bias:
        return new("multiply", x, factor)
    if op.plain("bias_after_scale"):
        return new("add", new("multiply", x, factor), bias)
    return new("multiply", new("add", x, bias), factor)


@rewrites("clip")
def clip(new: Rewriter, op: Operation) -> Value:
    x, low, high = op.operands
    return new("minimum", new("maximum", x, _number(new, low, dtype_of(x))), _number(new, high, dtype_of(x)))


@rewrites("add_n")
def add_n(new: Rewriter, op: Operation) -> Value | None:
    terms = op.operands[0]
    if terms is None or terms.op.name != "builtin.combine":
        return None
    return reduce(lambda total, term: new("add", total, term), terms.op.operands)


@rewrites("divide")
def divide(new: Rewriter, op: Operation) -> Value | None:
    """Integers are rounded towards zero."""
    x, y = op.operands
    if "int" not in dtype_of(op.results[0]):
        return None
    size = new("floor_divide", new("abs", x), new("abs", y))
    return new("multiply", size, new("multiply", new("sign", x), new("sign", y)))


@rewrites("floor_divide")
def floor_divide(new: Rewriter, op: Operation) -> Value:
    x, y = op.operands
    quotient = new("divide", new("subtract", x, new("remainder", x, y)), y)
    return quotient if "int" in dtype_of(x) else new("floor", new.plus(quotient, 0.5))


@rewrites("remainder")
def remainder(new: Rewriter, op: Operation) -> Value | None:
    x, y = op.operands
    return new("subtract", x, new("multiply", new("floor_divide", x, y), y)) if "int" in dtype_of(x) else None


@rewrites("lerp")
def lerp(new: Rewriter, op: Operation) -> Value:
    x, y, weight = op.operands
    return new("add", x, new("multiply", weight, new("subtract", y, x)))


@rewrites("equal not_equal less_than less_equal greater_than greater_equal")
def compare(new: Rewriter, op: Operation) -> Value | None:
    dtypes = {*map(dtype_of, op.operands)}
    if dtypes == {"float32"} and op.name in ("pd_op.equal", "pd_op.not_equal"):
        is_equal = new("logical_and", new("less_equal", *op.operands), new("greater_equal", *op.operands))
        return is_equal if op.name == "pd_op.equal" else new("logical_not", is_equal)
    if dtypes - {"bool", "int8", "uint8", "int16"}:
        return None
    return new(op.name, *(_as(new, x, "int32") for x in op.operands))


@rewrites("logical_and logical_or logical_xor logical_not")
def logical(new: Rewriter, op: Operation) -> Value | None:
    if {*map(dtype_of, op.operands)} == {"bool"}:
        return None
    return new(op.name, *(x if dtype_of(x) == "bool" else new("not_equal", x, 0) for x in op.operands))


@rewrites("bitwise_and bitwise_or bitwise_xor bitwise_not")
def bitwise(new: Rewriter, op: Operation) -> Value | None:
    """Takes integers only where no bit but the lowest can be set in the result, as in a decoder's masks."""
    logical, dtype = op.name.replace("bitwise", "logical"), dtype_of(op.operands[0])
    if dtype == "bool":
        return new(logical, *op.operands)
    if op.name == "pd_op.bitwise_not":
        return new("subtract", -1, op.operands[0]) if dtype.startswith("int") else None
    are_masks = [_is_mask(x, set()) for x in op.operands]
    if not (any if op.name == "pd_op.bitwise_and" else all)(are_masks):
        return None
    bits = (
        x if is_mask else new("remainder", x, 2) for x, is_mask in zip(op.operands, are_masks, strict=True)
    )
    return new.cast(new(logical, *(new("not_equal", x, 0) for x in bits)), dtype)


def _is_mask(value: Value | None, assumed: set[Value]) -> bool:
    """Whether it holds only 0 and 1. A loop's variable does if it starts so and each turn keeps it so."""
    if not (value and isinstance(value.type, DenseTensor)):
        return False
    if value in assumed or dtype_of(value) == "bool":
        return True
    op, name, inner = value.op, value.op.name.removeprefix("pd_op."), {*assumed, value}
    if name in ("if", "while"):
        return all(_is_mask(each, inner) for each in sources_of(value))
    if any(overwrites(user, value) for user in value.uses if user.name != "pd_op.while"):
        return False
    if name in ("full", "assign_value", "full_like", "full_with_tensor"):
        held = Values().contents_of(op.operands[name == "full_like"]) if op.operands else op.plain("values")
        return {*(held or [op.plain("value")])} <= {0, 1}
    if name.startswith("bitwise_") and name != "bitwise_not":
        return (any if name == "bitwise_and" else all)(_is_mask(each, inner) for each in op.operands)
    return name in _KEEPING_MASKS and _is_mask(op.operands[0], inner)


@rewrites("where")
def where(new: Rewriter, op: Operation) -> Value | None:
    mask, x, y = op.operands
    if dtype_of(x) == "bool":
        return new("logical_or", new("logical_and", mask, x), new("logical_and", new("logical_not", mask), y))
    if dims_of(op.results[0]):
        return None
    return new("reshape", new("where", *(new("reshape", each, [1]) for each in op.operands)), [])


@rewrites("tril triu")
def triangle(new: Rewriter, op: Operation) -> Value:
    x = op.operands[0]
    ones, rank = new("full_like", x, 1.0, dtype="int32"), len(dims_of(x))
    diagonals = new("subtract", new("cumsum", ones, rank - 1), new("cumsum", ones, rank - 2))
    keeps = "less_equal" if op.name == "pd_op.tril" else "greater_equal"
    is_kept = new(keeps, diagonals, op.plain("diagonal"))
    return new("where", is_kept, x, new.filled(x, 0.0))


@rewrites("full_like full_with_tensor")
def filled(new: Rewriter, op: Operation) -> Value | None:
    """A computed value is added to zeros."""
    dtype, is_like = dtype_of(op.results[0]), op.name == "pd_op.full_like"
    value, shape = op.operands[::-1] if is_like else op.operands
    if Values().constant_of(value) is not None:
        return None
    zeros = new(op.name, *((shape, 0.0) if is_like else (0.0, shape)), dtype=dtype)
    return new("logical_or" if dtype == "bool" else "add", zeros, _number(new, value, dtype))


@rewrites("eye")
def eye(new: Rewriter, op: Operation) -> Value:
    rows, columns = op.operands
    count = Values().constant_of(columns)
    columns = rows if count in (-1, (-1,)) else columns
    down, across = (new("arange", 0, size, 1, dtype="int64") for size in (rows, columns))
    return new.cast(new("equal", new("unsqueeze", down, [1]), across), dtype_of(op.results[0]))


@rewrites("full_batch_size_like")
def like_a_batch(new: Rewriter, op: Operation) -> Value:
    """Paddle exports the number of `2 / x` with this op."""
    sizes = [*op.plain("shape")]
    sizes[op.plain("output_dim_idx")] = size_of(new, op.operands[0], op.plain("input_dim_idx"))
    return new("full_with_tensor", op.plain("value"), sizes, dtype=dtype_of(op.results[0]))


@rewrites("increment")
def increment(new: Rewriter, op: Operation) -> Value:
    step = op.plain("value")
    return new("add", op.operands[0], step if "float" in dtype_of(op.results[0]) else int(step))


@rewrites("fill")
def fill(new: Rewriter, op: Operation) -> Value:
    return new("full_like", *op.operands, dtype=dtype_of(op.results[0]))
