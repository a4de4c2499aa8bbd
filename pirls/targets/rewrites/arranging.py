"""Ops that measure, repeat or shift a tensor, in terms of commoner ones."""

from collections.abc import Sequence
from functools import reduce

from pirls.ir.operations import Operation, Value
from pirls.targets.rewriting import Rewriter, dims_of, rewrites


def shape_of(new: Rewriter, x: Value | None) -> list[int] | Value:
    return new("shape64", x) if -1 in dims_of(x) else [*dims_of(x)]


def size_of(new: Rewriter, x: Value | None, axis: int) -> Value:
    return new("slice", new("shape64", x), [axis], [axis + 1], axes=[0], decrease_axis=[0])


def parts_of(vector: Value | None) -> list[Value]:
    """Empty, unless a `combine` lists them."""
    is_listed = vector and vector.op.name == "builtin.combine"
    return [part for part in vector.op.operands if part] if vector and is_listed else []


def broadcast(new: Rewriter, parts: Sequence[Value]) -> list[Value]:
    if len(parts) == 1 or (len({*map(dims_of, parts)}) == 1 and -1 not in dims_of(parts[0])):
        return [*parts]
    zeros = [new("full", shape=[], value=0.0, dtype="float32")] * len(parts)
    zeros = [new("expand", zero, shape_of(new, part)) for zero, part in zip(zeros, parts, strict=True)]
    shape = shape_of(new, reduce(lambda a, b: new("add", a, b), zeros))
    return [new("expand", part, shape) for part in parts]


@rewrites("numel")
def numel(new: Rewriter, op: Operation) -> Value:
    x = op.operands[0]
    one = new("full", shape=[], value=1.0, dtype="int64")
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


@rewrites("roll")
def roll(new: Rewriter, op: Operation) -> Value | None:
    x, shifts = op.operands
    if op.plain("axis"):
        return None
    return new("reshape", new("roll", new("reshape", x, [-1]), shifts, axis=[0]), shape_of(new, x))
