"""Ops that work on each element by itself."""

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.ops.constants import required_number
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.ir.operations import Operation

regular("abs ceil floor exp expm1 log log2 log10 log1p sqrt rsqrt square reciprocal erf pow")
regular("sin cos tan asin acos atan sinh cosh asinh acosh atanh tanh")
regular("relu elu celu selu silu sigmoid logsigmoid hardsigmoid hardswish hardtanh")
regular("gelu leaky_relu mish softplus prelu softsign softshrink tanh_shrink stanh thresholded_relu assign")


@lowers("swish")
def swish(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, beta=("float", 1.0))


@lowers("relu6")
def relu6(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, threshold=("float", 6.0))


@lowers("cast")
def cast(lowering: Lowering, op: Operation) -> None:
    lowering.emit_cast(lowering.variable(op.operands[0]), lowering.variable(op.results[0]))


@lowers("scale")
def scale(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, handled=["scale"], scale=required_number(lowering, op.operands[1], "scale"))


@lowers("clip")
def clip(lowering: Lowering, op: Operation) -> None:
    low, high = (required_number(lowering, op.operands[at], name) for at, name in ((1, "min"), (2, "max")))
    emit_regular(lowering, op, "clip", handled=("min", "max"), min=low, max=high)
