"""Ops that work on each element by itself."""

from pirls.ir.attributes import to_f32
from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.ops.constants import emit_values, known_number
from pirls.targets.legacy.regular import emit_regular, regular
from pirls.targets.refusal import Unfaithful

regular("abs ceil floor exp expm1 log log2 log10 log1p sqrt rsqrt square reciprocal pow erf")
regular("sin cos tan asin acos atan sinh cosh asinh acosh atanh tanh")
regular("relu leaky_relu elu celu selu gelu silu mish sigmoid logsigmoid hardsigmoid hardswish hardtanh")
regular("softsign softshrink tanh_shrink stanh thresholded_relu softplus prelu assign")


@lowers("swish")
def swish(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, beta=("float", 1.0))


@lowers("relu6")
def relu6(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, threshold=("float", 6.0))


@lowers("cast")
def cast(lowering: Lowering, op: Operation) -> None:
    x, out = lowering.variable(op.operands[0]), lowering.variable(op.results[0])
    lowering.emit("cast", {"X": x}, {"Out": out}, in_dtype=x.dtype, out_dtype=out.dtype)


def _held(number: float | None, dtype: str, name: str) -> float:
    """A number that the legacy op takes as a float32 attribute."""
    if number is None:
        raise Unfaithful(f"has a `{name}` that is computed, which the legacy op cannot take")
    if dtype != "float32" and (to_f32(number) != number or ("int" in dtype and number % 1)):
        raise Unfaithful(f"has the `{name}` {number}, which the legacy op cannot hold for {dtype}", name)
    return number


@lowers("scale")
def scale(lowering: Lowering, op: Operation) -> None:
    x = lowering.variable(op.operands[0])
    factor = _held(known_number(lowering, op.operands[1]), x.dtype, "scale")
    bias = _held(op.attributes["bias"].plain(), x.dtype, "bias")
    emit_regular(lowering, op, handled=["scale"], scale=factor, bias=bias)


@lowers("clip")
def clip(lowering: Lowering, op: Operation) -> None:
    x, low, high = op.operands
    dtype = lowering.variable(x).dtype
    bounds = {name: _held(known_number(lowering, v), dtype, name) for name, v in (("min", low), ("max", high))}
    emit_regular(lowering, op, "clip", handled=bounds, min=bounds["min"], max=bounds["max"])
