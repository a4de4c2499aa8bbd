"""Ops that keep the best of the boxes that overlap. A pick is a row of an image, a class and a box."""

from math import log

from pirls.formats.onnx.building import LARGEST_FLOAT
from pirls.formats.onnx.graph import Extent, Tensor
from pirls.formats.onnx.lowering import Lowered, Lowering, lowers
from pirls.formats.onnx.ops.boxes import areas, corners, counts_of, images_of, members
from pirls.ir.operations import Operation

_MOST_GROWTH = log(1000 / 16)  # of a proposal, as Paddle limits it


def _suppressed(
    g: Lowering, boxes: Tensor, scores: Tensor, pixel: int, most: Extent, *limits: float
) -> Tensor:
    """`limits` are those of the overlap and of the score. A box that is inside out overlaps none."""
    first, last = corners(g, boxes)
    boxes = g.concat([first, g.where(last < first, first, last + pixel)], -1)
    thresholds = (g.constant([limit], "float32") for limit in limits)
    return g("NonMaxSuppression", boxes, scores, [most], *thresholds, dtype="int64")


def _with_flat_boxes(
    g: Lowering, boxes: Tensor, scores: Tensor, most: Extent, overlap: float, score: float
) -> Tensor:
    """Boxes without an area suppress those of their kind that they touch, since Paddle's overlap is NaN."""
    first, last = corners(g, boxes)
    is_flat = g.transpose(g.equal(g.along("ReduceMin", last - first, [2]), 0), 0, 2, 1)
    thickened = g.concat([first, last + (g("Abs", last) * 2**-22 + 1e-10)], -1)
    plain = _suppressed(g, boxes, g.where(is_flat, -LARGEST_FLOAT, scores), 0, most, overlap, score)
    return g.concat(
        [plain, _suppressed(g, thickened, g.where(is_flat, scores, -LARGEST_FLOAT), 0, most, 0, score)], 0
    )


def _ordered(g: Lowering, keys: Tensor, *tensors: Tensor, largest: bool = False) -> list[Tensor]:
    _, order = g.top(keys, g.size(keys, 0), largest=largest)
    return [g.gather(each, order) for each in tensors]


def _best(g: Lowering, op: Operation, picks: Tensor, scores: Tensor, batch: Extent) -> list[Tensor]:
    """Each image's `keep_top_k`, by falling score."""
    picks, scores = _ordered(g, scores, picks, scores, largest=True)
    if (most := op.plain("keep_top_k")) < 0:
        return [picks, scores]
    own = members(g, g.gather(picks, 0, 1), batch)
    ranks = g.along("ReduceSum", g("CumSum", own, g.tensor(0)) * own, [1], keepdims=0)
    kept = g.places(ranks < most + 1)
    return [g.gather(picks, kept), g.gather(scores, kept)]


def _without_background(g: Lowering, op: Operation, scores: Tensor, axis: int) -> Tensor:
    """Gives the background the lowest score. The classes lie along one of three axes."""
    if (label := op.plain("background_label")) < 0 or (
        isinstance(count := g.size(scores, axis), int) and label >= count
    ):
        return scores
    is_background = g.unsqueeze(g.equal(g.counted(count), label), *range(1, 3 - axis))
    return g.shaped(g.where(is_background, -LARGEST_FLOAT, scores), scores.dims)


def _candidates(g: Lowering, op: Operation, count: Extent) -> Extent:
    return count if op.plain("nms_top_k") < 0 else g.least(count, op.plain("nms_top_k"))


def _detections(
    g: Lowering, picks: Tensor, scores: Tensor, boxes: Tensor, index: Tensor, batch: Extent
) -> Lowered:
    """`index` counts through all boxes."""
    labels, chosen = g.cast(g.slice(picks, 1, 1, 2), "float32"), g.gather(g.reshape(boxes, [-1, 4]), index)
    rows = g.concat([labels, g.unsqueeze(scores, 1), chosen], 1)
    return rows, g.cast(g.unsqueeze(index, 1), "int32"), counts_of(g, g.gather(picks, 0, 1), batch)


@lowers("multiclass_nms3")
def multiclass_nms(g: Lowering, op: Operation) -> Lowered:
    """Where each class has its own boxes, the node's batch is of classes, and its classes are the images."""
    boxes, scores, *counts = g.operands(op)
    if is_by_class := len(scores.dims or ()) == 2:
        (count, classes), batch = g.sizes(scores), g.size(counts[0], 0) if counts else 1
        own = g.cast(
            g.transpose(members(g, images_of(g, scores, next(iter(counts), None)), batch), 1, 0), "bool"
        )
        scores = g.where(own, g.unsqueeze(g.transpose(scores, 1, 0), 1), -LARGEST_FLOAT)
        scores = g.shaped(scores, [classes, batch, count])
    else:
        batch, classes, count = g.sizes(scores)
    scores = _without_background(g, op, scores, int(not is_by_class))
    if (most := _candidates(g, op, count)) != count:
        values, places = g.top(scores, most)
        scores = g(
            "ScatterElements", g.filled(-LARGEST_FLOAT, "float32", g.shape(scores)), places, values, axis=2
        )
    limits = op.plain("nms_threshold"), op.plain("score_threshold")
    given = g.transpose(boxes, 1, 0, 2) if is_by_class else g.slice(boxes, 0, 0, batch)
    if op.plain("normalized"):
        picks = _with_flat_boxes(g, given, scores, most, *limits)
    else:
        picks = _suppressed(g, given, scores, 1, most, *limits)
    scores = g("GatherND", scores, picks)
    picks, scores = _best(g, op, g.gather(picks, [1, 0, 2], 1) if is_by_class else picks, scores, batch)
    image, label, box = (g.gather(picks, at, 1) for at in range(3))
    keys, index = image * classes + label, box * classes + label if is_by_class else image * count + box
    picks, scores, index = _ordered(g, keys * count + box if is_by_class else keys, picks, scores, index)
    return _detections(g, picks, scores, boxes, index, batch)


