"""Ops on single elements, and on pairs of them."""

from collections.abc import Callable
from math import sqrt

from pirls.formats.onnx.graph import Tensor
from pirls.formats.onnx.lowering import Lowering, lowers
from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Operation

_CAPITALISED = "abs acos acosh asin asinh atan atanh ceil cos cosh erf exp floor log reciprocal relu round"
_CAPITALISED += " sigmoid sign sin sinh softplus softsign sqrt tan tanh equal"
# Each op's node, and the node's attributes with the op's that they stand for.
_PLAIN: dict[str, tuple[str, dict[str, str]]] = {
    **{name: (name.capitalize(), {}) for name in _CAPITALISED.split()},
    **{f"logical_{name}": (name.capitalize(), {}) for name in ("and", "or", "xor", "not")},
    **{f"bitwise_{name}": (f"Bitwise{name.capitalize()}", {}) for name in ("and", "or", "xor", "not")},
    "isnan": ("IsNaN", {}),
    "isinf": ("IsInf", {}),
    "subtract": ("Sub", {}),
    "divide": ("Div", {}),
    "elementwise_pow": ("Pow", {}),
    "less_than": ("Less", {}),
    "greater_than": ("Greater", {}),
    "where": ("Where", {}),
    "elu": ("Elu", {"alpha": "alpha"}),
    "selu": ("Selu", {"alpha": "alpha", "gamma": "scale"}),
    "leaky_relu": ("LeakyRelu", {"alpha": "negative_slope"}),
    "hardsigmoid": ("HardSigmoid", {"alpha": "slope", "beta": "offset"}),
}
_FORMULAS: dict[str, Callable[..., Tensor]] = {
    "expm1": lambda g, x: g("Exp", x) - 1,
    "log1p": lambda g, x: g("Log", x + 1),
    "rsqrt": lambda g, x: g("Reciprocal", g("Sqrt", x)),
    "relu6": lambda g, x: g("Clip", x, 0, 6),
    **dict.fromkeys(("silu", "swish"), lambda g, x: x * g("Sigmoid", x)),
    "hardswish": lambda g, x: (
        g("HardSwish", x) if g.opset >= 14 else x * g("HardSigmoid", x, alpha=1 / 6, beta=0.5)
    ),
    "gelu": lambda g, x: x * (g("Erf", x / sqrt(2)) + 1) * 0.5,
    "maximum": lambda g, x, y: g.extreme("Max", x, y),
    "minimum": lambda g, x, y: g.extreme("Min", x, y),
    "not_equal": lambda g, x, y: ~g.equal(x, y),
    "less_equal": lambda g, x, y: (
        g("LessOrEqual", x, y, dtype="bool") if g.opset >= 12 else (x < y) | g.equal(x, y)
    ),
    "greater_equal": lambda g, x, y: (
        g("GreaterOrEqual", x, y, dtype="bool") if g.opset >= 12 else (x > y) | g.equal(x, y)
    ),
}


@lowers(" ".join(_PLAIN))
def plain(g: Lowering, op: Operation) -> Tensor:
    type, names = _PLAIN[op.name.removeprefix("pd_op.")]
    attributes = {name: float(op.plain(own)) for name, own in names.items()}
    return g(type, *g.operands(op), dtype=dtype_of(op.results[0]), **attributes)


@lowers(" ".join(_FORMULAS))
def formula(g: Lowering, op: Operation) -> Tensor:
    return _FORMULAS[op.name.removeprefix("pd_op.")](g, *g.operands(op))


@lowers("cast")
def cast(g: Lowering, op: Operation) -> Tensor:
    x, dtype = g[op.operands[0]], dtype_of(op.results[0])
    may_wrap = x.numbers and dtype in ("int8", "uint8", "int16")  # so it is left to the runtime
    return g.cast(g("Identity", x) if may_wrap else x, dtype)


@lowers("multiply")
def multiply(g: Lowering, op: Operation) -> Tensor:
    x, y = g.operands(op)
    return x if (y.numbers, y.dims) == ((1,), ()) else x * y


@lowers("add")
def add(g: Lowering, op: Operation) -> Tensor:
    """A bias goes into its convolution."""
    for value, other in (op.operands, op.operands[::-1]):
        assert value
        x, bias, rank = g[value], g[other], len(dims_of(value))
        is_bare = (
            x.node and x.node.type.startswith("Conv") and len(x.node.inputs) == 2 and "conv" in value.op.name
        )
        if x.node and x.dims and is_bare and bias.is_stored and len(value.uses) == 1:
            dims = [*[1] * (rank - len(bias.dims or ())), *(bias.dims or ())]
            if dims == [1, x.dims[1], *[1] * (rank - 2)]:
                x.node.inputs.append(g.reshape(bias, [x.dims[1]]))
                return x
    return g("Add", *g.operands(op))


@lowers("remainder")
def remainder(g: Lowering, op: Operation) -> Tensor:
    """It has the sign of the divisor, which ONNX gives only for integers."""
    x, y = g.operands(op)
    if "int" in x.dtype:
        return x % y
    rest = g("Mod", x, y, fmod=1)
    return g.where(rest * g("Sign", y) < 0, rest + y, rest)


@lowers("scale")
def scale(g: Lowering, op: Operation) -> Tensor:
    x, bias = g[op.operands[0]], op.plain("bias")
    given = g.scalar(op.operands[1], x.dtype)
    factor = given.numbers[0] if given.numbers else given
    scaled: Tensor = x * factor + bias if op.plain("bias_after_scale") else (x + bias) * factor
    return scaled


@lowers("pow")
def power(g: Lowering, op: Operation) -> Tensor:
    return g("Pow", g[op.operands[0]], op.plain("y"))


@lowers("clip")
def clip(g: Lowering, op: Operation) -> Tensor:
    x = g[op.operands[0]]
    return g("Clip", x, *(g.scalar(bound, x.dtype) for bound in op.operands[1:]))


@lowers("prelu")
def prelu(g: Lowering, op: Operation) -> Tensor:
    x, slopes = g.operands(op)
    sides = dims_of(op.operands[0])[1:]
    by_channel = [-1, *[1] * (len(sides) - 1) * (op.plain("data_format")[1] == "C")]
    shape = {"all": [1], "channel": by_channel, "element": g.sizes(x)[1:]}[op.plain("mode")]
    return g("PRelu", x, g.reshape(slopes, shape))


@lowers("tril triu")
def triangle(g: Lowering, op: Operation) -> Tensor:
    return g("Trilu", g[op.operands[0]], g.tensor(op.plain("diagonal")), upper=op.name == "pd_op.triu")
