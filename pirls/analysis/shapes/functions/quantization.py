"""Ops that quantise a tensor, or pretend to."""

from pirls.analysis.shapes.tensors import Conflict, Outputs, Result, Tensor, infers


@infers(
    "FakeDequantizeMaxAbsInferMeta",
    "FakeChannelWiseDequantizeMaxAbsInferMeta",
    "DequantizeAbsMaxInferMeta",
    "DequantizeLogInferMeta",
)
def converted(x: Tensor, *_: object) -> Outputs:
    return x.typed(None)


@infers("QuantizeLinearInferMeta")
def linear(x: Tensor, *rest: object) -> Outputs:
    axis, bits, *_ = (each for each in rest if isinstance(each, int))
    if axis not in (-1, 0, 1):
        raise Conflict(f"`quant_axis` must be -1, 0 or 1, not {axis}", "quant_axis")
    if not 1 <= bits <= 16:
        raise Conflict(f"`bit_length` must be from 1 to 16, not {bits}", "bit_length")
    return converted(x)


@infers(
    "FakeQuantizeAbsMaxInferMeta",
    "FakeQuantizeRangeAbsMaxInferMeta",
    "FakeQuantOrWithDequantMovingAverageAbsMaxInferMeta",
)
def with_one_scale(x: Tensor, *_: object) -> Outputs:
    return x.typed(None), Result(None, [1])


@infers("FakeChannelWiseQuantizeAbsMaxInferMeta", "FakeChannelWiseQuantizeDequantizeAbsMaxInferMeta")
def with_channel_scales(x: Tensor, bits: int, rounding: int, axis: int, *_: object) -> Outputs:
    return x.typed(None), Result(None, [x.dims[axis]])
