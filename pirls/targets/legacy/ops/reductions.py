"""Ops that work along axes."""

from typing import Any

from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.model import Variable
from pirls.targets.legacy.ops.constants import known_number
from pirls.targets.legacy.regular import emit_regular, regular
from pirls.targets.refusal import Unfaithful
from pirls.targets.tables import legacy_types

regular("topk argsort")


def _axes(lowering: Lowering, op: Operation, x: Variable) -> list[int]:
    """Ascending and not negative, which every reader understands."""
    given: Any = op.attributes["axis"].plain() if "axis" in op.attributes else lowering.constant(op.operands[1])
    if given is None:
        raise Unfaithful("has an `axis` that is computed, which the legacy op cannot take")
    if not x.dims:
        return []
    if "reduce_all" in op.attributes and op.attributes["reduce_all"].plain():
        given = []
    listed = given if isinstance(given, list | tuple) else [given]
    return sorted({int(axis) % len(x.dims) for axis in listed} or range(len(x.dims)))


@lowers("sum mean max min prod all any")
def reduce(lowering: Lowering, op: Operation) -> None:
    out = lowering.variable(op.results[0])
    x = lowering.cast(lowering.variable(op.operands[0]), out.dtype)
    axes, keep = _axes(lowering, op, x), op.attributes["keepdim"].plain()
    if not axes:
        lowering.emit("assign", {"X": x}, {"Out": out})
        return
    is_whole = len(axes) == len(x.dims)
    lowering.emit(legacy_types()[op.name], {"X": x}, {"Out": out}, dim=axes, keep_dim=keep, reduce_all=is_whole)


@lowers("argmax argmin cumsum")
def along_one_axis(lowering: Lowering, op: Operation) -> None:
    out, x = lowering.variable(op.results[0]), lowering.variable(op.operands[0])
    if op.attributes["flatten"].plain() or not x.dims:
        raise Unfaithful("works on the flattened tensor, which the legacy op does differently", "flatten")
    emit_regular(lowering, op, handled=["axis"], axis=_axes(lowering, op, x)[0])
