"""Ops that measure, repeat or shift a tensor, in terms of commoner ones."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from pirls.analysis.values import Values
from pirls.formats.tensors import END, dims_of, dtype_of
from pirls.ir.operations import Operation, Value
from pirls.targets.rewriting import Rewriter, rewrites


def integers_of(value: Value | None) -> list[int] | None:
    """A tensor's elements, or None unless all are known."""
    found = Values().contents_of(value)
    return None if found is None or None in found else [int(each or 0) for each in found]


def counted(new: Rewriter, end: Value) -> Value:
    start, step = (new("full", shape=[1], value=n, dtype="int64") for n in (0, 1))
    return new("arange", start, end, step, dtype="int64")


def shape_of(new: Rewriter, x: Value | None) -> list[int] | Value:
    return new("shape64", x) if -1 in dims_of(x) else [*dims_of(x)]


def size_of(new: Rewriter, x: Value | None, axis: int) -> Value:
    return new("slice", new("shape64", x), [axis], [axis + 1], axes=[0], decrease_axis=[0])


def sizes_of(new: Rewriter, x: Value | None) -> list[int | Value]:
    return [size_of(new, x, axis) if dim < 0 else dim for axis, dim in enumerate(dims_of(x))]


def parts_of(vector: Value | None) -> list[Value]:
    """A vector's tensors, if a `combine` lists them."""
    is_listed = vector and vector.op.name == "builtin.combine"
    return [part for part in vector.op.operands if part] if vector and is_listed else []


def element_of(new: Rewriter, sizes: Value | None, at: int) -> Value:
    """The sizes are a vector or a tensor."""
    parts = parts_of(sizes)
    return parts[at] if parts else new.slice(sizes, 0, at, at + 1)


def broadcast(new: Rewriter, parts: Sequence[Value]) -> list[Value]:
    if len(parts) == 1 or (len({*map(dims_of, parts)}) == 1 and -1 not in dims_of(parts[0])):
        return [*parts]
    zeros = [new.number(0.0)] * len(parts)
    zeros = [new("expand", zero, shape_of(new, part)) for zero, part in zip(zeros, parts, strict=True)]
    shape = shape_of(new, reduce(lambda a, b: new("add", a, b), zeros))
    return [new("expand", part, shape) for part in parts]


@rewrites("numel")
def numel(new: Rewriter, op: Operation) -> Value:
    x = op.operands[0]
    one = new.number(1.0, "int64")
    return reduce(lambda n, axis: new("multiply", n, size_of(new, x, axis)), range(len(dims_of(x))), one)


@rewrites("expand_as")
def expand_as(new: Rewriter, op: Operation) -> Value:
    x, y = op.operands
    return new("expand", x, shape_of(new, y) if y else op.plain("target_shape"))


@rewrites("broadcast_tensors")
def broadcast_tensors(new: Rewriter, op: Operation) -> Value | None:
    parts = parts_of(op.operands[0])
    return new("builtin.combine", *broadcast(new, parts)) if parts else None


@rewrites("repeat_interleave")
def repeat_interleave(new: Rewriter, op: Operation) -> Value | None:
    x = op.operands[0]
    if not (rank := len(dims_of(x))):
        return None
    axis, times = op.plain("axis") % rank, [1] * (rank + 1)
    times[axis + 1] = op.plain("repeats")
    repeated = new("tile", new("unsqueeze", x, [axis + 1]), times)
    return new("flatten", repeated, start_axis=axis, stop_axis=axis + 1)


@rewrites("repeat_interleave_with_tensor_index")
def repeat_each(new: Rewriter, op: Operation) -> Value | None:
    """A place of the result takes the element whose number is that of the runs that have ended by then."""
    x, repeats = op.operands
    if not dims_of(x) or len(dims_of(repeats)) != 1:
        return None
    counts = new.cast(repeats, "int64")
    places = new("unsqueeze", counted(new, new("sum", counts, [0], keepdim=True)), [1])
    has_ended = new.cast(new("less_equal", new("cumsum", counts, 0), places), "int64")
    return new("gather", x, new("sum", has_ended, [1]), new.form.axis())


@rewrites("roll")
def roll(new: Rewriter, op: Operation) -> Value | None:
    x, shifts = op.operands
    if not op.plain("axis"):
        return new("reshape", new("roll", new("reshape", x, [-1]), shifts, axis=[0]), shape_of(new, x))
    if (amounts := integers_of(shifts)) is None:
        return None
    for axis, amount in zip(new.form.axes(), amounts, strict=True):
        size = size_of(new, x, axis)
        ahead = new("multiply", size, abs(amount))  # so that no remainder is of a negative number
        places = new("add", counted(new, size), new("subtract", ahead, amount))
        x = new("gather", x, new("remainder", places, size), axis)
    return x


@rewrites("flip")
def flip(new: Rewriter, op: Operation) -> Value | None:
    x = op.operands[0]
    if dtype_of(x) not in ("float32", "int32", "int64"):
        return None
    for axis in new.form.axes():
        size = size_of(new, x, axis)
        x = new("gather", x, new("subtract", new("subtract", size, 1), counted(new, size)), axis)
    return x


@rewrites("split")
def split(new: Rewriter, op: Operation) -> Value | None:
    """The sections after a -1 are counted from the end."""
    x, sections, axes = op.operands[0], *map(integers_of, op.operands[1:])
    if not (sections and axes and -1 in sections) or 0 in sections:
        return None
    rest = sections.index(-1)
    starts = [sum(sections[:at]) if at <= rest else -sum(sections[at:]) for at in range(len(sections))]
    bounds, axis = pairwise([*starts, END]), axes[0] % len(dims_of(x))
    return new("builtin.combine", *(new.slice(x, axis, start, end) for start, end in bounds))
