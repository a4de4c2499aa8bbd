"""Products, norms, convolutions and pools, and the ops on images and boxes."""

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.formats.pdmodel.sizes import as_attribute, as_tensors, is_known, sizes_of
from pirls.formats.tensors import dims_of, is_channels_last
from pirls.ir.operations import Operation

regular("embedding matmul softmax log_softmax layer_norm group_norm instance_norm")
regular("pool2d pool3d max_pool2d_with_index max_pool3d_with_index")
regular("pad pixel_shuffle pixel_unshuffle channel_shuffle unfold grid_sample")
regular("matrix_nms nms generate_proposals yolo_box prior_box")


@lowers("batch_norm batch_norm_")
def batch_norm(lowering: Lowering, op: Operation) -> None:
    x, mean, variance, scale, bias = op.operands
    inputs = {"X": x, "Mean": mean, "Variance": variance, "Scale": scale, "Bias": bias}
    outputs = {"Y": op.results[0], "MeanOut": mean, "VarianceOut": variance}
    given = {"epsilon": op.plain("epsilon"), "data_layout": "NHWC" if is_channels_last(op) else "NCHW"}
    lowering.emit("batch_norm", **inputs, **outputs, **given, is_test=True, use_global_stats=True)


@lowers("conv2d depthwise_conv2d conv3d conv2d_transpose depthwise_conv2d_transpose conv3d_transpose")
def convolution(lowering: Lowering, op: Operation) -> None:
    is_same = op.plain("padding_algorithm") == "SAME"  # Paddle then ignores the dilations, but not all do
    type = "conv2d_transpose" if op.name.endswith("2d_transpose") else ""
    emit_regular(lowering, op, type, dilations=[1 if is_same else each for each in op.plain("dilations")])


@lowers("deformable_conv")
def deformable_conv(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, "deformable_conv" if op.operands[3] else "deformable_conv_v1")


@lowers("nearest_interp bilinear_interp bicubic_interp linear_interp trilinear_interp")
def interpolation(lowering: Lowering, op: Operation) -> None:
    """Sizes go before a scale, and a list of them before a tensor."""
    x, whole, listed, _ = op.operands
    names = ("out_d", "out_h", "out_w")[2 - len(dims_of(x)) :]
    sizes = sizes_of(lowering, listed or whole) if listed or whole else [*map(op.plain, names)]
    sides = dict(zip(names, as_attribute(sizes), strict=True))
    emit_regular(
        lowering, op, "", ["out_size", "size_tensor"], SizeTensor=as_tensors(lowering, sizes), **sides
    )


@lowers("pad3d")
def pad3d(lowering: Lowering, op: Operation) -> None:
    amounts = sizes_of(lowering, op.operands[1])
    emit_regular(lowering, op, paddings=as_attribute(amounts) if is_known(amounts) else [0] * 6)


@lowers("multiclass_nms3 distribute_fpn_proposals roi_align")
def with_counts(lowering: Lowering, op: Operation) -> None:
    """The legacy ops take each image's number of boxes only as int32."""
    counts = [lowering.cast(each, "int32") for each in lowering.variables(op.operands[-1])]
    emit_regular(lowering, op, RoisNum=counts)


@lowers("box_coder")
def box_coder(lowering: Lowering, op: Operation) -> None:
    neutral = [] if op.operands[1] else [1.0] * 4  # not every runtime does without variances
    emit_regular(lowering, op, variance=op.plain("variance") or neutral)
