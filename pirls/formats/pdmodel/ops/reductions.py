"""Ops that work along axes."""

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.formats.pdmodel.signatures import legacy_types
from pirls.formats.pdmodel.sizes import known_sizes
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation

regular("argsort topk")


def _axes(lowering: Lowering, op: Operation) -> list[int]:
    """Ascending and not negative, which every runtime understands."""
    rank = len(lowering.variable(op.operands[0]).dims)
    given = op.plain("axis") if "axis" in op.attributes else known_sizes(lowering, op.operands[1], "axis")
    return sorted({axis % rank for axis in given if not op.plain("reduce_all")} or range(rank))


@lowers("sum mean max min prod all any")
def reduce(lowering: Lowering, op: Operation) -> None:
    out = lowering.variable(op.results[0])
    x = lowering.cast(lowering.variable(op.operands[0]), out.dtype)
    if not dims_of(op.operands[0]):
        lowering.emit("assign", {"X": x}, {"Out": out})
        return
    axes, type = _axes(lowering, op), legacy_types()[op.name]
    is_whole = len(axes) == len(x.dims)
    emitted = lowering.emit(type, {"X": x}, {"Out": out}, keep_dim=op.plain("keepdim"), reduce_all=is_whole)
    emitted.attributes["dim"] = "ints", axes  # not every runtime takes longs


@lowers("argmax argmin cumsum")
def along_one_axis(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, handled=["axis"], axis=_axes(lowering, op)[0])
