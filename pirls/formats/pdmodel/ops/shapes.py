"""Ops that measure a tensor, or arrange its elements in another way."""

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.regular import emit_regular
from pirls.formats.pdmodel.sizes import (
    as_attribute,
    as_tensors,
    known_sizes,
    reshaped,
    sizes_of,
    with_rank,
)
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation


def from_front(op: Operation, axis: int, rank: int | None = None) -> int:
    return axis % max(len(dims_of(op.operands[0])) if rank is None else rank, 1)


@lowers("shape shape64")
def shape(lowering: Lowering, op: Operation) -> None:
    out = lowering.variable(op.results[0])
    measured = out if out.dtype == "int32" else lowering.new("int32", out.dims)
    lowering.emit("shape", {"Input": op.operands[0]}, {"Out": measured})
    if measured is not out:
        lowering.emit_cast(measured, out)


def _emit_single(lowering: Lowering, op: Operation) -> bool:
    """Runtimes disagree on the axes of a tensor without dims. Its one element needs only a `reshape`."""
    if dims_of(op.operands[0]) and dims_of(op.results[0]):
        return False
    out = lowering.variable(op.results[0])
    reshaped(lowering, lowering.variable(op.operands[0]), [1] * len(out.dims), out)
    return True


@lowers("reshape")
def reshape(lowering: Lowering, op: Operation) -> None:
    if _emit_single(lowering, op):
        return
    sizes = sizes_of(lowering, op.operands[1])
    shape = as_attribute(sizes)
    # A lone computed size follows from the number of elements, unless a copied size may be 0.
    is_implied = shape.count(-1) == 1 and 0 not in shape
    computed = [] if is_implied else as_tensors(lowering, sizes)
    lowering.emit(
        "reshape2", {"X": op.operands[0], "ShapeTensor": computed}, {"Out": op.results[0]}, shape=shape
    )


@lowers("flatten")
def flatten(lowering: Lowering, op: Operation) -> None:
    if not _emit_single(lowering, op):
        start, stop = (from_front(op, op.plain(name)) for name in ("start_axis", "stop_axis"))
        emit_regular(lowering, op, "flatten_contiguous_range", start_axis=start, stop_axis=stop)


@lowers("squeeze")
def squeeze(lowering: Lowering, op: Operation) -> None:
    """Paddle leaves an axis whose size is not 1, and other runtimes fail on it."""
    if _emit_single(lowering, op):
        return
    dims, given = dims_of(op.operands[0]), known_sizes(lowering, op.operands[1], "axis")
    asked = sorted({from_front(op, axis) for axis in given} or range(len(dims)))
    axes = [axis for axis in asked if dims[axis] == 1]
    if len(dims) - len(axes) != len(dims_of(op.results[0])):
        axes = [axis for axis in asked if dims[axis] in (1, -1)]
    elif any(dims[axis] < 0 for axis in asked):
        axes = asked
    slots = {"X": op.operands[0]}, {"Out": op.results[0]}
    lowering.emit("squeeze2", *slots, axes=axes) if axes else lowering.emit("assign", *slots)


@lowers("unsqueeze")
def unsqueeze(lowering: Lowering, op: Operation) -> None:
    """Paddle inserts one axis after another, and others all at once. In rising order, both agree."""
    if _emit_single(lowering, op):
        return
    is_new = [False] * len(dims_of(op.operands[0]))
    for axis in known_sizes(lowering, op.operands[1], "axis"):
        is_new.insert(axis % (len(is_new) + 1), True)
    axes = [axis for axis, new in enumerate(is_new) if new]
    slots = {"X": op.operands[0]}, {"Out": op.results[0]}
    lowering.emit("unsqueeze2", *slots, axes=axes) if axes else lowering.emit("assign", *slots)


@lowers("transpose")
def transpose(lowering: Lowering, op: Operation) -> None:
    if not _emit_single(lowering, op):
        axes = [from_front(op, axis) for axis in op.plain("perm")]
        lowering.emit("transpose2", {"X": op.operands[0]}, {"Out": op.results[0]}, axis=axes)


@lowers("flip")
def flip(lowering: Lowering, op: Operation) -> None:
    if not _emit_single(lowering, op):
        emit_regular(lowering, op, axis=[from_front(op, axis) for axis in op.plain("axis")])


@lowers("tile")
def tile(lowering: Lowering, op: Operation) -> None:
    x, rank = lowering.variable(op.operands[0]), len(dims_of(op.results[0]))
    if not rank:
        _emit_single(lowering, op)
        return
    times = sizes_of(lowering, op.operands[1])
    times = [*[1] * (rank - len(times)), *times]
    x = with_rank(lowering, x, rank)
    computed = as_tensors(lowering, times)
    lowering.emit(
        "tile",
        {"X": x, "repeat_times_tensor": computed},
        {"Out": op.results[0]},
        repeat_times=as_attribute(times),
    )


@lowers("expand")
def expand(lowering: Lowering, op: Operation) -> None:
    """A size of -1 stays as it is. Runtimes count that from different ends, so the ranks are made equal."""
    rank = len(dims_of(op.results[0]))
    if not rank:
        _emit_single(lowering, op)
        return
    x, sizes = (
        with_rank(lowering, lowering.variable(op.operands[0]), rank),
        sizes_of(lowering, op.operands[1]),
    )
    computed = as_tensors(lowering, sizes)
    lowering.emit(
        "expand_v2",
        {"X": x, "expand_shapes_tensor": computed},
        {"Out": op.results[0]},
        shape=as_attribute(sizes),
    )


@lowers("roll")
def roll(lowering: Lowering, op: Operation) -> None:
    shifts, axes = known_sizes(lowering, op.operands[1], "shifts"), op.plain("axis")
    if not _emit_single(lowering, op):
        emit_regular(lowering, op, shifts=shifts, axis=[from_front(op, axis) for axis in axes])
