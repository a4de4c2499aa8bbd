"""Boxes and regions of interest."""

from collections.abc import Sequence

from pirls.lint.shapes.tensors import UNKNOWN, Outputs, Result, Tensor, infers, product


@infers("RoiAlignInferMeta")
def roi_align(x: Tensor, boxes: Tensor, counts: Tensor | None, height: int, width: int, *_: object) -> Result:
    return x.shaped([boxes.dims[0], x.dims[1], height, width])


@infers("RoiPoolInferMeta")
def roi_pool(x: Tensor, boxes: Tensor, counts: Tensor | None, height: int, width: int, *_: object) -> Outputs:
    out = roi_align(x, boxes, counts, height, width)
    return out, Result("int64", out.dims)


@infers("PsroiPoolInferMeta")
def position_sensitive_pool(
    x: Tensor, boxes: Tensor, counts: Tensor | None, height: int, width: int, channels: int, *_: object
) -> Outputs:
    return x.shaped([boxes.dims[0], channels, height, width])


@infers("NMSInferMeta")
def nms(*_: object) -> Outputs:
    return Result("int64", [UNKNOWN])


@infers("MultiClassNMSInferMeta", "MatrixNMSInferMeta")
def detections(boxes: Tensor, *_: object) -> Outputs:
    width = boxes.dims[2] + 2 if boxes.dims[2] > 0 else UNKNOWN  # a label, a score and a box
    return boxes.shaped([UNKNOWN, width]), Result("int32", [UNKNOWN, 1]), Result("int32", [UNKNOWN])


@infers("GenerateProposalsV2InferMeta")
def proposals(*_: object) -> Outputs:
    return Result(None, [UNKNOWN, 4]), Result(None, [UNKNOWN, 1])


@infers("BoxClipInferMeta")
def box_clip(boxes: Tensor, *_: object) -> Outputs:
    return boxes.typed(None)


@infers("BoxCoderInferMeta")
def box_coder(priors: Tensor, variances: Tensor | None, targets: Tensor, code: str, *_: object) -> Outputs:
    return targets.shaped([targets.dims[0], priors.dims[0], 4]) if code == "encode_center_size" else targets


@infers("YoloBoxInferMeta")
def yolo_box(x: Tensor, sizes: Tensor, anchors: Sequence[int], classes: int, *_: object) -> Outputs:
    count = product([*x.dims[2:], len(anchors) // 2]) or UNKNOWN
    return x.shaped([x.dims[0], count, 4]), Result(None, [x.dims[0], count, classes])


@infers("YoloLossInferMeta")
def yolo_loss(x: Tensor, *_: object) -> Outputs:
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
    ratios = [1.0]
    for ratio in aspect_ratios:
        if all(abs(ratio - seen) >= 1e-6 for seen in ratios):
            ratios += [ratio, 1 / ratio] if flip else [ratio]
    boxes = x.shaped([*x.dims[2:], len(ratios) * len(min_sizes) + len(max_sizes), 4])
    return boxes, boxes
