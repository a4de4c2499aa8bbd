"""Ops that work along axes, in terms of commoner ones."""

from collections.abc import Sequence
from itertools import accumulate
from math import inf

from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Operation, Value
from pirls.targets.rewrites.arranging import counted, size_of, sizes_of
from pirls.targets.rewriting import Rewriter, rewrites

_MOST_SLICES = 256


def _plain(op: Operation) -> dict[str, object]:
    kept = ("keepdims", "dtype", "exclusive", "reverse")
    return {name: op.plain(name) for name in kept if name in op.attributes}


def _reversed(new: Rewriter, x: Value | None) -> Value:
    """Numbers in the opposite order. For integers that is -1 - x, since the lowest has no negative."""
    return new("scale", x, -1.0) if "float" in dtype_of(x) else new("subtract", -1, x)


@rewrites("amax amin")
def extreme(new: Rewriter, op: Operation) -> Value:
    axes, keep = op.plain("axis"), op.plain("keepdim")
    return new(op.name.replace(".a", "."), op.operands[0], [*axes], keepdim=keep)


@rewrites("sum mean max min prod")
def in_three_dims(new: Rewriter, op: Operation) -> Value | None:
    """One axis at a time, between one dim for all before it and one for all after it."""
    if new.form.rank <= 4 or not new.form.is_known("axis"):
        return None
    x, sizes = op.operands[0], sizes_of(new, op.operands[0])
    more = {name: op.plain(name) for name in ("dtype", "reduce_all") if name in op.attributes}
    for axis in reversed(new.form.reduced_axes()):
        x = new("flatten", new("reshape", x, [1, *sizes, 1]), start_axis=axis + 2, stop_axis=-1)
        x = new("flatten", x, start_axis=0, stop_axis=axis)
        x = new(op.name, x, [1], keepdim=True, **more)
        sizes[axis : axis + 1] = [1] if op.plain("keepdim") else []
    return new("reshape", x, sizes)


def by_scanning(new: Rewriter, op: Operation) -> Value | None:
    """A `sum` as the first of the running sums from the end, and a `max` or `min` as the top element."""
    if not new.form.is_known("axis"):
        return None
    axes, dtype = new.form.reduced_axes(), dtype_of(op.results[0])
    x = new.cast(op.operands[0], dtype)
    for axis in axes:
        if op.name == "pd_op.sum":
            # The axis may be empty.
            zero = new("sum", new("multiply", x, 0), [axis], keepdim=True, dtype=dtype)
            sums = new("cumsum", new("concat", [x, zero], axis), axis, reverse=True)
            x = new.slice(sums, axis, 0, 1)
        else:
            x = new("topk", x, 1, axis=axis, largest=op.name == "pd_op.max")
    return x if op.plain("keepdim") or not axes else new("squeeze", x, axes)


@rewrites("all any")
def truth(new: Rewriter, op: Operation) -> Value:
    numbers = new.cast(new.cast(op.operands[0], "bool"), "float32")
    name = "min" if op.name == "pd_op.all" else "max"
    extreme = new(name, numbers, [*op.plain("axis")], keepdim=op.plain("keepdim"))
    return new.cast(extreme, "bool")


@rewrites("mean_all")
def mean_all(new: Rewriter, op: Operation) -> Value:
    return new("mean", op.operands[0])


@rewrites("argmax argmin cumsum")
def along_one_axis(new: Rewriter, op: Operation) -> Value | None:
    x, axis = op.operands
    if op.plain("flatten") or not dims_of(x):
        found = new(op.name, new("reshape", x, [-1]), 0, **_plain(op))
        dims = dims_of(op.results[0])
        return found if -1 in dims or dims_of(found) == dims else new("reshape", found, [*dims])
    if op.name == "pd_op.argmin" and dtype_of(x) != "uint8":
        return new("argmax", _reversed(new, x), axis, **_plain(op))
    return None


