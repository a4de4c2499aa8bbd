"""Ops on boxes."""

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.ir.operations import Operation

regular("matrix_nms nms generate_proposals yolo_box prior_box")


@lowers("multiclass_nms3 distribute_fpn_proposals roi_align")
def with_counts(lowering: Lowering, op: Operation) -> None:
    """The legacy ops take each image's number of boxes only as int32."""
    counts = [lowering.cast(each, "int32") for each in lowering.variables(op.operands[-1])]
    emit_regular(lowering, op, inputs={"RoisNum": counts})


@lowers("box_coder")
def box_coder(lowering: Lowering, op: Operation) -> None:
    neutral = [] if op.operands[1] else [1.0] * 4  # not every runtime does without variances
    emit_regular(lowering, op, variance=op.plain("variance") or neutral)


@lowers("deformable_conv")
def deformable_conv(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, "deformable_conv" if op.operands[3] else "deformable_conv_v1")
