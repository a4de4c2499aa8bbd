"""Ops that join tensors along an axis, or cut one into pieces."""

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.ops.shapes import from_front
from pirls.formats.pdmodel.sizes import as_attribute, as_tensors, known_sizes, reshaped, sizes_of
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation


@lowers("concat")
def concat(lowering: Lowering, op: Operation) -> None:
    [axis] = known_sizes(lowering, op.operands[1], "axis")
    axis = from_front(op, axis, len(dims_of(op.results[0])))
    lowering.emit("concat", {"X": op.operands[0]}, {"Out": op.results[0]}, axis=axis)


@lowers("stack")
def stack(lowering: Lowering, op: Operation) -> None:
    parts, rank = lowering.variables(op.operands[0]), len(dims_of(op.results[0]))
    if rank == 1:
        parts = [part if part.dims else reshaped(lowering, part, [1]) for part in parts]
        lowering.emit("concat", {"X": parts}, {"Out": op.results[0]}, axis=0)
    else:
        axis = from_front(op, op.plain("axis"), rank)
        lowering.emit("stack", {"X": parts}, {"Y": op.results[0]}, axis=axis)


@lowers("split split_with_num")
def split(lowering: Lowering, op: Operation) -> None:
    [axis] = known_sizes(lowering, op.operands[-1], "axis")
    sections = sizes_of(lowering, op.operands[1]) if op.name == "pd_op.split" else []
    computed = as_tensors(lowering, sections) if as_attribute(sections).count(-1) > 1 else []
    lowering.emit(
        "split",
        {"X": op.operands[0], "SectionsTensorList": computed},
        {"Out": op.results[0]},
        axis=axis,
        sections=as_attribute(sections),
        num=0 if sections else op.plain("num"),
    )


@lowers("unbind unstack")
def unstack(lowering: Lowering, op: Operation) -> None:
    """The legacy `unstack` needs known dims in one runtime, and turns integers into floats in another."""
    x, pieces = lowering.variable(op.operands[0]), lowering.variables(op.results[0])
    axis = from_front(op, op.plain("axis"))
    dims = (*x.dims[:axis], 1, *x.dims[axis + 1 :])
    parts = [piece if len(piece.dims) == len(dims) else lowering.new(x.dtype, dims) for piece in pieces]
    lowering.emit("split", {"X": x}, {"Out": parts}, axis=axis, num=len(pieces))
    for part, piece in zip(parts, pieces, strict=True):
        if part is not piece:
            lowering.emit("squeeze2", {"X": part}, {"Out": piece}, axes=[axis])
