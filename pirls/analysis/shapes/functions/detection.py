"""Boxes and regions of interest."""

from collections.abc import Sequence

from pirls.analysis.shapes.operands import (
    require_dims,
    require_dims_even_if_empty,
    require_dtype,
    require_fractional,
    require_rank,
)
from pirls.analysis.shapes.tensors import (
    UNKNOWN,
    Conflict,
    Outputs,
    Result,
    Tensor,
    infers,
    product,
    replaced,
    require_at_least,
    require_one_dtype,
)


@infers("RoiAlignInferMeta")
def roi_align(
    x: Tensor, boxes: Tensor, counts: Tensor | None, height: int, width: int, scale: float, *_: object
) -> Result:
    require_rank(4, x=x)
    require_dims_even_if_empty([UNKNOWN, 4], boxes=boxes)
    require_dims(x.dims[:1], boxes_num=counts)
    require_one_dtype(x=x, boxes=boxes)
    require_at_least(1, "pooled_height", height)
    require_at_least(1, "pooled_width", width)
    if scale <= 0:
        raise Conflict(f"`spatial_scale` must be above 0, not {scale:g}", "spatial_scale")
    return x.shaped([boxes.dims[0], x.dims[1], height, width])


@infers("RoiPoolInferMeta")
def roi_pool(
    x: Tensor, boxes: Tensor, counts: Tensor | None, height: int, width: int, scale: float, *_: object
) -> Outputs:
    out = roi_align(x, boxes, counts, height, width, scale)
    return out, Result("int64", out.dims)


@infers("PsroiPoolInferMeta")
def position_sensitive_pool(
    x: Tensor, boxes: Tensor, counts: Tensor | None, height: int, width: int, channels: int, scale: float
) -> Outputs:
    roi_align(x, boxes, counts, height, width, scale)
    require_at_least(1, "output_channels", channels)
    require_dims(replaced(x.dims, 1, channels * height * width), x=x)
    return x.shaped([boxes.dims[0], channels, height, width])


@infers("NMSInferMeta")
def nms(x: Tensor, *_: object) -> Outputs:
    require_dims_even_if_empty([UNKNOWN, 4], x=x)
    require_fractional(x=x)
    return Result("int64", [UNKNOWN])


@infers("MultiClassNMSInferMeta", "MatrixNMSInferMeta")
def detections(boxes: Tensor, scores: Tensor, *_: object) -> Outputs:
    require_rank(3, bboxes=boxes)
    require_rank(2, 3, scores=scores)
    require_fractional(scores=scores)
    require_one_dtype(bboxes=boxes, scores=scores)
    if boxes.dims[2] > 0 and boxes.dims[2] not in (4, 8, 16, 24, 32):
        raise Conflict(f"a box has 4, 8, 16, 24 or 32 coordinates, not {boxes.dims[2]}")
    if scores.rank == 3:
        if scores.dims[0] > boxes.dims[0] > 0:
            raise Conflict(f"`scores` is for {scores.dims[0]} images, but `bboxes` for {boxes.dims[0]}")
        require_dims([*scores.dims[:2], boxes.dims[1]], scores=scores)
    width = boxes.dims[2] + 2 if boxes.dims[2] > 0 else UNKNOWN  # a label, a score and a box
    return boxes.shaped([UNKNOWN, width]), Result("int32", [UNKNOWN, 1]), Result("int32", [UNKNOWN])


@infers("GenerateProposalsV2InferMeta")
def proposals(*_: object) -> Outputs:
    return Result(None, [UNKNOWN, 4]), Result(None, [UNKNOWN, 1])


@infers("BoxClipInferMeta")
def box_clip(boxes: Tensor, *_: object) -> Outputs:
    return boxes.typed(None)


