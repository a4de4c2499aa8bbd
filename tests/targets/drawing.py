"""Draws one-op models from a target's declarations, until each claim is in some legalized program."""

import os
import random
import re
from collections import defaultdict
from functools import cache
from itertools import count
from math import prod
from typing import NamedTuple
from zlib import crc32

import numpy as np

from pirls.base.findings import Error
from pirls.ir.problems import Refusal
from pirls.targets.legalize import port
from pirls.targets.target import support_of
from tests.targets.building import Builder, all_cases, built_case, import_all
from tests.targets.claims import (
    DTYPE,
    OP,
    RANK,
    TARGETS,
    TRIED_APART,
    choices_of,
    claims_of,
    forms_in,
    shows,
    signature_of,
)

CHOSEN = re.compile(os.environ.get("PIRLS_CASES", ""))
ROUNDS = int(os.environ.get("PIRLS_DRAWS", 1))
TRIES = 24  # for each claim
# Sums of these are exact, so the order in which a runtime adds does not show.
_FLOATS = [-1000.25, -999, -90, -6.5, -2.5, -1, -0.5, 0, 0, 0, 0.5, 1, 1, 1.5, 3, 6.5, 20.5, 90, 999, 1000.5]
_LARGE_INTS = [2**24 + 1, 2**24 + 2, -(2**24) - 3]
_RECIPES = {}


class Unfit(Exception):
    """What was drawn makes no valid op."""


class Recipe(NamedTuple):
    make: object
    ranks: range
    draws: int


def recipe(names, ranks=range(10), draws=3):
    """The function gets a `Draw`, and gives the op's operands and attributes by name, or else the outputs.

    What it leaves out is as drawn. `ranks` are those that Paddle has the op for. With more than three
    `draws`, every declared rank is drawn, and otherwise both ends.
    """

    def register(make):
        _RECIPES.update(dict.fromkeys(names.split(), Recipe(make, ranks, draws)))
        return make

    return register


@cache
def recipe_for(op):
    """None for an op that has only hand-written cases."""
    import_all("recipes")
    like = {("x",): "relu", ("x", "y"): "maximum"}.get(tuple(each.name for each in signature_of(op).operands))
    is_plain = like and not signature_of(op).attributes and len(signature_of(op).results) == 1
    return _RECIPES.get(op) or (_RECIPES[like] if is_plain else None)


def require(holds):
    if not holds:
        raise Unfit


