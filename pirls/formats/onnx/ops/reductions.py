"""Ops that work along axes."""

from pirls.formats.onnx.graph import Tensor
from pirls.formats.onnx.lowering import Lowered, Lowering, lowers
from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Operation


def _title(op: Operation) -> str:
    return op.name.removeprefix("pd_op.").title().replace("_", "")


@lowers("sum mean max min prod")
def reduction(g: Lowering, op: Operation) -> Tensor:
    x, axes = g.cast(g[op.operands[0]], dtype_of(op.results[0])), g.form(op).reduced_axes()
    return g.along(f"Reduce{_title(op)}", x, axes, keepdims=op.plain("keepdim")) if axes else x


@lowers("argmax argmin")
def place_of_extreme(g: Lowering, op: Operation) -> Tensor:
    type, axis = f"Arg{op.name[-3:].title()}", g.form(op).axis()
    found = g(type, g[op.operands[0]], dtype="int64", axis=axis, keepdims=op.plain("keepdims"))
    return g.cast(found, dtype_of(op.results[0]))


@lowers("cumsum")
def running_sum(g: Lowering, op: Operation) -> Tensor:
    x, axis = g.cast(g[op.operands[0]], dtype_of(op.results[0])), g.form(op).axis()
    return g("CumSum", x, g.tensor(axis), exclusive=op.plain("exclusive"), reverse=op.plain("reverse"))


@lowers("topk")
def top(g: Lowering, op: Operation) -> Lowered:
    x, count = g[op.operands[0]], g.extents(op.operands[1])[0]
    return tuple(g.top(x, count, g.form(op).axis(), op.plain("largest")))


@lowers("argsort")
def sort(g: Lowering, op: Operation) -> Lowered:
    x, axis = g[op.operands[0]], g.form(op).axis()
    return tuple(g.top(x, g.size(x, axis), axis, op.plain("descending")))


@lowers("softmax log_softmax")
def softmax(g: Lowering, op: Operation) -> Tensor:
    """Before opset 13, it takes all axes from the given one together."""
    x, axis, order = g[op.operands[0]], g.form(op).axis(), [*range(len(dims_of(op.operands[0])))]
    if g.opset < 13:
        order[axis], order[-1], axis = order[-1], axis, order[-1]
    out = g(_title(op), g.transpose(x, *order), axis=axis)
    if op.name == "pd_op.log_softmax":  # Paddle cuts off what lies far below the greatest
        out = g("Max", out, g.along("ReduceMax", out, [axis]) - 64)
    return g.transpose(out, *order)
