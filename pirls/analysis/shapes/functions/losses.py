"""Losses and metrics."""

from pirls.analysis.shapes.operands import (
    require_dims,
    require_dims_even_if_empty,
    require_dtype,
    require_fractional,
    require_rank,
)
from pirls.analysis.shapes.tensors import (
    UNKNOWN,
    Conflict,
    Outputs,
    Result,
    Tensor,
    axis_in,
    infers,
    replaced,
    require_one_dtype,
)


def _require_like(x: Tensor, label: Tensor) -> None:
    require_fractional(input=x)
    require_one_dtype(input=x, label=label)
    require_dims_even_if_empty(x.dims, label=label)


@infers("CrossEntropyWithSoftmaxInferMeta")
def softmax_cross_entropy(
    logits: Tensor, label: Tensor, soft: bool, softmax: bool, stable: bool, ignored: int, axis: int
) -> Outputs:
    axis = axis_in(axis, logits.rank)
    require_fractional(input=logits)
    if soft:
        require_one_dtype(input=logits, label=label)
    if label.rank == logits.rank:
        require_dims(logits.dims if soft else replaced(logits.dims, axis, 1), label=label)
    return logits, logits.shaped([1 if at == axis else dim for at, dim in enumerate(logits.dims)])


@infers("MarginCrossEntropyInferMeta")
def margin_cross_entropy(logits: Tensor, *_: object) -> Outputs:
    return logits, logits.shaped([*logits.dims[:-1], 1])


@infers("BCELossInferMeta", "SigmoidCrossEntropyWithLogitsInferMeta")
def loss_per_element(x: Tensor, label: Tensor, *_: object) -> Outputs:
    _require_like(x, label)
    return x


@infers("LogLossInferMeta", "HingeLossInferMeta")
def loss_per_row(x: Tensor, label: Tensor, *_: object) -> Outputs:
    _require_like(x, label)
    return x.shaped([x.dims[0], 1])


@infers("HuberLossInferMeta")
def huber_loss(x: Tensor, label: Tensor, *_: object) -> Outputs:
    _require_like(x, label)
    return Result(None, label.dims), Result(None, label.dims)


@infers("KLDivInferMeta")
def kl_divergence(x: Tensor, label: Tensor, reduction: str, *_: object) -> Outputs:
    _require_like(x, label)
    return x if reduction == "none" else x.shaped([])


@infers("NllLossRawInferMeta")
def nll_loss(x: Tensor, label: Tensor, weight: Tensor | None, ignored: int, reduction: str) -> Outputs:
    require_rank(2, 4, input=x)
    require_fractional(input=x)
    require_dtype("int64", label=label)
    require_one_dtype(input=x, weight=weight)
    require_dims_even_if_empty([x.dims[0], *(x.dims[2:] if x.rank == 4 else label.dims[1:])], label=label)
    require_dims(x.dims[1:2], weight=weight)
    return x.shaped([x.dims[0], *x.dims[2:]] if reduction == "none" else []), x.shaped([])


@infers("IdentityLossInferMeta")
def identity_loss(x: Tensor, reduction: int) -> Outputs:
    unreduced = 2
    require_fractional(x=x)
    if not 0 <= reduction <= unreduced:
        raise Conflict(f"`reduction` must be 0, 1 or 2, not {reduction}", "reduction")
    return x if reduction == unreduced else x.shaped([])


@infers("HSigmoidLossInferMeta")
def hierarchical_sigmoid_loss(x: Tensor, label: Tensor, *_: object) -> Outputs:
    require_dims_even_if_empty([x.dims[0], *label.dims[1:]], label=label)
    return x.shaped([x.dims[0], 1])


@infers("WarpctcInferMeta")
def ctc_loss(logits: Tensor, label: Tensor, lengths: Tensor | None, *_: object) -> Outputs:
    return logits.shaped([logits.dims[1] if lengths else UNKNOWN, 1])


@infers("AccuracyInferMeta")
def accuracy(x: Tensor, indices: Tensor, label: Tensor) -> Outputs:
    require_rank(2, x=x)
    require_dtype("int64", indices=indices, label=label)
    require_dims_even_if_empty([x.dims[0], 1], label=label)
    return Result(None, []), Result(None, []), Result(None, [])
