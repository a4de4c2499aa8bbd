"""Functions of one tensor, in terms of commoner ones."""

from collections.abc import Callable
from math import inf, log, pi, sqrt

from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Operation, Value
from pirls.targets.rewriting import Rewrite, Rewriter, rewrites


def _times(new: Rewriter, x: Value | None, factor: float) -> Value:
    return new("scale", x, float(factor))


def _on_floats(names: str) -> Callable[[Rewrite], Rewrite]:
    def register(rewrite: Rewrite) -> Rewrite:
        rewrites(names)(lambda new, op: rewrite(new, op) if "float" in dtype_of(op.operands[0]) else None)
        return rewrite

    return register


@rewrites("square")
def square(new: Rewriter, op: Operation) -> Value:
    return new("multiply", op.operands[0], op.operands[0])


@_on_floats("reciprocal")
def reciprocal(new: Rewriter, op: Operation) -> Value:
    return new("divide", 1.0, op.operands[0])


@rewrites("pow")
def power(new: Rewriter, op: Operation) -> Value | None:
    exponent = op.plain("y")
    if "float" not in dtype_of(op.operands[0]) and (exponent % 1 or exponent < 0):
        return None
    return new("elementwise_pow", op.operands[0], exponent)


@rewrites("abs")
def absolute(new: Rewriter, op: Operation) -> Value | None:
    x = op.operands[0]
    return new("maximum", x, _times(new, x, -1)) if dtype_of(x).startswith("int") else None


@_on_floats("ceil")
def ceil(new: Rewriter, op: Operation) -> Value:
    return _times(new, new("floor", _times(new, op.operands[0], -1)), -1)


@rewrites("sign")
def sign(new: Rewriter, op: Operation) -> Value:
    x = op.operands[0]
    above, below = (new.cast(new(name, x, 0), dtype_of(x)) for name in ("greater_than", "less_than"))
    return new("subtract", above, below)


@_on_floats("trunc")
def trunc(new: Rewriter, op: Operation) -> Value:
    x = op.operands[0]
    return new("multiply", new("floor", new("abs", x)), new("sign", x))


@_on_floats("round")
def rounded(new: Rewriter, op: Operation) -> Value | None:
    """Each step is exact, where adding a half is not."""
    x = op.operands[0]
    if op.plain("decimals"):
        return None
    size = new("abs", x)
    whole = new("floor", size)
    rest = new("subtract", size, whole)
    is_up = new("greater_equal", rest, 0.5)
    if new.form.release.version >= 2:  # since then, a half goes to the even number
        half = _times(new, whole, 0.5)
        is_odd = new("greater_than", half, new("floor", half))
        is_up = new("logical_or", new("greater_than", rest, 0.5), new("logical_and", is_up, is_odd))
    return new("multiply", new("add", whole, new.cast(is_up, dtype_of(x))), new("sign", x))


@_on_floats("tan")
def tan(new: Rewriter, op: Operation) -> Value:
    return new("divide", new("sin", op.operands[0]), new("cos", op.operands[0]))


@_on_floats("log2 log10")
def logarithm(new: Rewriter, op: Operation) -> Value:
    return _times(new, new("log", op.operands[0]), 1 / log(2 if op.name == "pd_op.log2" else 10))


@_on_floats("erf")
def erf(new: Rewriter, op: Operation) -> Value:
    """gelu(z) + gelu(-z) is z erf(z / √2). Beyond the clip, float32 holds only 0 and 1."""
    z = new("clip", _times(new, new("abs", op.operands[0]), sqrt(2)), 1e-12, 12.0)
    total = new("add", new("gelu", z), new("gelu", _times(new, z, -1)))
    return new("multiply", new("divide", total, z), new("sign", op.operands[0]))


@_on_floats("swiglu")
def swiglu(new: Rewriter, op: Operation) -> Value:
    """Without a second operand, the gate and the values are the halves of the last axis."""
    gate, values = op.operands
    if values is None:
        halves = new("split_with_num", gate, len(dims_of(gate)) - 1, num=2)
        gate, values = new("builtin.split", halves).op.results
    return new("multiply", new("silu", gate), values)


@_on_floats("isnan isinf isfinite")
def classify(new: Rewriter, op: Operation) -> Value:
    size = new("abs", op.operands[0])
    if op.name == "pd_op.isnan":  # some runtimes take NaN to be greater than anything
        return new("logical_not", new("logical_or", new("less_than", size, inf), new("equal", size, inf)))
    return new("equal" if op.name == "pd_op.isinf" else "less_than", size, inf)


