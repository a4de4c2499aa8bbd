"""Ops that read or write the elements that a tensor of indices names."""

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.model import Variable
from pirls.formats.pdmodel.ops.shapes import from_front
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.formats.pdmodel.sizes import calculated, known_sizes, reshaped
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation, Value

regular("nonzero")
_COUNTING = {f"pd_op.{name}" for name in ("argmax", "argmin", "argsort", "nonzero", "topk")}
_MOVING = {f"pd_op.{name}" for name in ("cast", "flatten", "reshape", "slice", "squeeze", "unsqueeze")}


def _may_be_negative(lowering: Lowering, index: Value | None) -> bool:
    if (known := lowering.contents(index)) and all(n is not None and n >= 0 for n in known):
        return False
    while index and index.op.name in _MOVING and lowering.is_unchanged(index):
        index = index.op.operands[0]
    return not (index and index.op.name in _COUNTING and lowering.is_unchanged(index))


def _indices(lowering: Lowering, op: Operation, axes: range) -> Variable:
    """Paddle 3 counts a negative index from the end. Other runtimes may fail, or read outside the tensor."""
    index = lowering.variable(op.operands[1])
    index = index if index.dims else reshaped(lowering, index, [1])
    if not _may_be_negative(lowering, op.operands[1]):
        return index
    x = lowering.variable(op.operands[0])
    shape, sizes = lowering.new("int32", [len(x.dims)]), lowering.new("int32", [len(axes)])
    lowering.emit("shape", {"Input": x}, {"Out": shape})
    lowering.emit(
        "slice",
        {"Input": shape},
        {"Out": sizes},
        axes=[0],
        starts=[axes.start],
        ends=[axes.stop],
        infer_flags=[1],
    )
    is_negative = lowering.cast(calculated(lowering, "less_than", index, 0, "bool"), index.dtype)
    offset = calculated(lowering, "elementwise_mul", is_negative, sizes)
    return calculated(lowering, "elementwise_add", index, offset)


def _coordinates(lowering: Lowering, op: Operation) -> Variable:
    return _indices(lowering, op, range(dims_of(op.operands[1])[-1]))


def _along(lowering: Lowering, op: Operation, axis: int) -> Variable:
    return _indices(lowering, op, range(axis, axis + 1))


def _listed(lowering: Lowering, index: Variable) -> Variable:
    return index if len(index.dims) == 1 else reshaped(lowering, index, [-1])


@lowers("gather index_select")
def gather(lowering: Lowering, op: Operation) -> None:
    [axis] = known_sizes(lowering, op.operands[2], "axis") if op.operands[2:] else [op.plain("axis")]
    axis = from_front(op, axis)
    index = _listed(lowering, _along(lowering, op, axis))
    x, out = lowering.variable(op.operands[0]), lowering.variable(op.results[0])
    is_kept = len(out.dims) == len(x.dims)  # an index without dims drops the axis
    taken = out if is_kept else lowering.new(out.dtype, [*x.dims[:axis], 1, *x.dims[axis + 1 :]])
    lowering.emit("gather", {"X": x, "Index": index}, {"Out": taken}, axis=axis)
    if not is_kept:
        lowering.emit("squeeze2", {"X": taken}, {"Out": out}, axes=[axis])


@lowers("gather_nd scatter_nd_add")
def by_coordinates(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, inputs={"Index": _coordinates(lowering, op)})


@lowers("scatter")
def scatter(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, inputs={"Ids": _listed(lowering, _along(lowering, op, 0))})


@lowers("take_along_axis")
def take_along_axis(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, inputs={"Index": _along(lowering, op, op.plain("axis"))})
