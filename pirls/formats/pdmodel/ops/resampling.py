"""Ops that resize, pad or rearrange an image."""

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.formats.pdmodel.sizes import as_attribute, as_tensors, is_known, sizes_of
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation

regular("pad pixel_shuffle pixel_unshuffle channel_shuffle unfold grid_sample")


@lowers("nearest_interp bilinear_interp bicubic_interp linear_interp trilinear_interp")
def interpolation(lowering: Lowering, op: Operation) -> None:
    """Sizes go before a scale, and a list of them before a tensor."""
    x, whole, listed, _ = op.operands
    names = ("out_d", "out_h", "out_w")[2 - len(dims_of(x)) :]
    sizes = sizes_of(lowering, listed or whole) if listed or whole else [*map(op.plain, names)]
    emit_regular(
        lowering,
        op,
        inputs={"SizeTensor": as_tensors(lowering, sizes)},
        handled=["out_size", "size_tensor"],
        **dict(zip(names, as_attribute(sizes), strict=True)),
    )


@lowers("pad3d")
def pad3d(lowering: Lowering, op: Operation) -> None:
    amounts = sizes_of(lowering, op.operands[1])
    emit_regular(lowering, op, paddings=as_attribute(amounts) if is_known(amounts) else [0] * 6)
