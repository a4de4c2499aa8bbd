"""Quantization to int8. Paddle keeps the integers in floats, and its scale is the size of the whole range."""

from array import array

from pirls.formats.onnx.graph import Tensor
from pirls.formats.onnx.lowering import Lowering, lowers
from pirls.formats.onnx.weights import derived, numbers_in
from pirls.ir.operations import Operation

_STEPS = 127


def _node(g: Lowering, type: str, op: Operation, x: Tensor, dtype: str) -> Tensor:
    scale, axis = g[op.operands[1]], op.plain("quant_axis")
    sizes = [number / _STEPS or 1e-30 for number in numbers_in(scale)[: None if axis >= 0 else 1]]
    dims = [len(sizes)] if axis >= 0 else []
    steps = Tensor(g, "float32", dims, scale.name, numbers=tuple(sizes))
    return g(
        type,
        x,
        steps,
        g.constant([0] * len(sizes), "int8", dims),
        dtype=dtype,
        **{"axis": axis} if dims else {},
    )


@lowers("quantize_linear quantize_linear_")
def quantize(g: Lowering, op: Operation) -> Tensor:
    x = g[op.operands[0]]
    return x if op.plain("only_observer") else g.cast(_node(g, "QuantizeLinear", op, x, "int8"), x.dtype)


@lowers("dequantize_linear dequantize_linear_")
def dequantize(g: Lowering, op: Operation) -> Tensor:
    x = g[op.operands[0]]
    if op.plain("only_observer"):
        return x
    if integers := _as_int8(x):
        return _node(g, "DequantizeLinear", op, integers, "float32")
    scale, axis, rank = g[op.operands[1]], op.plain("quant_axis"), len(x.dims or ())
    return x * g.reshape(scale, [-1, *[1] * (rank - axis - 1)] if axis >= 0 else []) / _STEPS


def _as_int8(x: Tensor) -> Tensor | None:
    """The same tensor as int8, or None if it may hold other numbers."""
    source = x.node.inputs[0] if x.node and x.node.type == "Cast" else x
    if source and source.dtype == "int8":
        return source
    if not x.weight or not {*numbers_in(x)} <= {*range(-_STEPS - 1, _STEPS + 1)}:
        return None
    return derived(x, "int8", x.dims or (), lambda: iter([array("b", map(int, numbers_in(x))).tobytes()]))
