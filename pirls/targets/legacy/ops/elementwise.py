"""Ops that work on each element by itself."""

from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.regular import emit_regular, regular

regular("relu tanh sigmoid gelu hardsigmoid hardswish silu floor log sqrt exp scale clip assign")
regular("add subtract multiply divide floor_divide remainder maximum minimum where")
regular("equal not_equal less_than less_equal greater_than greater_equal logical_and logical_or logical_not")


@lowers("swish")
def swish(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, beta=("float", 1.0))


@lowers("cast")
def cast(lowering: Lowering, op: Operation) -> None:
    x, out = lowering.variable(op.operands[0]), lowering.variable(op.results[0])
    lowering.emit("cast", {"X": x}, {"Out": out}, in_dtype=x.dtype, out_dtype=out.dtype)
