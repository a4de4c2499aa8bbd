"""Ops on boxes."""

from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.regular import emit_regular, regular
from pirls.targets.refusal import Unfaithful
from pirls.targets.rewriting import dims_of

regular("matrix_nms nms generate_proposals distribute_fpn_proposals")


@lowers("multiclass_nms3")
def multiclass_nms(lowering: Lowering, op: Operation) -> None:
    if lowering.target == "openvino" and op.operands[2]:
        raise Unfaithful("has a `rois_num`, with which this target keeps other boxes")
    emit_regular(lowering, op)


@lowers("yolo_box")
def yolo_box(lowering: Lowering, op: Operation) -> None:
    *_, height, width = dims_of(op.operands[0])
    if lowering.target != "paddle2" and op.attributes["iou_aware"].value:
        raise Unfaithful("is `iou_aware`, which this target lacks", "iou_aware")
    if lowering.target == "lite" and (height != width or height < 0):
        raise Unfaithful("has a grid that may not be square, and this target takes its height for its width")
    emit_regular(lowering, op)


@lowers("roi_align")
def roi_align(lowering: Lowering, op: Operation) -> None:
    if dims_of(op.operands[0])[0] != 1 and lowering.target == "openvino":
        raise Unfaithful("may get several images, and this target would take all boxes from the first")
    if not op.operands[2]:
        raise Unfaithful("has no `boxes_num`, which the legacy op needs")
    emit_regular(lowering, op)


@lowers("prior_box")
def prior_box(lowering: Lowering, op: Operation) -> None:
    across, down, offset = (op.attributes[name].value for name in ("step_w", "step_h", "offset"))
    if lowering.target == "openvino" and across != down:
        raise Unfaithful("has two different steps, and this target takes one", "step_h")
    if lowering.target == "openvino" and not across and offset != 0.5:
        raise Unfaithful("has an `offset` without steps, which this target ignores", "offset")
    emit_regular(lowering, op)


@lowers("box_coder")
def box_coder(lowering: Lowering, op: Operation) -> None:
    if lowering.target == "openvino" and op.attributes["code_type"].value != "decode_center_size":
        raise Unfaithful("encodes boxes, and this target only decodes them", "code_type")
    neutral = [] if op.operands[1] else [1.0] * 4  # OpenVINO needs variances
    emit_regular(lowering, op, variance=op.plain("variance") or neutral)


@lowers("deformable_conv")
def deformable_conv(lowering: Lowering, op: Operation) -> None:
    groups, offset_groups = (op.attributes[name].value for name in ("groups", "deformable_groups"))
    if lowering.target == "lite" and groups != offset_groups:
        raise Unfaithful("has other `deformable_groups` than `groups`", "deformable_groups")
    emit_regular(lowering, op, "deformable_conv" if op.operands[3] else "deformable_conv_v1")
