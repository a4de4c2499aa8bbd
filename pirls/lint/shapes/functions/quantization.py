"""Ops that quantise a tensor, or pretend to."""

from pirls.lint.shapes.tensors import Outputs, Result, Tensor, infers


@infers(
    "QuantizeLinearInferMeta",
    "FakeDequantizeMaxAbsInferMeta",
    "FakeChannelWiseDequantizeMaxAbsInferMeta",
    "DequantizeAbsMaxInferMeta",
    "DequantizeLogInferMeta",
)
def converted(x: Tensor, *_: object) -> Outputs:
    return x.typed(None)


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
