"""Normalisation layers."""

from pirls.lint.shapes.functions.windows import image_parts
from pirls.lint.shapes.tensors import Conflict, Outputs, Result, Tensor, axis_in, differ, infers, product


def _statistics_dtype(x: Tensor) -> str:
    return "float32" if x.dtype in ("float16", "bfloat16") else x.dtype


def _check_weights(count: int, what: str, **weights: Tensor | None) -> None:
    for name, weight in weights.items():
        if weight and weight.rank == 1 and count and weight.dims[0] and differ(weight.dims[0], count):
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
    channels = x.dims[1] if layout == "NCHW" else x.dims[-1]
    if layout not in ("NCHW", "NHWC") or 0 in x.dims:
        return x
    if scale and bias:
        _check_weights(channels, "channels", scale=scale, bias=bias)
    running = Result(None, [channels])
    saved = Result(None, None) if is_test else running
    return x, running, running, saved, saved


@infers("LayerNormInferMeta")
def layer_norm(x: Tensor, scale: Tensor | None, bias: Tensor | None, epsilon: float, axis: int) -> Outputs:
    if not 0 < axis < x.rank:
        return x
    _check_weights(product(x.dims[axis:]), f"values from dim {axis} on", scale=scale, bias=bias)
    statistics = Result(_statistics_dtype(x), x.dims[:axis])
    return x, statistics, statistics


@infers("GroupNormInferMeta")
def group_norm(
    x: Tensor, scale: Tensor | None, bias: Tensor | None, epsilon: float, groups: int, layout: str
) -> Outputs:
    if layout in ("NCHW", "NHWC"):
        _check_weights(image_parts(x, layout)[1], "channels", scale=scale, bias=bias)
    statistics = Result(_statistics_dtype(x), [x.dims[0], groups])
    return x, statistics, statistics


@infers("InstanceNormInferMeta")
def instance_norm(x: Tensor, scale: Tensor | None, bias: Tensor | None, epsilon: float) -> Outputs:
    _check_weights(x.dims[1], "channels", scale=scale, bias=bias)
    statistics = Result(_statistics_dtype(x), [product(x.dims[:2])] if 0 not in x.dims else None)
    return x, statistics, statistics


@infers("RmsNormInferMeta", "FusedRmsNormQuantInferMeta", "FusedLayerNormInferMeta")
def quantising_norm(x: Tensor, *_: object) -> Outputs:
    return x.typed(None)


@infers("SpectralNormInferMeta")
def spectral_norm(x: Tensor, *_: object) -> Outputs:
    return x


@infers("NormInferMeta")
def l2_normalize(x: Tensor, axis: int, epsilon: float, is_test: bool) -> Outputs:
    axis = axis_in(axis, x.rank)
    return x, None if is_test else x.shaped([1 if at == axis else dim for at, dim in enumerate(x.dims)])
