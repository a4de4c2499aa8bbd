"""Optimizer steps. They give back the parameter and its state, whose dtypes depend on mixed precision."""

from pirls.analysis.shapes.tensors import One, Outputs, Result, Tensor, infers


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
