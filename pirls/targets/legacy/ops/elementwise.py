"""Ops that work on each element by itself."""

from collections.abc import Callable
from typing import Any

from pirls.dialects.roles import role_of
from pirls.ir.attributes import to_f32
from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.ops.constants import known_number
from pirls.targets.legacy.regular import emit_regular, regular
from pirls.targets.refusal import Unfaithful
from pirls.targets.rewriting import dims_of

regular("abs ceil floor exp expm1 log log2 log10 log1p sqrt rsqrt square reciprocal erf")
regular("sin cos tan asin acos atan sinh cosh asinh acosh atanh tanh")
regular("relu elu celu selu silu sigmoid logsigmoid hardsigmoid hardswish hardtanh")
regular("softsign softshrink tanh_shrink stanh thresholded_relu assign")

# The values of attributes that a reader gets right, where it does not get all.
_UNDERSTOOD: dict[tuple[str, str], dict[str, Callable[[Any], bool]]] = {
    ("lite", "pd_op.gelu"): {"approximate": lambda is_approximate: not is_approximate},
    ("lite", "pd_op.leaky_relu"): {"negative_slope": lambda slope: slope <= 1},
    ("lite", "pd_op.mish"): {"lambda": lambda threshold: threshold == 20},
    ("lite", "pd_op.prelu"): {"mode": lambda mode: mode != "element", "data_format": lambda it: it[1] == "C"},
    ("openvino", "pd_op.softplus"): {"beta": lambda beta: beta == 1, "threshold": lambda it: it == 20},
}
_CAST = ("float32", "int32", "int64", "uint8", "bool")


@lowers("gelu leaky_relu mish softplus prelu")
def activation(lowering: Lowering, op: Operation) -> None:
    for name, is_understood in _UNDERSTOOD.get((lowering.target, op.name), {}).items():
        if not is_understood(value := op.plain(name)):
            raise Unfaithful(f"has the `{name}` {value}, which this target gets wrong", name)
    if (lowering.target, op.name) == ("lite", "pd_op.prelu") and len(dims_of(op.operands[0])) < 2:
        raise Unfaithful("works on fewer than 2 dims, which this target gets wrong")
    emit_regular(lowering, op)


@lowers("pow")
def power(lowering: Lowering, op: Operation) -> None:
    if lowering.target == "lite":
        raise Unfaithful("gives nonsense there for a negative number")
    emit_regular(lowering, op)


@lowers("swish")
def swish(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, beta=("float", 1.0))


@lowers("relu6")
def relu6(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, threshold=("float", 6.0))


@lowers("cast")
def cast(lowering: Lowering, op: Operation) -> None:
    x, out = lowering.variable(op.operands[0]), lowering.variable(op.results[0])
    for dtype in (x.dtype, out.dtype):
        if dtype not in _CAST and (lowering.target, dtype) != ("paddle2", "float64"):
            raise Unfaithful(f"works on {dtype}, which this target's `cast` does not")
    if lowering.target == "lite" and out.dtype == "uint8":
        raise Unfaithful("gives uint8, which this target's `cast` does not")
    if lowering.target == "lite" and (x.dtype == "uint8" or (x.dtype, out.dtype) == ("int64", "bool")):
        x = lowering.cast(x, "float32")  # it has only some pairs
    lowering.emit_cast(x, out)


def _held(number: float | None, dtype: str, name: str) -> float:
    """A number that the legacy op takes as a float32 attribute."""
    if number is None:
        raise Unfaithful(f"has a computed `{name}`, which the legacy op cannot take")
    if dtype != "float32" and (to_f32(number) != number or ("int" in dtype and number % 1)):
        raise Unfaithful(f"has the `{name}` {number}, which the legacy op cannot hold for {dtype}", name)
    return number


@lowers("scale")
def scale(lowering: Lowering, op: Operation) -> None:
    x = lowering.variable(op.operands[0])
    factor = _held(known_number(lowering, op.operands[1]), x.dtype, "scale")
    bias = _held(op.plain("bias"), x.dtype, "bias")
    is_of_input = any(value and role_of(value.op) == "input" for value in op.operands[:1])
    if lowering.target == "lite" and is_of_input and (factor, bias) == (1, 0):
        lowering.emit("assign", {"X": x}, {"Out": op.results[0]})  # or the input would get the result's name
    else:
        emit_regular(lowering, op, handled=["scale"], scale=factor, bias=bias)


@lowers("clip")
def clip(lowering: Lowering, op: Operation) -> None:
    x, low, high = op.operands
    dtype = lowering.variable(x).dtype
    bounds = {
        name: _held(known_number(lowering, v), dtype, name) for name, v in (("min", low), ("max", high))
    }
    emit_regular(lowering, op, "clip", handled=bounds, min=bounds["min"], max=bounds["max"])
