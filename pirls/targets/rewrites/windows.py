"""Convolutions and pools, without the attributes that a runtime gets wrong."""

from pirls.formats.tensors import dims_of, is_channels_last
from pirls.ir.operations import Operation, Value
from pirls.targets.rewrites.arranging import counted, size_of
from pirls.targets.rewrites.layers import channels_first, is_plain
from pirls.targets.rewriting import Rewriter, rewrites


def _is_empty(sizes: Value | None) -> bool:
    return dims_of(sizes) == (0,)


def _same_padding(new: Rewriter, x: Value | None, axis: int, window: int, stride: int) -> tuple[Value, Value]:
    """How much `SAME` puts before an axis, and after it."""
    rest = new("remainder", new("subtract", size_of(new, x, axis), 1), stride)
    total = new("maximum", new("subtract", window - 1, rest), 0)
    before = new("floor_divide", total, 2)
    return before, new("subtract", total, before)


@rewrites("conv2d_transpose depthwise_conv2d_transpose")
def without_output_padding(new: Rewriter, op: Operation) -> Value | None:
    """A row of zeros lengthens the result by a stride, and more padding cuts off what is too much."""
    given = op.plain_attributes()
    more, strides = given["output_padding"], given["strides"]
    if not is_plain(op) or is_channels_last(op):
        return channels_first(new, op)
    if given["padding_algorithm"] == "SAME" and not any(more) and _is_empty(op.operands[2]):
        x, batch_and_channels = op.operands[0], dims_of(op.results[0])[:2]
        unpadded = {"paddings": [0, 0], "dilations": [1, 1], "padding_algorithm": "EXPLICIT"}
        whole = new.again(dims=[*batch_and_channels, -1, -1], **unpadded)
        cuts = [_same_padding(new, x, at, new.form.second_dims[at], strides[at - 2]) for at in (2, 3)]
        ends = [new("subtract", size_of(new, whole, axis), cut[1]) for axis, cut in enumerate(cuts, 2)]
        return new("slice", whole, [cut[0] for cut in cuts], ends, axes=[2, 3])
    if not any(more) or given["padding_algorithm"] != "EXPLICIT" or not _is_empty(op.operands[2]):
        return None
    top, bottom, left, right = new.form.paddings()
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
    if op.plain("pooling_type") != "avg":
        return None
    if not any(map(op.plain, ("adaptive", "exclusive", "global_pooling"))):
        return _counting_padding(new, op)
    if not (op.plain("adaptive") and min(sizes) > 0):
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


def _counting_padding(new: Rewriter, op: Operation) -> Value | None:
    """The average of what lies inside, times its share of the window. Paddle pads both ends alike there."""
    if not new.form.is_known("kernel_size"):
        return None
    x, windows = op.operands[0], new.form.integers("kernel_size")
    pooled = out = new.again(exclusive=True)
    for at, (window, stride) in enumerate(zip(windows, op.plain("strides"), strict=True)):
        before: int | Value = new.form.paddings()[2 * at]
        if op.plain("padding_algorithm") == "SAME":
            before = _same_padding(new, x, at + 2, window, stride)[0]
        size = size_of(new, x, at + 2)
        starts = new("subtract", new("multiply", counted(new, size_of(new, pooled, at + 2)), stride), before)
        ends = new("minimum", new("add", starts, window), new("add", size, before))
        inside = new("subtract", new("minimum", ends, size), new("maximum", starts, 0))
        shares = new(
            "divide", *(new.cast(each, "float32") for each in (inside, new("subtract", ends, starts)))
        )
        out = new("multiply", out, new("reshape", shares, [-1, *[1] * (len(windows) - at - 1)]))
    return out


def _shares(new: Rewriter, old: Value, size: int) -> Value:
    """How much each old element counts in each new one, whose window has all that its span touches."""
    starts = new("unsqueeze", new("multiply", counted(new, old), size), [1])
    windows = new("multiply", new("assign_value", shape=[size], values=[*range(size)], dtype="int64"), old)
    gaps = new("subtract", starts, windows)
    touches = new("logical_and", new("greater_than", gaps, -size), new("less_than", gaps, old))
    ones = new.cast(touches, "float32")
    return new("divide", ones, new("sum", ones, [0], keepdim=True))


@rewrites("max_pool2d_with_index max_pool3d_with_index")
def without_index(new: Rewriter, op: Operation) -> Value | None:
    if not is_plain(op) or op.plain("adaptive"):
        return _without_whole_axes(new, op) if is_plain(op) else None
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


def _without_whole_axes(new: Rewriter, op: Operation) -> Value | None:
    """An adaptive maximum, with a plain `max` for each axis that becomes 1, which the pool sees doubled."""
    x, sizes = op.operands[0], op.plain("kernel_size")
    if not (whole := [axis for axis, size in enumerate(sizes, 2) if size == 1]):
        return None
    x = new("max", x, whole, keepdim=True)
    if len(whole) == len(sizes):
        return x
    doubled = [max(size, 2) for size in sizes]
    x = new("tile", x, [1, 1, *(1 + (size == 1) for size in sizes)])
    pooled = new.again(x, dims=[*dims_of(x)[:2], *doubled], kernel_size=doubled)
    return new("slice", pooled, [0] * len(whole), [1] * len(whole), axes=whole)
