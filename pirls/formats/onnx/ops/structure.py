"""Inputs, outputs, parameters, constants and vectors."""

from math import prod

from pirls.dialects.roles import FETCH, PARAMETER, given_name
from pirls.formats.onnx.graph import Tensor
from pirls.formats.onnx.lowering import Lowered, Lowering, lowers
from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Operation

_MOST_LISTED = 1 << 16  # equal elements that are stored, and not made when the model runs


@lowers("data feed")
def data(g: Lowering, op: Operation) -> Tensor:
    g.graph.inputs.append(tensor := Tensor(g, dtype_of(op.results[0]), name=given_name(op)))
    g.ports[tensor] = op.results[0]
    return tensor


@lowers(PARAMETER)
def parameter(g: Lowering, op: Operation) -> Tensor | None:
    return g.parameters.get(given_name(op))


@lowers("fetch")
def fetch(g: Lowering, op: Operation) -> Tensor:
    assert op.name == FETCH and op.operands[0]
    tensor = given = g[op.operands[0]]
    if tensor not in g.graph.inputs or tensor.name != given_name(op):
        tensor = g.shaped(g("Identity", tensor), tensor.dims) if tensor.name or not tensor.node else tensor
        tensor.name = given_name(op)
    g.graph.outputs.append(tensor)
    g.ports[tensor] = op.operands[0]
    return given


@lowers("assign share_data share_data_ builtin.shadow_output")
def same(g: Lowering, op: Operation) -> Tensor:
    return g[op.operands[0]]


@lowers("builtin.combine")
def combine(g: Lowering, op: Operation) -> list[Tensor]:
    return g.operands(op)


@lowers("builtin.split builtin.slice")
def elements(g: Lowering, op: Operation) -> Lowered:
    return tuple(g.operands(op)[op.plain("index") or 0 :])


@lowers("full")
def full(g: Lowering, op: Operation) -> Tensor:
    """What a loop or a branch is yet to set is declared with the type that it will have."""
    [out], number = op.results, op.plain("value")
    dims = op.plain("shape") if len(op.plain("shape")) == len(dims_of(out)) else [1] * len(dims_of(out))
    if prod(dims) > _MOST_LISTED:
        return g.filled(number, dtype_of(out), dims)
    return g.constant([number] * prod(dims), dtype_of(out), dims)


@lowers("full_int_array assign_value")
def listed(g: Lowering, op: Operation) -> Tensor:
    numbers = op.plain("values" if "values" in op.attributes else "value")
    return g.constant(numbers, dtype_of(op.results[0]), op.plain("shape"))


@lowers("full_like full_with_tensor")
def filled(g: Lowering, op: Operation) -> Tensor:
    dtype, (first, second) = dtype_of(op.results[0]), op.operands
    if op.name == "pd_op.full_like":
        return g.filled(g.scalar(second, dtype), dtype, g.shape(g[first]))
    return g.filled(g.scalar(first, dtype), dtype, g.extent_list(second))


@lowers("arange")
def arange(g: Lowering, op: Operation) -> Tensor:
    return g("Range", *(g.scalar(each, dtype_of(op.results[0])) for each in op.operands))


@lowers("shape shape64")
def shape(g: Lowering, op: Operation) -> Tensor:
    return g.cast(g.shape(g[op.operands[0]]), dtype_of(op.results[0]))


@lowers("multinomial")
def multinomial(g: Lowering, op: Operation) -> Tensor:
    x, [count] = g[op.operands[0]], g.form(op).integers("num_samples")
    logits = g("Log", g.unsqueeze(x, *range(2 - len(x.dims or ()))))
    drawn = g.cast(g("Multinomial", logits, dtype="int32", sample_size=count), "int64")
    return drawn if len(x.dims or ()) == 2 else g.gather(drawn, 0)
