from functools import partial

import numpy as np

from tests.targets.building import case

GATES = {"LSTM": 4, "GRU": 3, "RNN_TANH": 1, "RNN_RELU": 1}


def layer(b, mode, layers, directions, has_lengths, dtype="float32"):
    steps, batch, size, hidden = b.shape(4)
    batches, numbers = (batch, batch + 1), partial(b.array, dtype=dtype)
    x = b.tensor([(steps, steps + 2), batches, size], numbers)
    states = [b.tensor([layers * directions, batches, hidden], numbers) for _ in range(1 + (mode == "LSTM"))]
    sizes = [hidden * directions if index else size for index in range(layers) for _ in range(directions)]
    shapes = [[GATES[mode] * hidden, columns] for each in sizes for columns in (each, hidden)]
    weights = [b.parameter(shape, dtype) for shape in shapes]
    biases = [b.parameter(shape[:1], dtype) for shape in shapes]
    lengths = None
    if has_lengths:
        lengths = b.tensor(
            [batches], lambda shape: np.int32([*b.array([shape[0] - 1], "int32", 1, steps), steps])
        )
    dropout_state = b.op("full", shape=[1], value=0.0, dtype="uint8", place="cpu")
    attributes = {"mode": mode, "input_size": size, "hidden_size": hidden, "num_layers": layers}
    operands = x, states, weights + biases, lengths, dropout_state
    out, _, last, _ = b.results(b.name, *operands, is_bidirec=directions == 2, is_test=True, **attributes)
    return [out, *b.results("builtin.split", last)]


@case("rnn", draws=4)
def whole(b):
    return layer(b, *b.pick(*((mode, 1, 1) for mode in GATES)), has_lengths=False)


@case("rnn", draws=2)
def deep(b):
    return layer(b, b.pick(*GATES), 2, 2, has_lengths=False)


@case("rnn", draws=2)
def saturated(b):
    outputs = layer(b, b.pick("RNN_TANH", "GRU"), 1, 1, has_lengths=False)
    for feed in (b.feed, b.later):
        feed["x_0"] = np.sign(feed["x_0"]) * 1000
    return outputs


@case("rnn_", draws=2)
def without_last_states(b):
    return layer(b, b.pick(*GATES), 2, 2, has_lengths=False)[0]


@case("rnn", draws=2)
def padded(b):
    return layer(b, b.pick(*GATES), b.draw.randint(1, 2), 2, has_lengths=True)
