"""Draws a whole network: its inputs, 3 to 10 blocks, and its outputs."""

import paddle
from paddle import nn

from . import blocks, layers
from .network import Network, dims, need

FREQUENCIES = {
    blocks.convolution_unit: 16,
    blocks.linear_unit: 7,
    blocks.residual: 6,
    blocks.inception: 4,
    blocks.split: 3,
    blocks.skip: 6,
    blocks.pyramid: 3,
    blocks.squeeze_and_excite: 3,
    blocks.library_attention: 2,
    blocks.written_attention: 3,
    blocks.product: 4,
    blocks.matrix: 3,
    blocks.tied: 3,
    layers.activation: 6,
    layers.norm: 7,
    layers.affine: 4,
    layers.scale: 4,
    layers.pool: 6,
    layers.adaptive_pool: 2,
    layers.resize: 6,
    layers.pad: 3,
    layers.shuffle: 4,
    layers.transpose: 4,
    layers.reshape: 3,
    layers.subscript: 3,
    layers.rearrange: 2,
    layers.reduction: 3,
    layers.softmax: 3,
    layers.gate: 3,
    layers.recurrent: 2,
}
WORDS = 20


def network(seed):
    """Raises `Unfit` if the seed leads nowhere."""
    net = Network(seed)
    x, table = _start(net)
    results = []
    count = net.random.randint(3, 10)
    for block in net.random.choices([*FREQUENCIES], [*FREQUENCIES.values()], k=200):
        if y := net.attempt(block, x):
            results.append(x := y)
        if len(results) == count:
            break
    need(len(results) == count)
    if table and x.layout[-1] == "C" and x.channels == table.weight.shape[1]:
        x = net.step("x@embedding.T", lambda t: paddle.matmul(t, table.weight, transpose_y=True), x)
    inner = [each.index for each in net.values[len(net.specs) : x.index] if each.layout]
    net.outputs = [x.index, *net.random.sample(inner, min(len(inner), net.pick(0, 0, 0, 1, 1, 2)))]
    net.random.shuffle(net.outputs)
    net.eval()
    return net


def _start(net):
    """The first value, and the embedding that made it, if any."""
    layout = net.pick(*["NCHW"] * 13, *["NHWC"] * 3, *["NLC"] * 3, "NCL", "NCL", "NC", "NL", "NL")
    dynamic = net.pick("", "N", "NHWL", "NHWL", "NHWL", "HWL", "NWL")
    first = {"N": net.pick(1, 1, 2, 3), "C": net.pick(1, 3, 3, 4, 4, 8, 8, 16), "L": net.pick(5, 8, 12, 16)}
    first["H"] = net.pick(6, 7, 8, 8, 9, 12, 16)
    first["W"] = net.pick(first["H"], first["H"], 5, 8, 10, 14)
    second = {letter: size + net.pick(-2, 1, 2, 3, 4) for letter, size in first.items()}
    second["N"] = net.pick(*(size for size in (1, 2, 3) if size != first["N"]))
    declared = [None if letter in dynamic else first[letter] for letter in layout]
    shapes = [[(sizes if each in dynamic else first)[each] for each in layout] for sizes in (first, second)]
    if layout == "NL":
        ids = [net.numbers.randint(0, WORDS, shape).astype("int64") for shape in shapes]
        return _embedded(net, net.input("x", layout, declared, ids))
    inputs = [
        net.input(name, layout, declared, [net.numbers.normal(size=each).astype("f") for each in shapes])
        for name in net.pick("x", "x", "x", "x", "x", "xy")
    ]
    if len(inputs) == 1:
        return inputs[0], None
    return blocks.joined(net, inputs[0], blocks.branch(net, inputs[1], first["C"])), None


def _embedded(net, ids):
    width = net.pick(4, 8, 16)
    table = net.layer(nn.Embedding(WORDS, width, padding_idx=net.pick(None, 0)))
    x = net.step("Embedding", table, ids, layout="NLC")
    if net.chance(0.5):
        positions = net.layer(nn.Embedding(32, width))
        x = net.step("add_positions", lambda t: t + positions(paddle.arange(dims(t)[1])), x)
    return x, table
