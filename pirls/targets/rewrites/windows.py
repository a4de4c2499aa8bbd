"""Convolutions and pools, without the attributes that a reader gets wrong."""

from pirls.formats.tensors import dims_of, is_channels_last
from pirls.ir.operations import Operation, Value
from pirls.targets.rewrites.arranging import counted, size_of
from pirls.targets.rewrites.layers import channels_first, is_plain
from pirls.targets.rewriting import Rewriter, rewrites


def _is_empty(sizes: Value | None) -> bool:
    return dims_of(sizes) == (0,)


@rewrites("conv2d_transpose depthwise_conv2d_transpose")
def without_output_padding(new: Rewriter, op: Operation) -> Value | None:
    """A row of zeros lengthens the result by a stride, and more padding cuts off what is too much."""
    given = op.plain_attributes()
    more, paddings, strides = given["output_padding"], given["paddings"], given["strides"]
    if not is_plain(op) or is_channels_last(op):
        return channels_first(new, op)
    if not any(more) or given["padding_algorithm"] != "EXPLICIT" or not _is_empty(op.operands[2]):
        return None
    top, bottom, left, right = paddings if len(paddings) == 4 else [paddings[i] for i in (0, 0, 1, 1)]
    x, bottom, right = op.operands[0], bottom - more[0], right - more[1]
    if min(bottom, right) < 0:
        x = new("pad", x, 0.0, paddings=[0, 0, 0, 0, 0, 1, 0, 1])
        bottom, right = bottom + strides[0], right + strides[1]
    return new.again(x, paddings=[top, bottom, left, right], output_padding=[])


@rewrites("pool2d pool3d")
def pool(new: Rewriter, op: Operation) -> Value | None:
    """An adaptive average, one axis at a time."""
    x, sizes = op.operands[0], dims_of(op.results[0])[2:]
    if not is_plain(op) or is_channels_last(op):
        return channels_first(new, op)
    if not (op.plain("adaptive") and op.plain("pooling_type") == "avg" and min(sizes) > 0):
        return None
    for axis, size in enumerate(sizes, 2):
        if size == 1:
            x = new("mean", x, [axis], keepdim=True)
        elif size != dims_of(x)[axis]:
            order = [*range(len(sizes) + 2)]
            order[axis], order[-1] = order[-1], axis
            shares = _shares(new, size_of(new, x, axis), size)
            x = new("transpose", new("matmul", new("transpose", x, perm=order), shares), perm=order)
    return x


def _shares(new: Rewriter, old: Value, size: int) -> Value:
    """How much each old element counts in each new one, whose window has all that its span touches."""
    starts = new("unsqueeze", new("multiply", counted(new, old), size), [1])
    windows = new("multiply", new("assign_value", shape=[size], values=[*range(size)], dtype="int64"), old)
    gaps = new("subtract", starts, windows)
    touches = new("logical_and", new("greater_than", gaps, -size), new("less_than", gaps, old))
    ones = new("cast", touches, dtype="float32")
    return new("divide", ones, new("sum", ones, [0], keepdim=True))


@rewrites("max_pool2d_with_index max_pool3d_with_index")
def without_index(new: Rewriter, op: Operation) -> Value | None:
    if not is_plain(op) or op.plain("adaptive"):
        return None
    given, rank = op.plain_attributes(), len(dims_of(op.operands[0])) - 2
    kept = ("kernel_size", "strides", "paddings", "global_pooling", "adaptive")
    return new(
        f"pool{rank}d",
        op.operands[0],
        **{name: given[name] for name in kept},
        ceil_mode=given.get("ceil_mode", False),
        exclusive=True,
        data_format="NCHW" if rank == 2 else "NCDHW",
        pooling_type="max",
        padding_algorithm="EXPLICIT",
    )