class Draw(Builder):
    def __init__(self, op, drawn, pinned, results, number, seed=None):
        """`drawn` has a value for each aspect. The recipe may override those that are not `pinned`."""
        self.drawn, self.pinned, self._results = drawn, pinned, results
        self.dtype, self.rank = drawn.get(DTYPE, "float32"), drawn[RANK]
        self.dynamism = ("all", "none", "batch")[number % 3]
        words = (f"{aspect}{'=' if aspect in pinned else '~'}{value}" for aspect, value in drawn.items())
        key = f"{op} #{number} ({', '.join(words)}) gives {results}"
        super().__init__(
            key + f" like {crc32(seed.encode())}" if seed else key, (op, Draw._build, number), seed
        )

    def _build(self):
        given = recipe_for(self.name).make(self)
        outputs = self.finish(given) if isinstance(given, dict) else given
        if not self.feed:
            fed = self.op("relu", self.input([1], dynamic=()))  # as in a pack
            return [*(outputs if isinstance(outputs, list | tuple) else [outputs]), fed]
        return outputs

    def finish(self, given):
        """Inserts the op, and gives those of its results that the target lets others use."""
        signature, given = signature_of(self.name), self.drawn | given
        operands = [self.operand(port, given.get(port.name)) for port in signature.operands]
        attributes = {spec.name: given[spec.name] for spec in signature.attributes if spec.name in given}
        results = self.results(self.name, *operands, types=given.get("types"), **attributes)[: self._results]
        return [part for each in results for part in self.parts(each)]

    def parts(self, value):
        return self.results("builtin.split", value) if value.shape is None else [value]

    def operand(self, port, given):
        manner = self.drawn.get(f"{port.name} is")
        if manner != "computed" or not isinstance(given, int | float | list) or not port.constant:
            return given
        if port.constant == "scalar":
            is_data = port.name not in ("axis", "k", "num_classes")
            return self.input(np.array([given], self.dtype if is_data else "int32"), dynamic=())
        require(given and max(map(abs, given)) < 2**31)
        if self.chance():
            return self.input(np.array(given, self.choose("int32", "int64")), dynamic=())
        return [self.input(np.array(given[:1], "int64"), dynamic=()), *given[1:]]

    def choose(self, *choices):
        return self.draw.choice(choices)

    def chance(self):
        return self.draw.random() < 0.5

    def has(self, operand):
        """For an optional one."""
        return self.drawn.get(f"{operand} is", "absent") != "absent"

    def get(self, name, *usual):
        """The drawn sample. Once that is covered, it may be one of the `usual` values instead."""
        sample = [self.drawn[name]] if name in self.drawn else []
        return self.choose(*sample, *(() if name in self.pinned else usual))

    def spread(self, name, length, *usual):
        """A list with the drawn sample. Half of the time all are alike, which has kernels of its own."""
        first = self.get(name, *usual)
        others = [first] * (length - 1) if self.chance() else self.draw.choices(usual, k=length - 1)
        return self.draw.sample([first, *others], length)

    def axis(self, name="axis", rank=None):
        rank = self.rank if rank is None else rank
        axis = self.get(name, *range(-rank, rank), *[0] * (not rank))
        require(-rank <= axis < rank)
        return axis

    def axes(self, name="axis", rank=None):
        rank = self.rank if rank is None else rank
        first = self.axis(name, rank)
        others = [axis - self.choose(0, rank) for axis in range(rank) if axis != first % rank]
        return [first, *self.draw.sample(others, self.choose(0, self.draw.randint(0, len(others))))]

    def dim(self, sizes, is_batch=False):
        is_dynamic = self.dynamism == "all" or (is_batch and self.dynamism == "batch")
        return tuple(self.draw.sample(sizes, 2)) if is_dynamic else self.draw.choice(sizes)

    def dims(self, rank=None, least=1):
        """The last may be long enough for vector code and its remainder."""
        rank = self.rank if rank is None else rank
        sizes = [
            size + least for size in ((0, 1, 2, 3, 4) if rank < 5 else (0, 1, 2) if rank < 7 else (0, 1))
        ]
        lasts = [*sizes, 19, 35] if rank < 5 else sizes
        return [self.dim(lasts if axis == rank - 1 else sizes, not axis) for axis in range(rank)]

    def data(self, dims=None, dtype=None, among=None):
        """Extremes, zeros and ties, or else numbers from `among`."""
        dtype = dtype or self.dtype
        if among is None and "float" in dtype:
            among = [*_FLOATS, *self.numbers.integers(-256, 256, 20) / 64]
        elif among is None:
            among = {"bool": [0, 1], "uint8": [0, 1, 7, 128, 255]}.get(dtype) or [
                *range(-9, 10),
                *_LARGE_INTS,
            ]
        dims = self.dims() if dims is None else dims
        return self.tensor(dims, lambda shape: np.asarray(self.numbers.choice(among, shape)).astype(dtype))

    def mild(self, dims, low=-2, high=2):
        """For layers, whose rounding grows with their inputs."""
        return self.tensor(dims, lambda shape: self.array(shape, self.dtype, low, high))

    def distinct(self, dims):
        return self.tensor(
            dims, lambda shape: (self.numbers.permutation(prod(shape)) - 5).reshape(shape).astype(self.dtype)
        )

    def weights(self, shape, low=-1, high=1):
        is_fed = self.draw.random() < 0.2
        return self.mild(shape, low, high) if is_fed else self.parameter(shape, self.dtype, low, high)


class Tried(NamedTuple):
    """A model that a target takes, and the claims that its legalized program shows."""

    model: Builder
    claims: frozenset = frozenset()


class Drawn(NamedTuple):
    tried: list
    missed: list  # the claims that nothing shows, though no declaration keeps them out


def legalized(model, target, support=None):
    """None if it is refused."""
    try:
        return port(model.ir, TARGETS[target], support).program
    except Refusal:
        return None
    except Exception as error:
        raise AssertionError(f"pirls fails on {model.key}") from error


@cache
def _built(op, drawn, *rest):
    """Targets share a model where they draw alike."""
    try:
        return Draw(op, dict(drawn), *rest)
    except (Unfit, Error):
        return None


def draw(op, takes, choices, pins, number):
    """One with the `pins`, and with other aspects from `choices`. None if those make no valid op."""
    chance = random.Random(f"{op} {number}")
    ranks = [rank for rank in recipe_for(op).ranks if rank < 7]
    drawn = {aspect: chance.choice(values) for aspect, values in ({RANK: ranks} | choices).items()} | pins
    return _built(op, tuple(drawn.items()), frozenset(pins), takes.results, number)


def cases_of(op):
    keys = [key for key, (name, _, _) in all_cases().items() if name == op.replace("cf.yield", "if")]
    return sorted(keys, key=lambda key: all_cases()[key][2])


