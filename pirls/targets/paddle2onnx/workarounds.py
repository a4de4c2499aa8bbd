"""Other spellings of an op, for flaws that only Paddle2ONNX has. The shared rewrites cover the rest."""

from collections.abc import Mapping, Sequence

from pirls.formats.tensors import dims_of, dtype_of, is_channels_last
from pirls.ir.operations import Operation, Value
from pirls.targets.paddle2onnx.flaws import REDUCTIONS, borrowed_results, starts_read_inside
from pirls.targets.rewrites.arranging import integers_of, parts_of
from pirls.targets.rewrites.layers import channels_first
from pirls.targets.rewriting import Rewrite, Rewriter


def _joined(new: Rewriter, value: Value | None) -> Value | None:
    parts = [new("cast", new("reshape", part, [1]), dtype="int64") for part in parts_of(value)]
    return new("concat", parts, 0) if parts else value


def _reduce_all(new: Rewriter, op: Operation) -> Value | None:
    """Its reductions keep at least one dim, so a reshape drops that."""
    dims, given = dims_of(op.results[0]), op.plain_attributes()
    if {*dims} - {1}:
        return None
    flat = new("reshape", op.operands[0], [-1])
    more = {name: given[name] for name in ("dtype", "reduce_all") if name in given}
    return new("reshape", new(op.name, flat, axis=[0], keepdim=True, **more), [*dims])


def _with_one_dim(new: Rewriter, op: Operation) -> Value | None:
    (x, other), dims = op.operands, dims_of(op.results[0])
    if dims_of(x) or -1 in dims:
        return None
    more = {"dtype": dtype_of(op.results[0])} if "dtype" in op.attributes else {}
    return new("reshape", new(op.name, new("reshape", x, [1]), other, **more), [*dims])


def _tile(new: Rewriter, op: Operation) -> Value | None:
    x, missing = op.operands[0], len(dims_of(op.results[0])) - len(dims_of(op.operands[0]))
    if not missing:
        return None
    return new.again(
        new("unsqueeze", x, [*range(missing)]) if dims_of(x) else new("reshape", x, [1] * missing)
    )


def _undilated(new: Rewriter, op: Operation) -> Value | None:
    """With SAME, Paddle ignores the dilations."""
    return channels_first(new, op) if is_channels_last(op) else new.again(dilations=[1, 1])


def _with_joined_sizes(new: Rewriter, op: Operation) -> Value:
    return new.again(op.operands[0], _joined(new, op.operands[1]))


def _squeeze(new: Rewriter, op: Operation) -> Value | None:
    x, axes = op.operands[0], integers_of(op.operands[1])
    if axes is None or (not axes and -1 in dims_of(x)):
        return None
    kept = [axis for axis in axes or range(len(dims_of(x))) if dims_of(x)[axis] in (1, -1)]
    if any(dims_of(x)[axis] < 0 for axis in kept):  # whether it goes depends on the input
        return None
    return new("squeeze", x, kept) if kept else new("assign", x)


def _unsqueeze(new: Rewriter, op: Operation) -> Value | None:
    x, axes = op.operands[0], integers_of(op.operands[1])
    for axis in axes or ():
        x = new("unsqueeze", x, [axis])
    return x if axes else None


def _flat_indices(new: Rewriter, op: Operation) -> Value | None:
    x, index, _ = op.operands
    return new.again(x, new("reshape", index, [-1])) if dims_of(index)[1:] == (1,) else None


def _element(new: Rewriter, op: Operation) -> Value:
    index = new("reshape", _joined(new, op.operands[1]), [])
    return new("gather", op.operands[0], index, op.plain("axes")[0])


def _best_boxes_first(new: Rewriter, op: Operation) -> Sequence[Value] | None:
    """Paddle applies `nms_top_k` before it suppresses, and ONNX afterwards. So lesser scores are lowered."""
    (boxes, scores, _), limit = op.operands, op.plain("nms_top_k")
    count = dims_of(scores)[-1]
    if len(dims_of(scores)) != 3 or not limit or count <= max(limit, 0):
        return None
    if limit > 0:
        least = new("min", new("topk", scores, limit, axis=2), [2], keepdim=True)
        ignored = new("full_like", scores, op.plain("score_threshold") - 1, dtype=dtype_of(scores))
        scores = new("where", new("greater_equal", scores, least), scores, ignored)
    return new.again(boxes, scores, nms_top_k=count).op.results


def _fetch(new: Rewriter, op: Operation) -> Sequence[Value]:
    new.editor.set_operand(op, 0, new("assign", op.operands[0]))
    return op.results


def _with_own_results(new: Rewriter, op: Operation) -> Sequence[Value]:
    for end, index in [*borrowed_results(op)]:
        new.editor.set_operand(end, index, Rewriter(new.editor, end)("assign", end.operands[index]))
    return op.results


def _loop(new: Rewriter, op: Operation) -> Sequence[Value]:
    for index in starts_read_inside(op):
        new.editor.set_operand(op, index, new("assign", op.operands[index]))
    return _with_own_results(new, op)


WORKAROUNDS: Mapping[str, Rewrite] = {
    **{f"pd_op.{name}": _reduce_all for name in REDUCTIONS.split()},
    **{f"pd_op.{name}": _with_one_dim for name in ("full_like", "one_hot")},
    "pd_op.tile": _tile,
    "pd_op.conv2d": _undilated,
    "pd_op.depthwise_conv2d": _undilated,
    **{f"pd_op.{name}": _with_joined_sizes for name in ("expand", "full_with_tensor", "pad3d")},
    "pd_op.squeeze": _squeeze,
    "pd_op.unsqueeze": _unsqueeze,
    "pd_op.gather": _flat_indices,
    "pd_op.slice": _element,
    "pd_op.multiclass_nms3": _best_boxes_first,
    "pd_op.fetch": _fetch,
    "pd_op.if": _with_own_results,
    "pd_op.while": _loop,
}
