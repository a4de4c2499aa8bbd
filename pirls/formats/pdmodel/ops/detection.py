"""Ops on boxes."""

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.ir.operations import Operation

regular("multiclass_nms3 matrix_nms nms generate_proposals distribute_fpn_proposals")
regular("yolo_box prior_box roi_align")


@lowers("box_coder")
def box_coder(lowering: Lowering, op: Operation) -> None:
    neutral = [] if op.operands[1] else [1.0] * 4  # not every runtime does without variances
    emit_regular(lowering, op, variance=op.plain("variance") or neutral)


@lowers("deformable_conv")
def deformable_conv(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, "deformable_conv" if op.operands[3] else "deformable_conv_v1")
