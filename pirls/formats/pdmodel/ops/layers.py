"""Products, norms, convolutions and pools."""

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.formats.tensors import is_channels_last
from pirls.ir.operations import Operation

regular("embedding matmul softmax log_softmax layer_norm group_norm instance_norm")
regular("pool2d pool3d max_pool2d_with_index max_pool3d_with_index")


@lowers("batch_norm batch_norm_")
def batch_norm(lowering: Lowering, op: Operation) -> None:
    x, mean, variance, scale, bias = op.operands
    lowering.emit(
        "batch_norm",
        {"X": x, "Mean": mean, "Variance": variance, "Scale": scale, "Bias": bias},
        {"Y": op.results[0], "MeanOut": mean, "VarianceOut": variance},
        is_test=True,
        use_global_stats=True,
        epsilon=op.plain("epsilon"),
        data_layout="NHWC" if is_channels_last(op) else "NCHW",
    )


@lowers("conv2d depthwise_conv2d conv3d conv2d_transpose depthwise_conv2d_transpose conv3d_transpose")
def convolution(lowering: Lowering, op: Operation) -> None:
    is_same = op.plain("padding_algorithm") == "SAME"  # Paddle then ignores the dilations, but not all do
    type = "conv2d_transpose" if op.name.endswith("2d_transpose") else ""
    emit_regular(lowering, op, type, dilations=[1 if is_same else each for each in op.plain("dilations")])
