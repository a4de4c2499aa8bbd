"""Small seeded models, each for one op. What a target takes is whatever these show it to take."""

import pkgutil
import random
import zlib
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np

import pirls
from pirls.analysis.liveness import live_ops, needed_ops
from pirls.ir.problems import Refusal
from pirls.targets.legalize import port

EMPTY = "// pir version=4 trainable=true\n{\n}\n"
_CASES = {}


def case(names, draws=3):
    """The function gets a `Builder`, once for each of these ops and each draw, and gives the outputs."""

    def register(build):
        for name in names.split():
            _CASES.update({f"{name}-{build.__name__}-{n}": (name, build, n) for n in range(draws)})
        return build

    return register


def import_all(folder):
    """Its files register what they define."""
    for module in pkgutil.iter_modules([str(Path(__file__).with_name(folder))]):
        import_module(f"tests.targets.{folder}.{module.name}")


@cache
def all_cases():
    import_all("cases")
    return dict(sorted(_CASES.items()))


class Builder:
    def __init__(self, key, case=None, seed=None):
        """`case` has an op's name, a function and a number, for a key that is no registered case's."""
        self.key, self.seed = key, seed or key
        self.name, build, self.number = case or all_cases()[key]
        self.draw = random.Random(self.seed)
        self.numbers = np.random.default_rng(zlib.crc32(self.seed.encode()))
        self.program = pirls.loads(EMPTY)  # a case with regions puts another in its place
        self.feed = {}
        self.later = {}  # the arrays that differ in a second feed
        outputs = build(self)
        for index, value in enumerate(outputs if isinstance(outputs, list | tuple) else [outputs]):
            self.program.insert("fetch", [value], {"name": f"out_{index}"})
        if not self.program.parameters:
            self.parameter([1])  # the predictors want a weights file

    @property
    def ir(self):
        self.program._model.editor.carry_types()
        return self.program._model.program

    def pick(self, *choices):
        """Each in turn over the draws, where `draw.choice` would leave it to chance."""
        return choices[self.number % len(choices)]

    def shape(self, rank=None):
        return [self.draw.randint(2, 5) for _ in range(rank or self.draw.randint(1, 4))]

    def array(self, shape, dtype="float32", low=-2, high=2):
        if dtype == "bool":
            return np.asarray(self.numbers.random(shape) < 0.5)
        return np.asarray(
            (self.numbers.integers if "int" in dtype else self.numbers.uniform)(low, high, shape), dtype
        )

    def input(self, shape, dtype="float32", low=-2, high=2, dynamic=(0,)):
        """`shape` may be the array to feed."""
        array = shape if isinstance(shape, np.ndarray) else self.array(shape, dtype, low, high)
        name = f"x_{len(self.feed)}"
        self.feed[name] = array
        dims = [-1 if axis in dynamic else dim for axis, dim in enumerate(array.shape)]
        return self.op("data", name=name, shape=dims, dtype=array.dtype, place="undefined")

    def tensor(self, dims, make):
        """An input. A dynamic dim is a pair of sizes, one for each feed. `make` gives an array of a shape."""
        shapes = [[dim[feed] if isinstance(dim, tuple) else dim for dim in dims] for feed in (0, 1)]
        dynamic = [axis for axis, dim in enumerate(dims) if isinstance(dim, tuple)]
        name = f"x_{len(self.feed)}"
        self.later[name] = np.asarray(make(shapes[1]))
        return self.input(np.asarray(make(shapes[0])), dynamic=dynamic)

    def parameter(self, shape, dtype="float32", low=-1, high=1):
        array = shape if isinstance(shape, np.ndarray) else self.array(shape, dtype, low, high)
        return self.program.add_parameter(f"w_{len(self.program.parameters)}", array)

    def results(self, op, /, *operands, types=None, **attributes):
        return self.program.insert(op, operands, attributes, types=types).results

    def op(self, op, /, *operands, **attributes):
        return self.results(op, *operands, **attributes)[0]


@cache
def built_case(key):
    """For those who leave it as it is."""
    return Builder(key)


def _refused_ops(model, target):
    try:
        port(model.ir, target)
    except Refusal as refusal:
        assert {problem.rule for problem in refusal.problems} == {"unsupported-op"}
        return {problem.op for problem in refusal.problems}
    return set()


def narrowed_case(key, target):
    """The case without the outputs that the target refuses, so that a refused form hides no other.

    With it comes "yes", "some", or "" if no use of the case's op is left.
    """
    if not _refused_ops(built_case(key), target):
        return built_case(key), "yes"
    model = Builder(key)
    editor, refused = model.program._model.editor, _refused_ops(model, target)
    for fetch in [*editor.named("output").values()]:
        if refused & needed_ops([fetch]):
            editor.erase(fetch)
    live = live_ops(editor.program, editor.table)
    is_left = any(model.name in (op.name, op.name.removeprefix("pd_op.")) for op in live)
    return model, "some" if is_left and not refused & live else ""
