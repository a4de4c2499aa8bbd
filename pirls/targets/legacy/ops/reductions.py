"""Ops that work along axes."""

from typing import Any

from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.regular import regular
from pirls.targets.refusal import Unfaithful
from pirls.targets.tables import legacy_types

regular("argmax topk")


@lowers("sum mean max min prod all any")
def reduce(lowering: Lowering, op: Operation) -> None:
    out = lowering.variable(op.results[0])
    x = lowering.cast(lowering.variable(op.operands[0]), out.dtype)
    axes: Any = (
        op.attributes["axis"].plain() if "axis" in op.attributes else lowering.constant(op.operands[1])
    )
    if axes is None:
        raise Unfaithful("has an `axis` that is computed, which the legacy op cannot take")
    rank = len(x.dims)
    axes = sorted(
        {axis % rank for axis in (axes if isinstance(axes, list | tuple) else [axes])} or range(rank)
    )
    keep = op.attributes["keepdim"].plain()
    lowering.emit(
        legacy_types()[op.name], {"X": x}, {"Out": out}, dim=axes, keep_dim=keep, reduce_all=len(axes) == rank
    )