def varied(key, claim, number):
    """A hand-written case in which the op has a sample for an attribute. None if that makes no valid op."""
    name, build, turn = all_cases()[key]
    if claim.aspect not in (spec.name for spec in signature_of(name).attributes):
        return None
    model = Builder(f"{key} #{number} ({claim.aspect}={claim.value})", (name, build, turn))
    try:
        for op in model.program.walk():
            if op.name == f"pd_op.{name}":
                old = op.attributes[claim.aspect]
                op.set_attribute(
                    claim.aspect, [claim.value] * len(old) if type(old) is tuple else claim.value
                )
    except Error:
        return None
    return model


class _Search:
    """For one op of one table."""

    def __init__(self, target, table, op, is_thorough):
        self._is_thorough = is_thorough
        self._target, self._table, self._op, self._takes = target, table, op, table.taken[op]
        self._recipe, self._numbers = recipe_for(op), count()
        self._choices = choices_of(op, self._takes, self._recipe.ranks if self._recipe else range(10))
        ranks = self._choices.get(RANK, [])
        ends = {RANK: [*{ranks[0], ranks[-1]}]} if ranks and self._recipe and self._recipe.draws <= 3 else {}
        self.claims = claims_of(op, self._choices | ends)
        self.tried, self.missed = [], []
        self._taken = []  # the draws whose op the target takes as it is
        self._verdicts = set()  # whether the table judges a model's op, over all models

    def run(self):
        self._open, self._built, before = [*self.claims], set(), len(self.tried)
        for key in () if self._recipe else cases_of(self._op):
            self._try(built_case(key))
        while self._open:
            claim = self._open[0]
            for attempt in range(TRIES * (10 if claim.aspect == OP and False not in self._verdicts else 1)):
                if claim in self._open:
                    self._try(self._model(claim, attempt))
            if claim in self._open:
                # If models had it, a condition keeps it out. A table of a few forms may keep all out.
                is_kept_out = len(self._verdicts) == 2 if claim.aspect == OP else claim in self._built
                self._open.remove(claim)
                self.missed += [claim] * (not is_kept_out)
        for _ in range(TRIES if self._recipe and self._is_thorough else 0):
            if len(self.tried) - before < self._recipe.draws:
                self._try(draw(self._op, self._takes, self._choices, {}, next(self._numbers)), is_wanted=True)

    def _model(self, claim, attempt):
        number = next(self._numbers)
        if not self._recipe:
            keys = cases_of(self._op)
            return varied(keys[number % len(keys)], claim, number) if keys else None
        if self._taken and attempt >= TRIES // 2:  # where few forms are taken, change one that is
            old = self._taken[attempt % len(self._taken)]
            drawn, pinned = old.drawn | {claim.aspect: claim.value}, old.pinned | {claim.aspect}
            return _built(self._op, tuple(drawn.items()), pinned, self._takes.results, old.number, old.seed)
        # The other open claims ride along, unless they seem to be in the way.
        riders = self._open[::-1] if attempt < 3 else []
        pins = {each.aspect: each.value for each in (*riders, claim) if each.aspect != OP}
        return draw(self._op, self._takes, self._choices, pins, number)

    def _claims_in(self, program, covers=lambda form: True):
        forms = [form for form in forms_in(program) if form.name == self._op and covers(form)]
        return frozenset(claim for claim in self.claims if any(shows(form, claim) for form in forms))

    def _try(self, model, is_wanted=False):
        """The first model with a claim is kept even if it is rewritten, which tries the rewrite."""
        if not model:
            return
        built = self._claims_in(model.ir)
        is_wanted |= self._is_thorough and not built <= self._built
        self._built |= built
        is_judged = bool(self._claims_in(model.ir, self._table.covers))
        is_wanted |= is_judged and True not in self._verdicts
        self._verdicts.add(is_judged)
        taken = self._claims_in(model.ir, self._is_taken)
        if (is_wanted or not taken.isdisjoint(self._open)) and (program := legalized(model, self._target)):
            claims = self._claims_in(program, self._table.covers)
            self.tried.append(Tried(model, claims))
            self._taken += [model] * bool(taken and claims)
            self._open = [claim for claim in self._open if claim not in claims]

    def _is_taken(self, form):
        """As it is, or as the same op again after a cure."""
        fault = support_of(TARGETS[self._target]).fault(form)
        return self._table.covers(form) and (
            not fault or (fault.condition and fault.condition.is_cured_unseen)
        )


@cache
def drawn_forms(target, is_thorough=True):
    """The thorough search goes on after the claims are shown."""
    import_all("recipes")
    tried, missed = defaultdict(frozenset), []
    for table in support_of(TARGETS[target]).forms:
        for op in (op for op in table.taken if CHOSEN.search(op) and op not in TRIED_APART):
            search = _Search(target, table, op, is_thorough)
            for _ in range(ROUNDS):
                search.run()
            missed += search.missed
            for model, claims in search.tried:
                tried[model] |= claims
    return Drawn([*map(Tried, tried, tried.values())], [*dict.fromkeys(missed)])
