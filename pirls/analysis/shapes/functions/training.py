"""Gradient ops and optimizer steps.

A gradient has the type of the operand that it belongs to: Paddle's autograd overwrites whatever the shape
function gave. A step gives back the parameter and its state, whose dtypes depend on mixed precision.
"""

from pirls.analysis.shapes.tensors import One, Output, Outputs, Result, Tensor, axis_in, infers

_MOST_STACKED = 4096  # a mistyped dim must not fill the memory


@infers(
    "GeneralUnaryGradInferMeta",
    "GeneralBinaryGradInferMeta",
    "GeneralTernaryGradInferMeta",
    "GeneralQuaternaryGradInferMeta",
    "GeneralQuinaryGradInferMeta",
    "LayerNormGradInferMeta",
    "PreluGradInferMeta",
    "SwiGLUGradInferMeta",
)
def of_each(*operands: Output) -> Outputs:
    return operands


@infers(
    "GradSameWithXInferMeta",
    "GatherNdGradInferMeta",
    "GumbelSoftmaxGradInferMeta",
    "InverseGradInferMeta",
    "pd_op.put_along_axis_grad",
    "MaxPoolWithIndexGradInferMeta",
    "NllLossGradInferMeta",
    "InstanceNormGradInferMeta",
)
def of_first(x: Tensor, *_: object) -> One:
    # Which operand gives the dtype varies, and they differ under mixed precision.
    return x.typed(None)


@infers(
    "BmmGradInferMeta",
    "ComplexGradInferMeta",
    "Conv2dTransposeGradInferMeta",
    "ConvTransposeGradInferMeta",
)
def of_first_two(x: Tensor, y: Tensor, *_: object) -> Outputs:
    return x.typed(None), y.typed(None)


@infers("EmbeddingGradInferMeta", "EmbeddingGradSparseInferMeta")
def of_weight(x: Tensor, weight: Tensor) -> One:
    return weight


@infers("CrossEntropyWithSoftmaxGradInferMeta")
def of_logits(label: Tensor, softmax: Tensor, *_: object) -> One:
    return softmax


@infers("TransposeGradInferMeta")
def transpose_grad(out_grad: Tensor, perm: tuple[int, ...]) -> One:
    if len(perm) != out_grad.rank:
        return None
    source = {
        axis_in(axis, out_grad.rank, "perm"): dim for axis, dim in zip(perm, out_grad.dims, strict=True)
    }
    return out_grad.shaped([source[axis] for axis in range(out_grad.rank)])


@infers("StackGradInferMeta")
def stack_grad(out_grad: Tensor, axis: int) -> list[Result] | None:
    dims = list(out_grad.dims)
    count = dims.pop(axis_in(axis, out_grad.rank))
    return [out_grad.shaped(dims)] * count if 0 < count <= _MOST_STACKED else None


def _step(param: Tensor, states: int) -> Outputs:
    return (param.typed(None),) * (1 + states)


@infers("SgdInferMeta", "ASGDInferMeta", "NAdamInferMeta", "RAdamInferMeta", "RpropInferMeta")
def parameter_only(param: Tensor, *_: object) -> Outputs:
    return _step(param, 0)


@infers("MomentumInferMeta", "AdagradInferMeta", "DecayedAdagradInferMeta", "RmspropInferMeta")
def with_one_state(param: Tensor, *_: object) -> Outputs:
    return _step(param, 1)


@infers("AdamInferMeta", "AdamwInferMeta", "AdamaxInferMeta", "AdadeltaInferMeta", "LambInferMeta")
def with_two_states(param: Tensor, *_: object) -> Outputs:
    return _step(param, 2)


@infers("CheckFiniteAndUnscaleInferMeta")
def check_finite_and_unscale(x: list[Tensor], scale: Tensor) -> tuple[list[Tensor], One]:
    return x, Result("bool", (1,))


@infers("UpdateLossScalingInferMeta")
def update_loss_scaling(x: list[Tensor], *_: object) -> Outputs:
    return x, Result(None, (1,)), Result("int32", (1,)), Result("int32", (1,))
