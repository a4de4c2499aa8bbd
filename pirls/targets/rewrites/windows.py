"""Convolutions and pools, without the attributes that a reader gets wrong."""

from pirls.ir.operations import Operation, Value
from pirls.targets.rewrites.layers import channels_first, is_plain
from pirls.targets.rewriting import Rewriter, dims_of, is_channels_last, rewrites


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
    """An adaptive pool gives two equal rows where it gave one."""
    given, x = op.plain_attributes(), op.operands[0]
    if not is_plain(op) or is_channels_last(op):
        return channels_first(new, op)
    batch, channels, *sizes = dims_of(op.results[0])
    whole = [axis for axis, size in enumerate(sizes, 2) if size == 1]
    if not (given["adaptive"] and given["pooling_type"] == "avg" and min(sizes) == 1 < max(sizes)):
        return None
    x, doubled = new("mean", x, whole, keepdim=True), [max(size, 2) for size in sizes]
    dims = [batch, channels, *doubled]
    out = (
        new.again(x, doubled, dims=dims) if len(sizes) == 2 else new.again(x, dims=dims, kernel_size=doubled)
    )
    return new("slice", out, [0] * len(whole), [1] * len(whole), axes=whole)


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
