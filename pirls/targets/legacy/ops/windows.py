"""Convolutions and pools."""

from pirls.analysis.values import Values
from pirls.ir.operations import Operation
from pirls.targets.forms import Form
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.ops.layers import emit_layer
from pirls.targets.legacy.sizes import known_sizes
from pirls.targets.refusal import Unfaithful
from pirls.targets.rewriting import dims_of


@lowers("conv2d depthwise_conv2d conv3d")
def convolution(lowering: Lowering, op: Operation, type: str = "") -> None:
    given = op.plain_attributes()
    if lowering.target == "openvino" and -1 in dims_of(op.operands[1]):
        raise Unfaithful("has a filter whose shape is dynamic")
    is_same = given["padding_algorithm"] == "SAME"  # Paddle then ignores them, and OpenVINO does not
    emit_layer(lowering, op, type, dilations=[1 if is_same else each for each in given["dilations"]])


@lowers("conv2d_transpose depthwise_conv2d_transpose conv3d_transpose")
def transposed(lowering: Lowering, op: Operation) -> None:
    given, is_2d = op.plain_attributes(), "2d" in op.name
    if lowering.target == "openvino" and is_2d:
        if given["padding_algorithm"] == "SAME":
            raise Unfaithful("has the padding `SAME`, which means other sizes there", "padding_algorithm")
        if any(given["output_padding"]):
            raise Unfaithful("has an `output_padding`, which this target ignores", "output_padding")
        if known_sizes(lowering, op.operands[2], "output_size"):
            raise Unfaithful("has an `output_size`, which this target ignores")
    convolution(lowering, op, "conv2d_transpose" if is_2d else "")


def _check_adaptive(lowering: Lowering, op: Operation, sizes: list[int]) -> None:
    if lowering.target == "openvino" and op.plain("adaptive") and min(sizes) == 1 < max(sizes):
        raise Unfaithful("pools one axis whole, after which this target pools them all", "adaptive")


@lowers("pool2d pool3d")
def pool(lowering: Lowering, op: Operation) -> None:
    given = op.plain_attributes()
    kernel = given.get("kernel_size") or known_sizes(lowering, op.operands[-1], "kernel_size")
    is_average, is_adaptive = given["pooling_type"] == "avg", given["adaptive"]
    if not is_average and (is_adaptive or given["pooling_type"] != "max"):
        raise Unfaithful("is neither an average nor a maximum over fixed windows", "pooling_type")
    overhangs = is_average and not given["exclusive"] and given["ceil_mode"] and any(given["paddings"])
    if lowering.target == "openvino" and (overhangs or Form(op, Values()).counts_uneven_padding()):
        raise Unfaithful("counts padding into its averages, and this target pads otherwise", "exclusive")
    _check_adaptive(lowering, op, kernel)
    emit_layer(lowering, op)


@lowers("max_pool2d_with_index max_pool3d_with_index")
def pool_with_index(lowering: Lowering, op: Operation) -> None:
    if lowering.target != "paddle2" and not op.plain("adaptive"):
        raise Unfaithful("gives indices, which this target gets wrong")
    _check_adaptive(lowering, op, op.plain("kernel_size"))
    emit_layer(lowering, op)
