"""Ops that pair the elements of several tensors."""

from collections.abc import Sequence
from itertools import zip_longest

from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.model import Variable
from pirls.targets.legacy.regular import emit_regular, regular
from pirls.targets.refusal import Unfaithful
from pirls.targets.tables import legacy_types

regular("add_n logical_not bitwise_not where")


def _pair(lowering: Lowering, op: Operation) -> tuple[Variable, Variable]:
    x, y = map(lowering.variable, op.operands)
    if x.dtype != y.dtype and x.name and y.name:
        raise Unfaithful(f"mixes {x.dtype} and {y.dtype}, which the legacy op cannot")
    return x, y


def _apply(lowering: Lowering, type: str, x: Variable, y: Variable, dims: Sequence[int]) -> Variable:
    out = lowering.new(x.dtype, dims)
    lowering.emit(type, {"X": x, "Y": y}, {"Out": out})
    return out


@lowers("add subtract multiply divide maximum minimum elementwise_pow remainder floor_divide")
@lowers("equal not_equal less_than less_equal greater_than greater_equal")
@lowers("logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor")
def arithmetic(lowering: Lowering, op: Operation) -> None:
    _pair(lowering, op)
    emit_regular(lowering, op)
