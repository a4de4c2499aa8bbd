"""The layers of a network."""

from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.regular import emit_regular, regular
from pirls.targets.refusal import Unfaithful

regular("conv2d depthwise_conv2d conv2d_transpose pool2d layer_norm matmul softmax grid_sample")


@lowers("batch_norm batch_norm_")
def batch_norm(lowering: Lowering, op: Operation) -> None:
    x, mean, variance, scale, bias = op.operands
    lowering.emit(
        "batch_norm",
        {"X": x, "Mean": mean, "Variance": variance, "Scale": scale, "Bias": bias},
        {"Y": op.results[0], "MeanOut": mean, "VarianceOut": variance},
        is_test=True,
        use_global_stats=True,
        epsilon=op.attributes["epsilon"].plain(),
        data_layout=op.attributes["data_format"].plain(),
    )


@lowers("dropout")
def dropout(lowering: Lowering, op: Operation) -> None:
    if not op.attributes["is_test"].plain():
        raise Unfaithful("drops elements at random, as in training", "is_test")
    emit_regular(lowering, op, handled=["seed", "fix_seed"], seed=("int", 0), fix_seed=("boolean", False))


@lowers("nearest_interp")
def interpolation(lowering: Lowering, op: Operation) -> None:
    sizes = [lowering.cast(size, "int32") for size in lowering.variables(op.operands[2])]
    emit_regular(lowering, op, inputs={"SizeTensor": sizes})