@lowers("matrix_nms")
def matrix_nms(g: Lowering, op: Operation) -> Lowered:
    """Its matrices have the axes image, class, better box and worse box."""
    boxes, scores = g.operands(op)
    (batch, _, count), pixel = g.sizes(scores), int(not op.plain("normalized"))
    most = _candidates(g, op, count)
    scores, places = g.top(_without_background(g, op, scores, 1), most)
    index = places + g.reshape(g.counted(batch) * count, [-1, 1, 1])
    ranked = g.gather(g.reshape(boxes, [-1, 4]), index)
    (first, last), (other_first, other_last) = (corners(g, g.unsqueeze(ranked, axis)) for axis in (3, 2))
    shared = areas(g, g.concat([g("Max", first, other_first), g("Min", last, other_last)], -1), pixel)
    own, order = areas(g, ranked, pixel), g.counted(most)
    is_before = g.unsqueeze(order, 1) < order
    overlaps = g.where(
        is_before & (shared > 0), shared / (g.unsqueeze(own, 3) + g.unsqueeze(own, 2) - shared), 0
    )
    worst = g.unsqueeze(g.along("ReduceMax", overlaps, [2], keepdims=0), 3)
    if op.plain("use_gaussian"):
        decays = g("Exp", (worst * worst - overlaps * overlaps) * op.plain("gaussian_sigma"))
    else:
        decays = (1 - overlaps) / (1 - worst)
    decayed = scores * g.along("ReduceMin", g.where(is_before & (decays < 1), decays, 1), [2], keepdims=0)
    is_kept = (scores > op.plain("score_threshold")) & (decayed > op.plain("post_threshold"))
    picks = g.transpose(g("NonZero", is_kept, dtype="int64"), 1, 0)
    picks, scores = _best(g, op, picks, g("GatherND", decayed, picks), batch)
    picks, scores = _ordered(g, g.gather(picks, 0, 1), picks, scores)
    return _detections(g, picks, scores, boxes, g("GatherND", index, picks), batch)


def _falling(g: Lowering, count: Extent) -> Tensor:
    """Scores that keep boxes in their order."""
    return g.cast(count - g.counted(count), "float32")


@lowers("nms")
def nms(g: Lowering, op: Operation) -> Tensor:
    [boxes] = g.operands(op)
    count = g.size(boxes, 0)
    picks = _suppressed(
        g, g.unsqueeze(boxes, 0), g.unsqueeze(_falling(g, count), 0, 1), 0, count, op.plain("threshold")
    )
    return g.gather(picks, 2, 1)


@lowers("generate_proposals")
def proposals(g: Lowering, op: Operation) -> Lowered:
    """Its tensors have the axes image, candidate and coordinate."""
    scores, shifts, image, anchors, variances = g.operands(op)
    (batch, *cells), pixel = g.sizes(scores), int(op.plain("pixel_offset"))
    count = cells[0] * cells[1] * cells[2]
    most = g.least(count, op.plain("pre_nms_top_n"))
    scores, places = g.top(g.reshape(g.transpose(scores, 0, 2, 3, 1), [0, -1]), most)
    shifts = g.gather(
        g.reshape(g.transpose(shifts, 0, 2, 3, 1), [-1, 4]), places + g.unsqueeze(g.counted(batch) * count, 1)
    )
    anchors, variances = (g.gather(g.reshape(each, [-1, 4]), places) for each in (anchors, variances))
    (first, last), (shift, growth) = corners(g, anchors), corners(g, shifts * variances)
    size = last - first + pixel
    centre, half = shift * size + (first + size * 0.5), g("Exp", g("Min", growth, _MOST_GROWTH)) * size / 2
    image = g.unsqueeze(g.gather(g.slice(image, 0, 0, batch), [1, 0], 1), 1)
    first, last = (
        g("Relu", g("Min", each, image - pixel)) for each in (centre - half, centre + half - pixel)
    )
    size = last - first + pixel
    is_unfit = size < max(op.plain("min_size"), 1)
    is_unfit = is_unfit | (first + size / 2 > image) if pixel else is_unfit
    fits = 1 - g.along("ReduceMax", g.cast(is_unfit, "float32"), [2], keepdims=0)
    # Paddle gives one empty box for an image that has none left.
    has_any = g.along("ReduceMax", fits, [1])
    ranks = fits * _falling(g, most) + (1 - has_any) * g.cast(g.equal(g.counted(most), 0), "float32")
    boxes = g.concat([first, last], 2) * g.unsqueeze(has_any, 2)
    picks = _suppressed(
        g, boxes, g.unsqueeze(ranks, 1), pixel, op.plain("post_nms_top_n"), op.plain("nms_thresh"), 0.5
    )
    picks = g.gather(picks, [0, 2], 1)
    kept_scores = g.unsqueeze(g("GatherND", scores * has_any, picks), 1)
    return g("GatherND", boxes, picks), kept_scores, counts_of(g, g.gather(picks, 0, 1), batch)
