"""Arithmetic, reductions, splits and norms, in the forms that Paddle Lite has kernels for."""

from functools import reduce
from itertools import pairwise

from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import Vector
from pirls.targets.rewrites.arranging import broadcast, element_of, integers_of, shape_of, size_of, sizes_of
from pirls.targets.rewriting import Rewriter


def without_kernel(new: Rewriter, op: Operation) -> Value | None:
    """ARM takes these on integers through floats, and its `softplus` overflows."""
    x, y, *_ = (*op.operands, None, None)
    if op.name == "pd_op.softplus" and dtype_of(x) == "float32":
        small = new("exp", new("scale", new("abs", x), -1.0))
        return new("add", new("relu", x), new("log", new.plus(small, 1)))
    if op.name not in _ON_INTEGERS or {dtype_of(x), dtype_of(op.results[0])} not in ({"int32"}, {"int64"}):
        return None
    return _constant(new, op) or _ON_INTEGERS[op.name](new, op, x, y)


def _constant(new: Rewriter, op: Operation) -> Value | None:
    """A size that is known must stay so, and longer arithmetic would hide it."""
    [result], known = op.results, integers_of(op.results[0])
    return (
        new("assign_value", shape=[*dims_of(result)], values=known, dtype=dtype_of(result)) if known else None
    )


def _extreme(new: Rewriter, op: Operation, x: Value | None, y: Value | None) -> Value:
    wins = new("greater_than" if op.name == "pd_op.maximum" else "less_than", x, y)
    ones = new.cast(wins, dtype_of(x))
    return new("add", new("multiply", x, ones), new("multiply", y, new("subtract", 1, ones)))


def _least(new: Rewriter, op: Operation, x: Value | None, axes: Value | None) -> Value:
    """Mirrors at -1/2, since the lowest integer has no negative."""
    return new("subtract", -1, new("max", new("subtract", -1, x), axes, keepdim=op.plain("keepdim")))


def _power(new: Rewriter, op: Operation, x: Value | None, y: Value | None) -> Value:
    """Squares and multiplies. Only -1, 0 and 1 have powers that fit beyond the 63rd, and those repeat."""
    if not dims_of(y) and (known := integers_of(y)) and 1 < known[0] < 64:
        return reduce(lambda power, _: new("multiply", power, x), range(known[0] - 2), new("multiply", x, x))
    is_whole = new("logical_or", new("greater_equal", y, 0), new("equal", new("abs", x), 1))
    power, rest = new.cast(is_whole, dtype_of(x)), new("abs", y)
    rest = new("minimum", rest, new("add", new("remainder", rest, 2), 62))
    for _ in range(6):
        half = new("divide", rest, 2)
        bit = new("subtract", rest, new("add", half, half))
        power = new("multiply", power, new("add", new("multiply", new("subtract", x, 1), bit), 1))
        x, rest = new("multiply", x, x), half
    return power


_ON_INTEGERS = {
    "pd_op.maximum": _extreme,
    "pd_op.minimum": _extreme,
    "pd_op.min": _least,
    "pd_op.elementwise_pow": _power,
}


def remainder(new: Rewriter, op: Operation) -> Value:
    """A remainder with the dividend's sign, as in C, is moved to the divisor's side of 0."""
    if known := _constant(new, op):
        return known
    y, rest = op.operands[1], new.again()
    side = rest if min(integers_of(y) or [0]) > 0 else new("multiply", rest, new("sign", y))
    return new("add", rest, new("multiply", new.cast(new("less_than", side, 0), dtype_of(y)), y))


def copied(new: Rewriter, op: Operation) -> Value:
    return new("assign", op.operands[0])


def through_floats(new: Rewriter, op: Operation) -> Value:
    return new.again(new.cast(op.operands[0], "float32"))


def on_equal_shapes(new: Rewriter, op: Operation) -> Value:
    return new.again(*broadcast(new, [each for each in op.operands if each]))


def with_one_more(new: Rewriter, op: Operation) -> Value:
    """An empty `arange` aborts, so one number more is made, and cut off."""
    dtype = dtype_of(op.results[0])
    start, end, step = (new.cast(each, dtype, [1]) for each in op.operands)
    longer = new.again(new("subtract", start, step), new("maximum", start, end), step, dims=[-1])
    return new.slice(longer, 0, 1)


def by_axis(new: Rewriter, op: Operation) -> Value:
    """A reduction along one axis after another, on a tensor of four dims."""
    x, axes, rank = op.operands[0], new.form.reduced_axes(), new.form.rank
    assert x
    x = new("unsqueeze", x, [*range(rank, 4)]) if rank < 4 else x
    kept = {"pd_op.prod": {"reduce_all": False}, "pd_op.sum": {"dtype": op.plain("dtype")}}.get(op.name, {})
    for axis in reversed(axes):
        x = new(op.name, x, [axis], keepdim=True, **kept)
    dropped = [*(() if op.plain("keepdim") else axes), *range(rank, 4)]
    return new("squeeze", x, dropped) if dropped else x


def split(new: Rewriter, op: Operation) -> Value | None:
    """Takes computed sections by slices. Any one of them may turn out to be -1."""
    (x, given, axis), pieces = op.operands, op.results[0].type
    if integers_of(given) or not (axes := integers_of(axis)) or not isinstance(pieces, Vector):
        return None
    places = range(len(pieces.elements))
    parts = (new("reshape", element_of(new, given, at), [1]) for at in places)
    sizes = new("concat", [new.cast(part, "int64") for part in parts], 0)
    rest = new("subtract", size_of(new, x, axes[0]), new("sum", sizes, [0]))
    sizes = new("add", sizes, new("multiply", new.cast(new("less_than", sizes, 0), "int64"), rest))
    ends = new("cumsum", sizes, 0)
    bounds = pairwise([[0], *(element_of(new, ends, at) for at in places)])
    return new("builtin.combine", *(new("slice", x, *pair, axes=axes) for pair in bounds))


def unsqueeze(new: Rewriter, op: Operation) -> Value:
    sizes = sizes_of(new, op.operands[0])
    for axis in new.form.inserted_axes():
        sizes.insert(axis, 1)
    return new("reshape", op.operands[0], sizes)


def typed_if_empty(new: Rewriter, op: Operation) -> Value:
    return new.cast(new.again(), "int64")


def batch_norm(new: Rewriter, op: Operation) -> Value:
    shape = [-1] + [1] * (len(dims_of(op.operands[0])) - 2)
    mean, variance, scale, bias = (new("reshape", each, shape) for each in op.operands[1:])
    factor = new("divide", scale, new("sqrt", new.plus(variance, op.plain("epsilon"))))
    return new("add", new("multiply", new("subtract", op.operands[0], mean), factor), bias)


def centred(new: Rewriter, op: Operation) -> Value:
    """The same norm of what has no mean left."""
    x, groups = op.operands[0], op.plain("groups")
    rows = new("reshape", x, [0, groups, 1, -1]) if groups else x
    rest = new("subtract", rows, new("mean", rows, [2, 3], keepdim=True))
    return new.again(new("reshape", rest, shape_of(new, x)) if groups else rest)
