"""Ops that work along axes."""

from typing import Any

from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.model import Variable
from pirls.targets.legacy.regular import emit_regular, regular
from pirls.targets.refusal import Unfaithful
from pirls.targets.tables import legacy_types

regular("argsort")
_ON_ZEROS_AND_ONES = {"reduce_all": "reduce_min", "reduce_any": "reduce_max"}


@lowers("topk")
def topk(lowering: Lowering, op: Operation) -> None:
    if lowering.target == "lite" and not op.plain("largest"):
        raise Unfaithful("takes the smallest, which this target's `top_k_v2` cannot", "largest")
    emit_regular(lowering, op)


def _axes(lowering: Lowering, op: Operation, x: Variable) -> list[int]:
    """Ascending and not negative, which every reader understands."""
    given: Any = op.plain("axis") if "axis" in op.attributes else lowering.constant(op.operands[1])
    if given is None:
        raise Unfaithful("has an `axis` that is computed, which the legacy op cannot take")
    if not x.dims:
        return []
    if op.plain("reduce_all"):
        given = []
    listed = given if isinstance(given, list | tuple) else [given]
    return sorted({int(axis) % len(x.dims) for axis in listed} or range(len(x.dims)))


@lowers("sum mean max min prod all any")
def reduce(lowering: Lowering, op: Operation) -> None:
    out = lowering.variable(op.results[0])
    x = lowering.variable(op.operands[0])
    if out.dtype == "bool" != x.dtype and x.name:
        raise Unfaithful(f"works on {x.dtype}, which the legacy op does not")
    x = lowering.cast(x, out.dtype)
    axes, keep = _axes(lowering, op, x), op.plain("keepdim")
    if not axes:
        lowering.emit("assign", {"X": x}, {"Out": out})
        return
    type, is_whole = legacy_types()[op.name], len(axes) == len(x.dims)
    if lowering.target == "lite" and len(x.dims) > 4:
        raise Unfaithful(f"works on more than 4 dims, which this target's `{type}` gets wrong")
    reduced = out
    if lowering.target == "lite" and type in _ON_ZEROS_AND_ONES:  # its own take only some axes
        type, x = _ON_ZEROS_AND_ONES[type], lowering.cast(x, "float32")
        reduced = lowering.new("float32", out.dims)
    emitted = lowering.emit(type, {"X": x}, {"Out": reduced}, keep_dim=keep, reduce_all=is_whole)
    emitted.attributes["dim"] = "ints", axes  # Paddle Lite takes no longs
    if reduced is not out:
        lowering.emit_cast(reduced, out)


@lowers("argmax argmin cumsum")
def along_one_axis(lowering: Lowering, op: Operation) -> None:
    x = lowering.variable(op.operands[0])
    if op.plain("flatten") or not x.dims:
        raise Unfaithful("works on the flattened tensor, which the legacy op does differently", "flatten")
    emit_regular(lowering, op, handled=["axis"], axis=_axes(lowering, op, x)[0])
