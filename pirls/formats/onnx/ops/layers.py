"""Products, norms and recurrent layers."""

from collections.abc import Sequence
from math import prod

from pirls.formats.onnx.graph import Tensor
from pirls.formats.onnx.lowering import Lowered, Lowering, lowers
from pirls.formats.onnx.weights import regrouped
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation

# Each mode's node, and which of Paddle's gates comes at each of ONNX's places.
_CELLS = {
    "LSTM": ("LSTM", (0, 3, 1, 2)),
    "GRU": ("GRU", (1, 0, 2)),
    "RNN_TANH": ("RNN", (0,)),
    "RNN_RELU": ("RNN", (0,)),
}


@lowers("matmul")
def matmul(g: Lowering, op: Operation) -> Tensor:
    """A vector becomes a matrix, since ONNX Runtime fuses a transposition beside one wrongly."""

    def matrix(x: Tensor, flag: str, new_axis: int) -> Tensor:
        if (rank := len(x.dims or ())) == 1:
            return g.unsqueeze(x, new_axis)
        return g.transpose(x, *range(rank - 2), rank - 1, rank - 2) if op.plain(flag) else x

    out = g("MatMul", *map(matrix, g.operands(op), ("transpose_x", "transpose_y"), (0, 1)))
    added = [axis for axis, value in zip((-2, -1), op.operands, strict=True) if len(dims_of(value)) == 1]
    return g.along("Squeeze", out, added) if added else out


@lowers("batch_norm batch_norm_")
def batch_norm(g: Lowering, op: Operation) -> Tensor:
    x, mean, variance, scale, bias = g.operands(op)
    return g("BatchNormalization", x, scale, bias, mean, variance, epsilon=op.plain("epsilon"))


@lowers("layer_norm")
def layer_norm(g: Lowering, op: Operation) -> Tensor:
    x, rank = g[op.operands[0]], len(dims_of(op.operands[0]))
    axes = range(op.plain("begin_norm_axis") % rank - rank, 0)
    scale, bias = (
        g.reshape(g[each], g.sizes(x)[axes[0] :]) if axes[1:] else g[each] for each in op.operands[1:]
    )
    if g.opset >= 17:
        return g("LayerNormalization", x, scale, bias, axis=axes[0], epsilon=op.plain("epsilon"))
    centred = x - g.along("ReduceMean", x, axes)
    spread = g("Sqrt", g.along("ReduceMean", g("Pow", centred, 2), axes) + op.plain("epsilon"))
    return centred / spread * scale + bias


def _normalised(g: Lowering, op: Operation, x: Tensor, count: int, *given: Tensor | None) -> Tensor:
    scale, bias = (each or g.constant([n] * count, x.dtype) for each, n in zip(given, (1, 0), strict=True))
    return g("InstanceNormalization", x, scale, bias, epsilon=op.plain("epsilon"))


@lowers("instance_norm")
def instance_norm(g: Lowering, op: Operation) -> Tensor:
    x, *given = op.operands
    return _normalised(g, op, g[x], dims_of(x)[1], *(g[each] if each else None for each in given))


@lowers("group_norm")
def group_norm(g: Lowering, op: Operation) -> Tensor:
    x, groups, by_channel = (
        g[op.operands[0]],
        op.plain("groups"),
        [-1, *[1] * (len(dims_of(op.operands[0])) - 2)],
    )
    out = g("Reshape", _normalised(g, op, g.reshape(x, [0, groups, -1]), groups, None, None), g.shape(x))
    for type, value in zip(("Mul", "Add"), op.operands[1:], strict=True):
        out = g(type, out, g.reshape(g[value], by_channel)) if value else out
    return out


@lowers("rnn rnn_")
def rnn(g: Lowering, op: Operation) -> Lowered:
    """Paddle lists two matrices for each layer and direction, and then as many biases."""
    x, states, weights = g[op.operands[0]], g.parts(op.operands[1]), g.parts(op.operands[2])
    (type, gates), ways, layers = _CELLS[op.plain("mode")], 1 + op.plain("is_bidirec"), op.plain("num_layers")
    lengths = g.cast(g[op.operands[3]], "int32") if op.operands[3] else None
    attributes = {
        "hidden_size": op.plain("hidden_size"),
        "direction": "bidirectional" if ways == 2 else "forward",
    }
    attributes |= {"linear_before_reset": 1} if type == "GRU" else {}
    attributes |= {"activations": ["Relu"] * ways} if op.plain("mode") == "RNN_RELU" else {}
    lasts = []
    for layer in range(layers):
        own = slice(2 * ways * layer, 2 * ways * (layer + 1))
        matrices, biases = weights[own], weights[len(weights) // 2 :][own]
        packed = [_packed(g, parts, gates, ways) for parts in (matrices[::2], matrices[1::2], biases)]
        firsts = [
            g.slice(each, 0, layer * ways, (layer + 1) * ways) if layers > 1 else each for each in states
        ]
        steps, *last = g.several(
            type, [x.dtype] * (1 + len(states)), x, *packed, lengths, *firsts, **attributes
        )
        x = g("Reshape", g.transpose(steps, 0, 2, 1, 3), [0, 0, -1])
        lasts.append(last)
    return x, None, [g.concat(each, 0) for each in zip(*lasts, strict=True)]


def _packed(g: Lowering, parts: Sequence[Tensor], gates: Sequence[int], ways: int) -> Tensor:
    """Puts the gates in ONNX's order, and the directions along the first axis."""
    rows, *columns = parts[0].dims or ()
    dims = [ways, rows * len(parts) // ways, *columns]
    if all(part.weight for part in parts):
        return regrouped(parts, gates, dims)
    blocks = [
        g.gather(g.reshape(part, [len(gates), prod(part.dims or ()) // len(gates)]), gates) for part in parts
    ]
    return g.reshape(g.concat(blocks, 0), dims)
