"""Losses and metrics."""

from pirls.lint.shapes.tensors import UNKNOWN, Outputs, Result, Tensor, axis_in, infers


@infers("CrossEntropyWithSoftmaxInferMeta")
def softmax_cross_entropy(
    logits: Tensor, label: Tensor, soft: bool, softmax: bool, stable: bool, ignored: int, axis: int
) -> Outputs:
    axis = axis_in(axis, logits.rank)
    return logits, logits.shaped([1 if at == axis else dim for at, dim in enumerate(logits.dims)])


@infers("MarginCrossEntropyInferMeta")
def margin_cross_entropy(logits: Tensor, *_: object) -> Outputs:
    return logits, logits.shaped([*logits.dims[:-1], 1])


@infers("BCELossInferMeta", "SigmoidCrossEntropyWithLogitsInferMeta")
def loss_per_element(x: Tensor, *_: object) -> Outputs:
    return x


@infers("LogLossInferMeta", "HingeLossInferMeta")
def loss_per_row(x: Tensor, *_: object) -> Outputs:
    return x.shaped([x.dims[0], 1])


@infers("HuberLossInferMeta")
def huber_loss(x: Tensor, label: Tensor, *_: object) -> Outputs:
    return Result(None, label.dims), Result(None, label.dims)


@infers("KLDivInferMeta")
def kl_divergence(x: Tensor, label: Tensor, reduction: str, *_: object) -> Outputs:
    return x if reduction == "none" else x.shaped([])


@infers("NllLossRawInferMeta")
def nll_loss(x: Tensor, label: Tensor, weight: Tensor | None, ignored: int, reduction: str) -> Outputs:
    return x.shaped([x.dims[0], *x.dims[2:]] if reduction == "none" else []), x.shaped([])


@infers("IdentityLossInferMeta")
def identity_loss(x: Tensor, reduction: int) -> Outputs:
    unreduced = 2
    return x if reduction == unreduced else x.shaped([])


@infers("HSigmoidLossInferMeta")
def hierarchical_sigmoid_loss(x: Tensor, *_: object) -> Outputs:
    return x.shaped([x.dims[0], 1])


@infers("WarpctcInferMeta")
def ctc_loss(logits: Tensor, label: Tensor, lengths: Tensor | None, *_: object) -> Outputs:
    return logits.shaped([logits.dims[1] if lengths else UNKNOWN, 1])


@infers("AccuracyInferMeta")
def accuracy(x: Tensor, *_: object) -> Outputs:
    return Result(None, []), Result(None, []), Result(None, [])
