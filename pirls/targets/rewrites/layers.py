"""Products, norms and layouts, in the forms that every runtime knows."""

from math import inf, prod

from pirls.analysis.sharing import is_overwritten
from pirls.formats.tensors import dims_of, dtype_of, is_channels_last
from pirls.ir.operations import Operation, Value
from pirls.targets.rewrites.arranging import shape_of
from pirls.targets.rewriting import Rewriter, rewrites

_LEAST_EXPONENT = -64.0  # where Paddle cuts off the shifted values of a softmax


def is_plain(op: Operation) -> bool:
    """Whether the op gives float32, and only its first result is in use."""
    return dtype_of(op.results[0]) == "float32" and not any(result.uses for result in op.results[1:])


@rewrites("conv2d depthwise_conv2d")
def channels_first(new: Rewriter, op: Operation) -> Value | None:
    if not (is_plain(op) and is_channels_last(op)):
        return None
    batch, *sizes, channels = dims_of(op.results[0])
    last, layout = len(sizes) + 1, op.plain("data_format")
    x = new("transpose", op.operands[0], perm=[0, last, *range(1, last)])
    out = new.again(x, dims=[batch, channels, *sizes], data_format=f"NC{layout[1:-1]}")
    return new("transpose", out, perm=[0, *range(2, last + 1), 1])


@rewrites("layer_norm")
def layer_norm(new: Rewriter, op: Operation) -> Value | None:
    x, first = op.operands[0], op.plain("begin_norm_axis")
    if not is_plain(op) or None in op.operands or not new.form.normalises_several_axes():
        return with_scale_and_bias(new, op)
    rows = new("flatten", x, start_axis=first, stop_axis=-1)
    return new("reshape", new.again(rows, dims=dims_of(rows)), shape_of(new, x))


@rewrites("batch_norm batch_norm_")
def with_scale_and_bias(new: Rewriter, op: Operation) -> Value | None:
    if not is_plain(op) or None not in op.operands:
        return channels_first(new, op)
    *first, scale, bias = op.operands
    is_layer = op.name == "pd_op.layer_norm"
    dims = dims_of(first[0])[op.plain("begin_norm_axis") :] if is_layer else dims_of(first[1])
    dims = dims_of(scale or bias) if scale or bias else dims
    if -1 in dims:
        return None
    one, zero = (new("full", shape=[prod(dims)], value=value, dtype="float32") for value in (1.0, 0.0))
    return new.again(*first, scale or one, bias or zero)


@rewrites("group_norm")
def group_norm(new: Rewriter, op: Operation) -> Value | None:
    x = op.operands[0]
    if not is_plain(op) or is_channels_last(op) or len(dims_of(x)) == 4:
        return channels_first(new, op)
    images = new("reshape", x, [0, 0, -1, 1])
    return new("reshape", new.again(images, dims=dims_of(images)), shape_of(new, x))


@rewrites("instance_norm")
def instance_norm(new: Rewriter, op: Operation) -> Value | None:
    channels, epsilon = dims_of(op.operands[0])[1], op.plain("epsilon")
    if not is_plain(op) or channels < 0 or len(dims_of(op.operands[0])) < 3:
        return None
    return new("group_norm", *op.operands, groups=channels, epsilon=epsilon, data_format="NCHW")


def _shifted(new: Rewriter, op: Operation) -> Value:
    """A softmax's operand, less its maximum along the axis."""
    x = op.operands[0]
    return new("subtract", x, new("max", x, [op.plain("axis")], keepdim=True))


def shifted_softmax(new: Rewriter, op: Operation) -> Value | None:
    return new.again(_shifted(new, op)) if is_plain(op) and dims_of(op.operands[0]) else None


@rewrites("log_softmax")
def log_softmax(new: Rewriter, op: Operation) -> Value | None:
    x, axes = op.operands[0], [op.plain("axis")]
    if not (is_plain(op) and dims_of(x)):
        return None
    shifted = new("clip", _shifted(new, op), _LEAST_EXPONENT, inf)
    return new("subtract", shifted, new("log", new("sum", new("exp", shifted), axes, keepdim=True)))


@rewrites("dropout")
def dropout(new: Rewriter, op: Operation) -> Value | None:
    x, _, chance = op.operands
    if not op.plain("is_test") or op.results[1].uses:
        return None
    assert x and chance
    if op.plain("mode") == "upscale_in_train":
        return new("assign", x) if is_overwritten(x) or is_overwritten(op.results[0]) else x
    if chance.op.name != "pd_op.full":
        return None
    return new("scale", x, 1.0 - chance.op.attributes["value"].plain())


@rewrites("matmul")
def matmul(new: Rewriter, op: Operation) -> Value | None:
    """Makes both operands matrices, in batches of one shape."""
    x, y = op.operands
    flips = {name: op.plain_attributes()[name] for name in ("transpose_x", "transpose_y")}
    if not is_plain(op):
        return None
    if len(dims_of(y)) == 1:
        out = new("matmul", x, new("unsqueeze", y, [1]), **flips | {"transpose_y": False})
        return new("squeeze", out, [-1])
    if len(dims_of(x)) == 1:
        out = new("matmul", new("unsqueeze", x, [0]), y, **flips | {"transpose_x": False})
        return new("squeeze", out, [-2])
    return new(
        "matmul", new("add", x, _batch_of_zeros(new, y)), new("add", y, _batch_of_zeros(new, x)), **flips
    )


def _batch_of_zeros(new: Rewriter, matrices: Value | None) -> Value:
    rank = len(dims_of(matrices))
    corners = new("slice", matrices, [0, 0], [1, 1], axes=[rank - 2, rank - 1])
    return new.filled(corners, 0.0)


@rewrites("bmm mv")
def product(new: Rewriter, op: Operation) -> Value:
    return new("matmul", *op.operands)


@rewrites("dot")
def dot(new: Rewriter, op: Operation) -> Value | None:
    return new("sum", new("multiply", *op.operands), [-1]) if is_plain(op) else None


@rewrites("addmm")
def addmm(new: Rewriter, op: Operation) -> Value:
    start, x, y = op.operands
    given = op.plain_attributes()
    scaled = new("scale", new("matmul", x, y), given["alpha"])
    return new("add", scaled, new("scale", start, given["beta"])) if given["beta"] else scaled


@rewrites("linear_v2")
def linear(new: Rewriter, op: Operation) -> Value:
    x, weight, bias = op.operands
    return new("add", new("matmul", x, weight, transpose_y=op.plain("transpose_weight")), bias)
