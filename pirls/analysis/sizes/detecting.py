"""The sizes of what detectors give beside their boxes. How many boxes there are depends on the data."""

from pirls.analysis.sizes.probing import Shape
from pirls.analysis.sizes.step import Step


def counts_of(step: Step) -> dict[int, list[Shape]]:
    """By the index of a result that has one count for each image."""
    operands, results = step.op.operands, step.op.results
    match step.op.name.removeprefix("pd_op."):
        case "generate_proposals" | "matrix_nms":
            return {2: [step.dims()[:1]]}
        case "multiclass_nms3" if len(step.dims(1)) == 3:
            return {2: [step.dims(1)[:1]]}
        case "multiclass_nms3" if operands[2]:
            return {2: [step.dims(2)[:1]]}
        case "distribute_fpn_proposals" if operands[1]:
            return {1: [step.dims(1)[:1]] * len(getattr(results[1].type, "elements", ()))}
    return {}
