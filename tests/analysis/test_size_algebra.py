"""Seeded properties of the algebra of sizes, of the solver, and of the words of rules."""

import operator
import random
import re

import pytest

from pirls.analysis.sizes.algebra import bounds_of, maximum, minimum, sole_atom, with_symbols
from pirls.analysis.sizes.demands import Comparison
from pirls.analysis.sizes.reasoning import Reasoner
from pirls.analysis.sizes.rules import size_rules
from pirls.analysis.sizes.spelling import as_python, spelled
from pirls.ir.operations import Operation

SIZES = [*range(1, 150), *range(5000, 5050)]


def named(under, name):
    size = under.symbol("input")
    sole_atom(size).name = name
    return size


def expression(draw, depth, pairs=(operator.add, operator.sub, max, min)):
    """A function of a list of numbers, or of sizes."""
    if not depth:
        at = draw.randrange(2)
        return lambda sizes: sizes[at % len(sizes)]
    left, number = expression(draw, depth - 1, pairs), draw.randint(2, 4)
    if draw.random() < 0.7:
        how = draw.choice([operator.add, operator.sub, operator.mul, operator.mod, *[operator.floordiv] * 3])
        return lambda sizes: how(left(sizes), number)
    right, how = expression(draw, depth - 1, pairs), draw.choice(pairs)
    on_sizes = {max: maximum, min: minimum}.get(how, how)
    return lambda sizes: (how if isinstance(sizes[0], int) else on_sizes)(left(sizes), right(sizes))


def as_read(text):
    """What a person makes of a spelling."""
    text = re.sub(r"(\d)(?=[HW⌈⌊(])", r"\1*", text).replace("·", "*")
    return text.translate({ord("⌊"): "floor(", ord("⌈"): "-floor(-", ord("⌋"): ")", ord("⌉"): ")"})


def test_an_expression_its_bounds_and_its_spellings_follow_the_integers():
    under = Reasoner(Operation(""))
    sizes = [named(under, "H"), named(under, "W")]
    for seed in range(300):
        draw = random.Random(seed)
        function = expression(draw, 4, (operator.add, operator.sub, operator.mul, max, min))
        dim = function(sizes)
        texts = [as_python(dim), as_read(spelled(dim, lambda *_: False))]
        for h, w in ((1, 1), *((draw.randint(1, 60), draw.randint(1, 60)) for _ in range(6))):
            wanted, (low, high) = function([h, w]), bounds_of(dim)
            assert with_symbols(dim, dict(zip(map(sole_atom, sizes), (h, w), strict=True))) == wanted, seed
            assert low <= wanted <= high, seed
            for text in (each for each in texts if " or " not in each):
                assert eval(text, {"H": h, "W": w, "floor": lambda x: x // 1}) == wanted, (seed, text)


def test_rules_clashes_and_simplified_dims_are_those_of_trying_every_size():
    for seed in range(150):
        draw, under, allowed = random.Random(seed), Reasoner(Operation("")), SIZES
        size = named(under, "H")
        for _ in range(2):
            left, right, relation = expression(draw, 3), expression(draw, 2), draw.choice(["==", ">="])
            under.demand(Comparison(left([size]), relation, right([size])))
            test = operator.eq if relation == "==" else operator.ge
            allowed = [n for n in allowed if test(left([n]), right([n]))]
        if any(not clash.is_met_by_tiny for clash in under.clashes):
            assert not allowed, seed
            continue
        assert not under.clashes or max(allowed) <= 64, seed
        holds = compile(
            " and ".join(f"({rule.holds})" for rule in size_rules(under.solver)) or "1", "", "eval"
        )
        assert [n for n in SIZES if eval(holds, {"H": n})] == allowed, seed
        other = expression(draw, 3)
        simple = under.simplified(other([size]))
        assert all(with_symbols(simple, {sole_atom(size): n}) == other([n]) for n in allowed[::7]), seed


@pytest.mark.parametrize(
    ("demand", "words"),
    [
        (lambda h: (h, "%", 2), "H must be even"),
        (lambda h: (h // 8 * 8, "==", h), "H must be a multiple of 8"),
        (lambda h: ((h + 3) // 4, "%", 8), "H must be a multiple of 32 or up to 3 less"),
        (lambda h: (h // 2, ">=", 3), "H must be at least 6"),
        (lambda h: (514, ">=", h + 2), "H must be at most 512"),
        (lambda h: (h // 16, "==", 14), "H must be from 224 to 239"),
    ],
)
def test_words(demand, words):
    under = Reasoner(Operation(""))
    under.demand(Comparison(*demand(named(under, "H"))))
    assert [rule.text for rule in size_rules(under.solver)] == [words]
