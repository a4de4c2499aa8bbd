"""LSTM, GRU and simple recurrent layers. What the runtime's op cannot do becomes a loop over the steps."""

from collections.abc import Sequence
from typing import Any

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.model import Variable
from pirls.formats.pdmodel.ops.control_flow import assign, repeated
from pirls.formats.pdmodel.sizes import as_tensor, part_of, reshaped, shape_of
from pirls.formats.tensors import END
from pirls.ir.operations import Operation

_Several = Sequence[Variable]
_ATTRIBUTES = ("mode", "input_size", "hidden_size", "num_layers", "is_bidirec")
_ACTIVATIONS = {"RNN_TANH": "tanh", "RNN_RELU": "relu"}


@lowers("rnn rnn_")
def rnn(lowering: Lowering, op: Operation) -> None:
    x, states, weights, lengths, _ = op.operands
    out, _, last_states, _ = op.results
    if lowering.conventions.has_rnn(op):
        attributes = {name: op.plain(name) for name in _ATTRIBUTES}
        inputs = {"Input": x, "PreState": states, "WeightList": weights, "SequenceLength": lengths}
        scratch = {name: lowering.new("uint8", [-1]) for name in ("DropoutState", "Reserve")}
        lowering.emit("rnn", **inputs, Out=out, State=last_states, **scratch, is_test=True, **attributes)
    else:
        _Loops(lowering, op).emit()


class _Loops:
    """One loop for each layer and direction. All its floats have the axes step, batch and feature."""

    def __init__(self, lowering: Lowering, op: Operation) -> None:
        self._lowering, self._op = lowering, op
        self._mode: str = op.plain("mode")
        self._x = lowering.variable(op.operands[0])
        self._steps = part_of(lowering, shape_of(lowering, self._x), 0, 1)
        self._lengths = [
            reshaped(lowering, lowering.cast(lengths, "int32"), [1, -1, 1])
            for lengths in lowering.variables(op.operands[3])
        ]

    def emit(self) -> None:
        lowering, op = self._lowering, self._op
        parameters, ways = lowering.variables(op.operands[2]), 1 + op.plain("is_bidirec")
        matrices, biases = parameters[: len(parameters) // 2], parameters[len(parameters) // 2 :]
        x, firsts, lasts = self._x, lowering.variables(op.operands[1]), []
        for layer in range(op.plain("num_layers")):
            outs = []
            for cell in range(layer * ways, (layer + 1) * ways):
                given = self._linear(x, matrices[2 * cell], biases[2 * cell])
                states = [
                    self._new("slice", Input=s, axes=[0], starts=[cell], ends=[cell + 1]) for s in firsts
                ]
                own = matrices[2 * cell + 1], biases[2 * cell + 1]
                outs.append(self._loop(given, states, own, is_backward=cell % ways == 1))
                lasts.append(states)
            x = self._new("concat", X=outs, axis=2)
        joined = [self._new("concat", X=parts, axis=0) for parts in zip(*lasts, strict=True)]
        assign(lowering, [x, *joined], lowering.variables([op.results[0], op.results[2]]))

    def _loop(self, given: Variable, states: _Several, own: _Several, is_backward: bool) -> Variable:
        """Gives the outputs of all steps, and leaves the last states in `states`."""
        new, lowering = self._new, self._lowering
        count, one = as_tensor(lowering, 0, "int32"), as_tensor(lowering, 1, "int32")
        more = new("less_than", "bool", [1], X=count, Y=self._steps)
        out = new("assign", X=states[0])  # a step too many, since runtimes dislike empty tensors
        with repeated(lowering, more):
            done = new("elementwise_add", "int32", [1], X=count, Y=one)
            step = new("elementwise_sub", "int32", [1], X=self._steps, Y=done) if is_backward else count
            following = self._cell(new("gather", X=given, Index=step), self._linear(states[0], *own), states)
            shown = following[0]
            for lengths in self._lengths:  # beyond its length, a sequence shows 0 and keeps its states
                within = lowering.cast(new("greater_than", "bool", X=lengths, Y=step), "float32")
                shown = self._times(shown, within)
                following = [self._mixed(within, *pair) for pair in zip(following, states, strict=True)]
            longer = new("concat", X=[shown, out] if is_backward else [out, shown], axis=0)
            again = new("less_than", "bool", [1], X=done, Y=self._steps)
            assign(lowering, [*following, longer, done, again], [*states, out, count, more])
        start, end = (0, -1) if is_backward else (1, END)
        return new("slice", Input=out, axes=[0], starts=[start], ends=[end])

    def _cell(self, given: Variable, recurrent: Variable, states: _Several) -> _Several:
        new, plus, times = self._new, self._plus, self._times

        def of_a_sum(activation: str, x: Variable, y: Variable) -> Variable:
            return new(activation, X=new("assign", X=plus(x, y)))  # a `tanh` that is fused may overflow

        if self._mode in _ACTIVATIONS:
            return [of_a_sum(_ACTIVATIONS[self._mode], given, recurrent)]
        if self._mode == "GRU":
            *gates, (x, h) = zip(self._split(given, 3), self._split(recurrent, 3), strict=True)
            reset, update = (new("sigmoid", X=plus(*pair)) for pair in gates)
            return [self._mixed(update, states[0], of_a_sum("tanh", x, times(reset, h)))]
        parts = self._split(plus(given, recurrent), 4)
        admit, keep, show = (new("sigmoid", X=parts[index]) for index in (0, 1, 3))
        memory = plus(times(keep, states[1]), times(admit, new("tanh", X=parts[2])))
        return [times(show, new("tanh", X=memory)), memory]

    def _split(self, x: Variable, count: int) -> _Several:
        parts = [self._lowering.new("float32", [-1] * 3) for _ in range(count)]
        self._lowering.emit("split", X=x, Out=parts, axis=2, num=count)
        return parts

    def _mixed(self, share: Variable, x: Variable, y: Variable) -> Variable:
        rest = self._new("scale", X=share, scale=-1, bias=1)
        return self._plus(self._times(x, share), self._times(y, rest))

    def _plus(self, x: Variable, y: Variable) -> Variable:
        return self._new("elementwise_add", X=x, Y=y)

    def _times(self, x: Variable, y: Variable) -> Variable:
        return self._new("elementwise_mul", X=x, Y=y)

    def _linear(self, x: Variable, matrix: Variable, bias: Variable) -> Variable:
        return self._plus(self._new("matmul_v2", X=x, Y=matrix, trans_y=True), bias)

    def _new(
        self, type: str, dtype: str = "float32", dims: Sequence[int] = (-1,) * 3, **given: Any
    ) -> Variable:
        return self._lowering.apply(type, dtype, dims, **given)
