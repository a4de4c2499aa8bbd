"""A network that grows by steps. Each step runs at once on both feeds, so the next one knows its sizes."""

import random
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import paddle
from paddle import nn
from paddle.jit.dy2static.convert_operators import convert_shape as dims  # what `x.shape` is exported as

__all__ = ["Network", "Unfit", "Value", "dims", "need"]

MOST_ELEMENTS = 40_000


class Unfit(Exception):
    """What was drawn does not suit its input, so something else is drawn."""


def need(condition):
    if not condition:
        raise Unfit


class Value(NamedTuple):
    index: int
    layout: str  # NCHW, NHWC, NCL, NLC or NC
    samples: list  # a tensor for each feed

    @property
    def axis(self):
        """That of the channels."""
        return self.layout.index("C")

    @property
    def channels(self):
        return self.samples[0].shape[self.axis]

    @property
    def rank(self):
        return len(self.layout)

    @property
    def spatial(self):
        return [axis for axis, letter in enumerate(self.layout) if letter in "HWL"]

    @property
    def shapes(self):
        return [sample.shape for sample in self.samples]

    def sizes(self, axis):
        return {shape[axis] for shape in self.shapes}

    def per_channel(self):
        return [self.channels] + [1] * (self.rank - 1 - self.axis)


class Step(NamedTuple):
    label: str
    function: object
    operands: list


class Network(nn.Layer):
    def __init__(self, seed):
        super().__init__()
        self.random = random.Random(seed)
        self.numbers = np.random.RandomState(self.random.getrandbits(32))
        self.specs, self.feeds, self.steps, self.values, self.outputs = [], [{}, {}], [], [], []
        self.layers = nn.LayerList()

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def input(self, name, layout, declared, arrays):
        self.specs.append(paddle.static.InputSpec(declared, arrays[0].dtype.name, name))
        for feed, array in zip(self.feeds, arrays, strict=True):
            feed[name] = array
        self.values.append(Value(len(self.values), layout, [*map(paddle.to_tensor, arrays)]))
        return self.values[-1]

    def weight(self, shape, mean=0.0, deviation=0.5):
        """A function that gives the weight, which an export sees only if it is read from its layer."""
        self.layers.append(holder := nn.Layer())
        holder.weight = weight = holder.create_parameter(shape)
        weight.set_value(np.asarray(self.numbers.normal(mean, deviation, shape), "float32"))
        return lambda: holder.weight

    def layer(self, layer):
        """Gives the layer weights that keep magnitudes, and none that could be lost unnoticed."""
        for part in layer.sublayers(include_self=True):
            for name, weight in part.named_parameters(include_sublayers=False):
                weight.set_value(self._numbers_for(part, name, weight.shape).astype("float32"))
        layer.eval()
        self.layers.append(layer)
        return layer

    def _numbers_for(self, layer, name, shape):
        if len(shape) > 1:
            summed = {nn.Linear: shape[0], nn.Embedding: 1}.get(type(layer), np.prod(shape[1:]))
            return self.numbers.normal(0, 1.2 * summed**-0.5, shape)
        if name in ("weight", "scale", "_variance"):
            return self.numbers.uniform(0.5, 1.5, shape)
        return self.numbers.normal(0, 0.3, shape)

    def step(self, label, function, *operands, layout=None):
        """`function` runs again for the export, so it must draw nothing."""
        try:
            samples = [function(*tensors) for tensors in zip(*(x.samples for x in operands), strict=True)]
        except (ValueError, RuntimeError, AssertionError) as refusal:
            raise Unfit from refusal
        value = Value(len(self.values), layout or operands[0].layout, samples)
        for array in (sample.numpy() for sample in samples):
            need(array.ndim == value.rank and 1 < array.size <= MOST_ELEMENTS and 0.01 < array.std() < 50)
        need(len(value.sizes(value.axis)) == 1 and value.channels <= 128)
        self.steps.append(Step(label, function, [x.index for x in operands]))
        self.values.append(value)
        return value

    def parts(self, label, function, x):
        """A step with several results. Their list is a value without a layout."""
        self.steps.append(Step(label, function, [x.index]))
        self.values.append(whole := Value(len(self.values), "", [*map(function, x.samples)]))
        places = range(len(whole.samples[0]))
        return [self.step(f"part{place}", itemgetter(place), whole, layout=x.layout) for place in places]

    def call(self, kind, x, *arguments, layout=None, **options):
        """A step that is one new layer."""
        shown = [*map(str, arguments), *(f"{key}={value}" for key, value in options.items())]
        layer = self.layer(kind(*arguments, **options))
        return self.step(f"{kind.__name__}({','.join(shown)})".replace(" ", ""), layer, x, layout=layout)

    def attempt(self, block, x):
        """The block's result, or None with its steps taken back."""
        steps, values = len(self.steps), len(self.values)
        try:
            return block(self, x)
        except Unfit:
            del self.steps[steps:], self.values[values:]
            return None

    def evaluate(self, inputs, disturb=lambda tensor: tensor):
        tensors = [*map(disturb, inputs)]
        for step in self.steps:
            tensors.append(disturb(step.function(*(tensors[index] for index in step.operands))))
        return [tensors[index] for index in self.outputs]

    @paddle.jit.not_to_static  # no control flow depends on a tensor, and rewriting the source is slow
    def forward(self, x, y=None):
        return self.evaluate([x] if y is None else [x, y])

    def description(self):
        inputs = [f"%{index}={spec.name}{list(spec.shape)}" for index, spec in enumerate(self.specs)]
        steps = [
            f"%{index}={step.label}" + (f"<{step.operands}" if step.operands != [index - 1] else "")
            for index, step in enumerate(self.steps, len(inputs))
        ]
        return " ".join(part.replace(" ", "") for part in [*inputs, *steps, f"->{self.outputs}"])