@rewrites("cumprod")
def running_product(new: Rewriter, op: Operation) -> Value | None:
    """Multiplies one slice after another, since another order could overflow where Paddle's does not."""
    x, axis = op.operands[0], new.form.axis("dim")
    if (
        op.plain("exclusive")
        or op.plain("reverse")
        or not (dims_of(x) and 0 < dims_of(x)[axis] <= _MOST_SLICES)
    ):
        return None
    slices = (new.slice(x, axis, at, at + 1) for at in range(dims_of(x)[axis]))
    return new("concat", [*accumulate(slices, lambda product, each: new("multiply", product, each))], axis)


@rewrites("topk")
def smallest(new: Rewriter, op: Operation) -> list[Value] | None:
    x, count = op.operands
    if op.plain("largest"):
        return None
    values = new("topk", _reversed(new, x), count, axis=op.plain("axis"))
    return [_reversed(new, values), values.op.results[1]]


@rewrites("argsort")
def argsort(new: Rewriter, op: Operation) -> Sequence[Value] | None:
    if not new.form.rank:
        return None
    x, axis = op.operands[0], new.form.axis()
    size = size_of(new, x, axis)
    if not op.plain("stable"):
        count = dims_of(x)[axis] if dims_of(x)[axis] > 0 else new.cast(size, "int32", [1])
        return new("topk", x, count, axis=axis, largest=op.plain("descending")).op.results
    # Runs of equal values are numbered, and a second sort orders the indices within each run.
    values, indices = new("argsort", x, axis=axis, descending=op.plain("descending"), stable=False).op.results
    before = new("gather", values, new("maximum", new("subtract", counted(new, size), 1), 0), axis)
    runs = new("cumsum", new.cast(new("not_equal", values, before), "int64"), axis)
    offsets = new("multiply", runs, size)
    keys = new("argsort", new("add", offsets, indices), axis=axis, descending=False, stable=False)
    return values, new("subtract", keys, offsets)


@rewrites("logsumexp")
def logsumexp(new: Rewriter, op: Operation) -> Value:
    x, keep = op.operands[0], op.plain("keepdim")
    axes = [] if op.plain("reduce_all") else [*op.plain("axis")]
    peak = new("max", x, axes, keepdim=True)
    total = new("sum", new("exp", new("subtract", x, peak)), axes, keepdim=keep)
    return new("add", new("log", total), peak if keep else new("max", x, axes))


def _norm(new: Rewriter, x: Value | None, order: float, axes: list[int], keep: bool) -> Value:
    if order == 2:
        return new("sqrt", new("sum", new("multiply", x, x), axes, keepdim=keep))
    if order == 0:
        return new("sum", new.cast(new("not_equal", x, 0), dtype_of(x)), axes, keepdim=keep)
    if simple := {1: "sum", inf: "max", -inf: "min"}.get(order):
        return new(simple, new("abs", x), axes, keepdim=keep)
    return new("pow", new("sum", new("pow", new("abs", x), y=order), axes, keepdim=keep), y=1 / order)


@rewrites("p_norm")
def p_norm(new: Rewriter, op: Operation) -> Value:
    axes = [] if op.plain("asvector") else [op.plain("axis")]
    return _norm(new, op.operands[0], op.plain("porder"), axes, op.plain("keepdim"))


@rewrites("frobenius_norm")
def frobenius_norm(new: Rewriter, op: Operation) -> Value:
    x, axes = op.operands
    squares = new("multiply", x, x)
    keep = op.plain("keep_dim")
    return new("sqrt", new("sum", squares, [] if op.plain("reduce_all") else axes, keepdim=keep))


@rewrites("equal_all")
def equal_all(new: Rewriter, op: Operation) -> Value | None:
    """Tensors of other shapes are unequal, so only as many elements are compared as both have."""
    x, y = op.operands
    if not len(dims_of(x)) == len(dims_of(y)) > 0:
        return None
    flats = [new("reshape", each, [-1]) for each in (x, y)]
    count = new("minimum", *(new("shape64", each) for each in flats))
    pairs = (
        [new("slice", each, [0], count, axes=[0]) for each in flats],
        [new("shape64", x), new("shape64", y)],
    )
    elements, sizes = (new("all", new("equal", *pair), axis=[0], keepdim=True) for pair in pairs)
    return new("reshape", new("logical_and", elements, sizes), [*dims_of(op.results[0])])
