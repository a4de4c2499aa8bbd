"""Products, norms and the other layers of a network that have no window."""

from math import prod
from typing import Any

from pirls.ir.attributes import to_f32
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.regular import emit_regular
from pirls.targets.refusal import Unfaithful
from pirls.targets.rewriting import dims_of, dtype_of, is_channels_last

_LARGEST_EPSILON = to_f32(0.001)
_BY_CHANNEL = ("pd_op.batch_norm", "pd_op.batch_norm_", "pd_op.prelu", "pd_op.depthwise_conv2d")
_NOT_FUSED = ("pd_op.matmul", "pd_op.conv2d", "pd_op.layer_norm", "pd_op.softmax", "pd_op.transpose")


def _check_layer(lowering: Lowering, op: Operation) -> None:
    if (dtype := dtype_of(op.results[0])) != "float32":
        raise Unfaithful(f"works on {dtype}, and is converted only for float32")
    if lowering.target != "paddle2" and is_channels_last(op):
        raise Unfaithful("has its channels last, which this target does not heed", "data_format")
    if any(result.uses for result in op.results[1:]) and (
        lowering.target != "paddle2" or "with_index" not in op.name
    ):
        raise Unfaithful("has more than its first result in use")


def emit_layer(lowering: Lowering, op: Operation, type: str = "", /, **given: Any) -> None:
    _check_layer(lowering, op)
    emit_regular(lowering, op, type, **given)


@lowers("embedding")
def layer(lowering: Lowering, op: Operation) -> None:
    if not dims_of(op.operands[0]):
        raise Unfaithful("works on a tensor without dims")
    emit_layer(lowering, op)


@lowers("softmax")
def softmax(lowering: Lowering, op: Operation) -> None:
    x, axis = op.operands[0], op.plain("axis")
    shift = x.op.operands[1] if x and x.op.name == "pd_op.subtract" else None
    is_shifted = shift and shift.op.name in ("pd_op.max", "pd_op.reshape")  # as the rewrite leaves it
    if lowering.target == "lite" and dims_of(x) and axis not in (-1, len(dims_of(x)) - 1) and not is_shifted:
        raise Unfaithful("is along an inner axis, for which this target subtracts the wrong maximum", "axis")
    layer(lowering, op)


@lowers("log_softmax")
def log_softmax(lowering: Lowering, op: Operation) -> None:
    if lowering.target == "lite":
        raise Unfaithful("is inexact there for values that are far apart")
    layer(lowering, op)


@lowers("matmul")
def matmul(lowering: Lowering, op: Operation) -> None:
    x, y = map(dims_of, op.operands)
    if lowering.target == "lite" and min(len(x), len(y)) < 2:
        raise Unfaithful("multiplies by a vector")
    is_broadcast = [dim == 1 for dim in x[:-2]] != [dim == 1 for dim in y[:-2]]
    if lowering.target == "lite" and min(len(x), len(y)) > 2 and is_broadcast:
        raise Unfaithful("broadcasts one batch of matrices to another")
    if lowering.target == "openvino" and len(x) == 2 < len(y):
        raise Unfaithful("broadcasts one matrix to a batch of them")
    ranks = (len(dims_of(user.results[0])) for user in op.results[0].uses if user.name == "pd_op.add")
    if lowering.target == "openvino" and len(y) == 2 and max(ranks, default=0) > len(x):
        raise Unfaithful("is followed by a bias of more dims, which this target drops")
    if lowering.target == "openvino" and len(y) == 2 < len(x) and _meets_numbers_by_channel(op.results[0]):
        raise Unfaithful(
            "is followed by numbers for each channel, which this target applies to the last axis"
        )
    emit_layer(lowering, op)


def _meets_numbers_by_channel(product: Value) -> bool:
    """Through the ops on single elements, all of which OpenVINO fuses into a dense layer."""
    reached = [product]
    for value, user in ((each, op) for each in reached for op in each.uses):
        if user.name in _BY_CHANNEL:
            return True
        if user.name in _NOT_FUSED or not user.results:
            continue
        if user.results[0].type is value.type:
            shapes = (x.type.dims for x in user.operands if x and isinstance(x.type, DenseTensor))
            if any(dims[-1:] == (1,) and max(dims) == prod(dims) > 1 for dims in shapes):
                return True
        elif user.name != "pd_op.reshape" or dims_of(user.results[0])[-1:] != dims_of(value)[-1:]:
            continue  # it drops reshapes around the layer
        reached += {user.results[0]} - {*reached}
    return False


def _check_affine(lowering: Lowering, op: Operation) -> None:
    if lowering.target != "paddle2" and None in op.operands:
        raise Unfaithful("lacks a scale or a bias, which this target needs")


@lowers("batch_norm batch_norm_")
def batch_norm(lowering: Lowering, op: Operation) -> None:
    x, mean, variance, scale, bias = op.operands
    given = op.plain_attributes()
    if not given["use_global_stats"] and (given["trainable_statistics"] or not given["is_test"]):
        raise Unfaithful("takes its statistics from the batch, as in training", "use_global_stats")
    if lowering.target == "paddle2" and given["epsilon"] > _LARGEST_EPSILON:
        raise Unfaithful("has an `epsilon` above 0.001", "epsilon")
    _check_layer(lowering, op)
    _check_affine(lowering, op)
    lowering.emit(
        "batch_norm",
        {"X": x, "Mean": mean, "Variance": variance, "Scale": scale, "Bias": bias},
        {"Y": op.results[0], "MeanOut": mean, "VarianceOut": variance},
        is_test=True,
        use_global_stats=True,
        epsilon=given["epsilon"],
        data_layout="NHWC" if is_channels_last(op) else "NCHW",
    )


@lowers("layer_norm group_norm instance_norm")
def norm(lowering: Lowering, op: Operation) -> None:
    if op.name == "pd_op.layer_norm":
        _check_affine(lowering, op)
    elif lowering.target == "lite" and len(dims_of(op.operands[0])) != 4:
        raise Unfaithful("works on what is not a batch of images")
    emit_layer(lowering, op)


@lowers("dropout")
def dropout(lowering: Lowering, op: Operation) -> None:
    """Readers drop one that does nothing, and its result's name with it. So a rewrite takes them all."""
    if not op.plain("is_test"):
        raise Unfaithful("drops elements at random, as in training", "is_test")
    raise Unfaithful("drops nothing at inference")