@infers("BoxCoderInferMeta")
def box_coder(
    priors: Tensor,
    variances: Tensor | None,
    targets: Tensor,
    code: str,
    _normalized: bool,
    axis: int,
    variance: Sequence[float],
) -> Outputs:
    require_dims([UNKNOWN, 4], prior_box=priors)
    require_dims(priors.dims, prior_box_var=variances)
    require_dims([UNKNOWN, 4] if code == "encode_center_size" else [UNKNOWN, UNKNOWN, 4], target_box=targets)
    require_fractional(target_box=targets)
    require_one_dtype(prior_box=priors, prior_box_var=variances, target_box=targets)
    if len(variance) not in (0, 4):
        raise Conflict(f"`variance` needs 4 numbers, not {len(variance)}", "variance")
    if code == "encode_center_size":
        return targets.shaped([targets.dims[0], priors.dims[0], 4])
    if axis not in (0, 1):
        raise Conflict(f"`axis` must be 0 or 1, not {axis}", "axis")
    require_dims(replaced(targets.dims, 1 - axis, priors.dims[0]), target_box=targets)
    return targets


@infers("YoloBoxInferMeta")
def yolo_box(x: Tensor, sizes: Tensor, anchors: Sequence[int], classes: int, *rest: object) -> Outputs:
    require_rank(4, x=x)
    require_fractional(x=x)
    require_dims_even_if_empty([x.dims[0], 2], img_size=sizes)
    require_dtype("int32", img_size=sizes)
    require_at_least(1, "class_num", classes)
    if not anchors or len(anchors) % 2:
        raise Conflict(f"`anchors` must hold pairs, but has {len(anchors)} numbers", "anchors")
    *_, iou_aware, _factor = rest
    channels = len(anchors) // 2 * (classes + (6 if iou_aware else 5))  # a box, a confidence and maybe an IoU
    if x.dims[1] > 0 and x.dims[1] != channels:
        raise Conflict(
            f"{len(anchors) // 2} anchors and {classes} classes need {channels} channels, not {x.dims[1]}"
        )
    count = product([*x.dims[2:], len(anchors) // 2]) or UNKNOWN
    return x.shaped([x.dims[0], count, 4]), Result(None, [x.dims[0], count, classes])


@infers("YoloLossInferMeta")
def yolo_loss(
    x: Tensor,
    boxes: Tensor,
    labels: Tensor,
    scores: Tensor | None,
    anchors: Sequence[int],
    mask: Sequence[int],
    classes: int,
    *_: object,
) -> Outputs:
    require_rank(4, x=x)
    require_at_least(1, "class_num", classes)
    require_dims([UNKNOWN, len(mask) * (classes + 5), x.dims[3], x.dims[2]], x=x)
    require_dims([UNKNOWN, UNKNOWN, 4], gt_box=boxes)
    require_dims(boxes.dims[:2], gt_label=labels, gt_score=scores)
    if max(mask) >= len(anchors) // 2:
        raise Conflict(f"there is no anchor {max(mask)} among {len(anchors) // 2}", "anchor_mask")
    return x.shaped(x.dims[:1])


@infers("PriorBoxInferMeta")
def prior_box(
    x: Tensor,
    image: Tensor,
    min_sizes: Sequence[float],
    max_sizes: Sequence[float],
    aspect_ratios: Sequence[float],
    variances: Sequence[float],
    flip: bool,
    *_: object,
) -> Outputs:
    require_rank(4, input=x, image=image)
    if max_sizes and len(max_sizes) != len(min_sizes):
        raise Conflict(
            f"`max_sizes` has {len(max_sizes)} numbers, but `min_sizes` has {len(min_sizes)}", "max_sizes"
        )
    ratios = [1.0]
    for ratio in aspect_ratios:
        if all(abs(ratio - seen) >= 1e-6 for seen in ratios):
            ratios += [ratio, 1 / ratio] if flip else [ratio]
    boxes = x.shaped([*x.dims[2:], len(ratios) * len(min_sizes) + len(max_sizes), 4])
    return boxes, boxes
