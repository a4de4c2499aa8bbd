"""Normalisation layers."""

from pirls.analysis.shapes.functions.windows import image_parts
from pirls.analysis.shapes.operands import require_rank
from pirls.analysis.shapes.tensors import (
    Conflict,
    Outputs,
    Result,
    Tensor,
    axis_in,
    differ,
    infers,
    product,
    require_at_least,
)
from pirls.ir.attributes import to_f32


def _statistics_dtype(x: Tensor) -> str:
    return "float32" if x.dtype in ("float16", "bfloat16") else x.dtype


def _check_weights(count: int, what: str, **weights: Tensor | None) -> None:
    for name, weight in weights.items():
        if weight and weight.rank == 1 and count and differ(weight.dims[0], count):
            raise Conflict(f"the input has {count} {what}, but `{name}` has {weight.dims[0]}")


@infers("BatchNormInferMeta")
def batch_norm(
    x: Tensor,
    mean: Tensor,
    variance: Tensor,
    scale: Tensor | None,
    bias: Tensor | None,
    is_test: bool,
    momentum: float,
    epsilon: float,
    layout: str,
    *_: object,
) -> Outputs:
    require_rank(2, 3, 4, 5, x=x)
    channels = x.dims[1] if layout == "NCHW" else x.dims[-1]
    if layout not in ("NCHW", "NHWC") or 0 in x.dims:
        return x
    if scale and bias:
        _check_weights(channels, "channels", scale=scale, bias=bias)
    if is_test:
        _check_weights(channels, "channels", mean=mean, variance=variance)
    running = Result(None, [channels])
    saved = Result(None, None) if is_test else running
    return x, running, running, saved, saved


@infers("LayerNormInferMeta")
def layer_norm(x: Tensor, scale: Tensor | None, bias: Tensor | None, epsilon: float, axis: int) -> Outputs:
    if axis >= x.rank or (axis <= 0 and x.rank > 1):
        raise Conflict(f"begin_norm_axis {axis} is out of range for {x.rank} dims", "begin_norm_axis")
    if not 0 <= to_f32(epsilon) <= to_f32(0.001):
        raise Conflict(f"`epsilon` must be from 0 to 0.001, not {epsilon:g}", "epsilon")
    if axis <= 0:
        return x
    _check_weights(product(x.dims[axis:]), f"values from dim {axis} on", scale=scale, bias=bias)
    statistics = Result(_statistics_dtype(x), x.dims[:axis])
    return x, statistics, statistics


@infers("GroupNormInferMeta")
def group_norm(
    x: Tensor, scale: Tensor | None, bias: Tensor | None, epsilon: float, groups: int, layout: str
) -> Outputs:
    require_at_least(1, "groups", groups)
    if layout in ("NCHW", "NHWC"):
        channels = image_parts(x, layout)[1]
        _check_weights(channels, "channels", scale=scale, bias=bias)
        if channels > 0 and channels % groups:
            raise Conflict(f"{channels} channels do not divide into {groups} groups", "groups")
    statistics = Result(_statistics_dtype(x), [x.dims[0], groups])
    return x, statistics, statistics


@infers("InstanceNormInferMeta")
def instance_norm(x: Tensor, scale: Tensor | None, bias: Tensor | None, epsilon: float) -> Outputs:
    require_rank(2, 3, 4, 5, x=x)
    _check_weights(x.dims[1], "channels", scale=scale, bias=bias)
    statistics = Result(_statistics_dtype(x), [product(x.dims[:2])] if 0 not in x.dims else None)
    return x, statistics, statistics


@infers("RmsNormInferMeta", "FusedRmsNormQuantInferMeta", "FusedLayerNormInferMeta")
def quantising_norm(x: Tensor, *rest: object) -> Outputs:
    match rest:
        case (_, _, Tensor() as weight, _, _, int(axis), *_) if axis > 0:
            _check_weights(product(x.dims[axis:]), f"values from dim {axis} on", norm_weight=weight)
    return x.typed(None)


@infers("SpectralNormInferMeta")
def spectral_norm(x: Tensor, u: Tensor, v: Tensor, dim: int, power_iters: int, epsilon: float) -> Outputs:
    if dim not in (0, 1):
        raise Conflict(f"`dim` must be 0 or 1, not {dim}", "dim")
    require_at_least(0, "power_iters", power_iters)
    _check_weights(x.dims[dim], "rows", u=u)
    _check_weights(product(x.dims[:dim] + x.dims[dim + 1 :]), "columns", v=v)
    return x


@infers("NormInferMeta")
def l2_normalize(x: Tensor, axis: int, epsilon: float, is_test: bool) -> Outputs:
    axis = axis_in(axis, x.rank)
    return x, None if is_test else x.shaped([1 if at == axis else dim for at, dim in enumerate(x.dims)])
