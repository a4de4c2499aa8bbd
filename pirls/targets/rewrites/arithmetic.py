"""Arithmetic, logic and filling, in terms of commoner ops and dtypes."""

from functools import reduce

from pirls.analysis.values import Values
from pirls.ir.operations import Operation, Value
from pirls.targets.rewriting import Rewriter, dims_of, dtype_of, rewrites


def _as(new: Rewriter, x: Value | None, dtype: str) -> Value:
    assert x
    return x if dtype_of(x) == dtype else new("cast", x, dtype=dtype)


def _number(new: Rewriter, value: Value | None, dtype: str) -> Value:
    """A scalar operand as a tensor without dims, in the dtype of the data."""
    known = Values().constant_of(value)
    known = known[0] if isinstance(known, tuple) else known
    if known is not None and abs(known) <= 2**53:
        return new("full", shape=[], value=float(known if "float" in dtype else int(known)), dtype=dtype)
    return _as(new, new("reshape", value, []) if dims_of(value) else value, dtype)


@rewrites("scale")
def scale(new: Rewriter, op: Operation) -> Value:
    x, bias = op.operands[0], op.attributes["bias"].plain()
    dtype = dtype_of(x)
    factor, bias = _number(new, op.operands[1], dtype), bias if "float" in dtype else int(bias)
    if not bias:
        return new("multiply", x, factor)
    if op.attributes["bias_after_scale"].plain():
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


@rewrites("lerp")
def lerp(new: Rewriter, op: Operation) -> Value:
    x, y, weight = op.operands
    return new("add", x, new("multiply", weight, new("subtract", y, x)))


@rewrites("equal not_equal less_than less_equal greater_than greater_equal")
def compare(new: Rewriter, op: Operation) -> Value | None:
    if {*map(dtype_of, op.operands)} - {"bool", "int8", "uint8", "int16"}:
        return None
    return new(op.name, *(_as(new, x, "int32") for x in op.operands))


@rewrites("logical_and logical_or logical_xor logical_not")
def logical(new: Rewriter, op: Operation) -> Value | None:
    if {*map(dtype_of, op.operands)} == {"bool"}:
        return None
    return new(op.name, *(x if dtype_of(x) == "bool" else new("not_equal", x, 0) for x in op.operands))


@rewrites("bitwise_and bitwise_or bitwise_xor bitwise_not")
def bitwise(new: Rewriter, op: Operation) -> Value | None:
    return new(op.name.replace("bitwise", "logical"), *op.operands) if dtype_of(op.operands[0]) == "bool" else None


@rewrites("where")
def where(new: Rewriter, op: Operation) -> Value | None:
    mask, x, y = op.operands
    if dtype_of(x) != "bool":
        return None
    return new("logical_or", new("logical_and", mask, x), new("logical_and", new("logical_not", mask), y))


@rewrites("full_like full_with_tensor")
def filled(new: Rewriter, op: Operation) -> Value | None:
    """With a computed value."""
    dtype, is_like = dtype_of(op.results[0]), op.name == "pd_op.full_like"
    value, shape = op.operands[::-1] if is_like else op.operands
    if Values().constant_of(value) is not None:
        return None
    zeros = new(op.name, *((shape, 0.0) if is_like else (0.0, shape)), dtype=dtype)
    return new("logical_or" if dtype == "bool" else "add", zeros, _number(new, value, dtype))


@rewrites("full_batch_size_like")
def full_batch_size_like(new: Rewriter, op: Operation) -> Value:
    axis, shape = op.attributes["input_dim_idx"].plain(), [*op.attributes["shape"].plain()]
    batch = new("slice", new("shape64", op.operands[0]), [axis], [axis + 1], axes=[0], decrease_axis=[0])
    shape[op.attributes["output_dim_idx"].plain()] = batch
    dtype = dtype_of(op.results[0])
    value = new("full", shape=[1], value=op.attributes["value"].plain(), dtype=dtype)
    return new("full_with_tensor", value, shape, dtype=dtype)


@rewrites("eye")
def eye(new: Rewriter, op: Operation) -> Value:
    rows, columns = op.operands
    count = Values().constant_of(columns)
    columns = rows if count in (-1, (-1,)) else columns
    down, across = (new("arange", 0, size, 1, dtype="int64") for size in (rows, columns))
    return new("cast", new("equal", new("unsqueeze", down, [1]), across), dtype=dtype_of(op.results[0]))
