"""Ops that resize, pad or rearrange an image."""

from pirls.ir.attributes import to_f32
from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.ops.layers import emit_layer
from pirls.targets.legacy.sizes import as_attribute, as_tensors, is_known, sizes_of
from pirls.targets.refusal import Unfaithful
from pirls.targets.resizing import is_scaled_unevenly, shrinks_to_a_pixel
from pirls.targets.rewriting import dims_of

_CENTRING = ("pd_op.linear_interp", "pd_op.trilinear_interp")  # for a lone pixel, in Paddle 3.3 but not 2.6
_STEPPING_BY_SIZES = {
    "lite": ("pd_op.bilinear_interp", "pd_op.nearest_interp"),
    "openvino": ("pd_op.bilinear_interp",),  # only where a side comes out as 1
}

lowers("pad pixel_shuffle pixel_unshuffle channel_shuffle unfold")(emit_layer)


@lowers("nearest_interp bilinear_interp bicubic_interp linear_interp trilinear_interp")
def interpolation(lowering: Lowering, op: Operation) -> None:
    """Sizes go before a scale, and a list of them before a tensor."""
    x, whole, listed, computed_scale = op.operands
    given, rank = op.plain_attributes(), len(dims_of(x)) - 2
    names = ("out_d", "out_h", "out_w")[-rank:]
    scale = [] if listed or whole else given["scale"]
    if given["data_format"] not in ("NCHW", "NHWC"):
        raise Unfaithful("has a `data_format` that Paddle's releases read differently", "data_format")
    if given["interp_method"] != op.name.removeprefix("pd_op.").removesuffix("_interp"):
        raise Unfaithful("has an `interp_method` other than its name says", "interp_method")
    if any(to_f32(factor) != factor for factor in scale):
        raise Unfaithful("has a `scale` that float32 cannot hold, which changes sizes or pixels", "scale")
    if computed_scale and lowering.target != "paddle2":
        raise Unfaithful("has a `scale` that is computed")
    if (listed or whole) and (computed_scale or given["scale"]):
        raise Unfaithful("has both sizes and a `scale`", "scale")
    sizes = sizes_of(lowering, listed or whole) if listed or whole else [given[name] for name in names]
    _check_places(lowering, op)
    is_enlarged = scale and min(scale) >= 1 and not any(factor % 1 for factor in scale)
    if lowering.target == "openvino" and "nearest" in op.name and (given["align_corners"] or not is_enlarged):
        raise Unfaithful("picks other pixels there, unless it enlarges by a whole factor")
    emit_layer(
        lowering,
        op,
        inputs={"SizeTensor": as_tensors(lowering, sizes)},
        handled=["out_size", "size_tensor"],
        **dict(zip(names, as_attribute(sizes), strict=True)),
    )


def _check_places(lowering: Lowering, op: Operation) -> None:
    if (lowering.target == "openvino" or op.name in _CENTRING) and shrinks_to_a_pixel(op):
        raise Unfaithful("resizes to one pixel, for which this target picks another")
    if op.name in _STEPPING_BY_SIZES.get(lowering.target, ()) and is_scaled_unevenly(op):
        raise Unfaithful(
            "has a `scale` that may not give whole sizes, which this target rounds otherwise", "scale"
        )


@lowers("grid_sample")
def grid_sample(lowering: Lowering, op: Operation) -> None:
    if op.plain("mode") != "bilinear":
        raise Unfaithful("takes the nearest pixel, and readers break ties differently", "mode")
    if lowering.target != "paddle2" and len(dims_of(op.operands[0])) != 4:
        raise Unfaithful("samples a volume")
    emit_layer(lowering, op)


@lowers("pad3d")
def pad3d(lowering: Lowering, op: Operation) -> None:
    given, amounts = op.plain_attributes(), sizes_of(lowering, op.operands[1])
    if lowering.target == "lite" and given["mode"] == "constant" and given["pad_value"]:
        raise Unfaithful("pads with a number other than 0, which this target gets wrong", "pad_value")
    if lowering.target == "openvino" and given["mode"] == "circular":
        raise Unfaithful("has the `mode` circular, which this target lacks", "mode")
    if lowering.target != "paddle2" and not is_known(amounts):
        raise Unfaithful("has `paddings` that are computed")
    if is_known(amounts) and min(as_attribute(amounts)) < 0:
        raise Unfaithful("has negative `paddings`")
    emit_layer(lowering, op, paddings=as_attribute(amounts) if is_known(amounts) else [0] * 6)