@_on_floats("gelu")
def gelu(new: Rewriter, op: Operation) -> Value | None:
    if not op.plain("approximate"):
        return None
    x, slope = op.operands[0], sqrt(8 / pi)
    inner = new("multiply", x, new("scale", new("multiply", x, x), 0.044715 * slope, bias=slope))
    return new("multiply", x, new("sigmoid", inner))  # (1 + tanh(z)) / 2 is sigmoid(2 z)


@_on_floats("leaky_relu")
def leaky_relu(new: Rewriter, op: Operation) -> Value:
    x, slope = op.operands[0], op.plain("negative_slope")
    return new("minimum" if slope > 1 else "maximum", x, _times(new, x, slope))


@_on_floats("selu")
def selu(new: Rewriter, op: Operation) -> Value:
    unscaled = new("elu", op.operands[0], alpha=op.plain("alpha"))
    return _times(new, unscaled, op.plain("scale"))


@_on_floats("celu")
def celu(new: Rewriter, op: Operation) -> Value | None:
    if (alpha := op.plain("alpha")) <= 0:
        return None
    return _times(new, new("elu", new("divide", op.operands[0], alpha), alpha=1.0), alpha)


@_on_floats("mish")
def mish(new: Rewriter, op: Operation) -> Value:
    """Runtimes fuse the usual product. In any other, `x` would magnify a `softplus`'s error far below 0."""
    x, threshold = op.operands[0], op.plain("lambda")
    if threshold == 20:
        return new("multiply", x, new("tanh", new("softplus", x)))
    usual = new("mish", x, **{"lambda": 20.0})
    return new("where", new("greater_than", x, threshold), new("multiply", x, new("tanh", x)), usual)


@_on_floats("softplus")
def softplus(new: Rewriter, op: Operation) -> Value | None:
    """Other attributes lead to a `softplus` with the default ones."""
    x, beta, threshold = op.operands[0], op.plain("beta"), op.plain("threshold")
    if (beta, threshold) == (1, 20):
        return None
    scaled = _times(new, x, beta)
    return new(
        "where", new("greater_than", scaled, threshold), x, new("divide", new("softplus", scaled), beta)
    )


@_on_floats("logsigmoid")
def logsigmoid(new: Rewriter, op: Operation) -> Value:
    return _times(new, new("softplus", _times(new, op.operands[0], -1)), -1)


@_on_floats("softsign")
def softsign(new: Rewriter, op: Operation) -> Value:
    return new("divide", op.operands[0], new.plus(new("abs", op.operands[0]), 1))


@_on_floats("stanh")
def stanh(new: Rewriter, op: Operation) -> Value:
    inner = _times(new, op.operands[0], op.plain("scale_a"))
    return _times(new, new("tanh", inner), op.plain("scale_b"))


@_on_floats("tanh_shrink")
def tanh_shrink(new: Rewriter, op: Operation) -> Value:
    return new("subtract", op.operands[0], new("tanh", op.operands[0]))


@_on_floats("hardtanh")
def hardtanh(new: Rewriter, op: Operation) -> Value:
    return new("clip", op.operands[0], op.plain("t_min"), op.plain("t_max"))


@_on_floats("hardsigmoid")
def hardsigmoid(new: Rewriter, op: Operation) -> Value:
    return new("clip", new("scale", op.operands[0], op.plain("slope"), bias=op.plain("offset")), 0.0, 1.0)


@_on_floats("softshrink")
def softshrink(new: Rewriter, op: Operation) -> Value:
    x, threshold = op.operands[0], op.plain("threshold")
    return new("subtract", x, new("clip", x, -threshold, threshold))


@_on_floats("hardshrink")
def hardshrink(new: Rewriter, op: Operation) -> Value:
    x = op.operands[0]
    keeps = "greater_equal" if new.form.release.version >= 2 else "greater_than"
    return new("where", new(keeps, new("abs", x), op.plain("threshold")), x, new.filled(x, 0.0))


@_on_floats("thresholded_relu")
def thresholded_relu(new: Rewriter, op: Operation) -> Value:
    x = op.operands[0]
    is_kept = new("greater_than", x, op.plain("threshold"))
    return new("where", is_kept, x, new.filled(x, op.plain("value")))


@_on_floats("prelu")
def prelu(new: Rewriter, op: Operation) -> Value:
    x, alpha = op.operands
    dims, mode = dims_of(x), op.plain("mode")
    if mode == "element":
        shape = [*dims[1:]]
    elif mode == "channel":
        shape = [-1] + [1] * (len(dims) - 2 if op.plain("data_format")[1] == "C" else 0)
    else:
        shape = [1] if dims else []
    slopes = alpha if [*dims_of(alpha)] == shape else new("reshape", alpha, shape)
    return new("add", new("relu", x), new("multiply", new("minimum", x, 0.0), slopes))
