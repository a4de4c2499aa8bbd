"""Draws short chains of layers, until each pair of families that a target lets meet does meet in one."""

import random
from collections import defaultdict
from functools import cache
from itertools import product

from pirls.base.findings import Error
from pirls.targets.known import TARGETS
from pirls.targets.neighbours import meetings
from pirls.targets.target import support_of
from tests.targets.building import Builder, all_cases, built_case, import_all
from tests.targets.claims import forms_in
from tests.targets.drawing import CHOSEN, ROUNDS, Drawn, Tried, Unfit, legalized

STARTS = {
    "image": [(2, 1), 4, 6, 8],
    "any image": [(1, 2), 4, (6, 9), (8, 5)],
    "fixed image": [2, 4, 4, 4],
    "thin image": [(2, 1), 4, 1, 8],
    "rows": [(2, 3), 4, 8],
    "matrix": [(3, 2), 8],
    "volume": [(1, 2), 4, 3, 4, 4],
}
ENDINGS = ("plain", "read twice", "fetched")  # what else becomes of the result before the last snippet
# An op's family may depend on what comes before it.
CONTEXTS = [(), ("conv",), ("conv", "bias"), ("conv", "batch norm"), ("dense",), ("dense", "row bias")]
_TRIES = 60  # for each pair
_SNIPPETS = {}


def snippets(table):
    """By name, functions from a `Builder` and a tensor to another. They may raise `Unfit`."""
    _SNIPPETS.update(table)


@cache
def all_snippets():
    import_all("snippets")
    return _SNIPPETS


class Chain(Builder):
    def __init__(self, start, steps, ending, number):
        self._start, self.steps, self._ending = start, steps, ending
        self.batch = STARTS[start][0]
        super().__init__(f"{start} > {' > '.join(steps)} ({ending}) #{number}", ("", Chain._build, number))

    def _build(self):
        low = 0.5 if self.steps[0] == "sqrt" else -2
        self.values = [self.tensor(STARTS[self._start], lambda shape: self.array(shape, low=low))]
        for step in self.steps:
            self.values.append(all_snippets()[step](self, self.values[-1]))
        *_, given, last = self.values
        if self._ending == "read twice":
            return [last, all_snippets()[self.draw.choice([self.steps[-1], "tanh", "cos"])](self, given)]
        return [last, given] if self._ending == "fetched" else [last]


@cache
def chain(start, steps, ending="plain", number=0):
    """None if the snippets do not fit together."""
    try:
        return None if "sqrt" in steps[1:-1] else Chain(start, steps, ending, number)
    except (Unfit, Error):
        return None


def pairs_in(program, family_of):
    families = {form.op: family_of(form) for form in forms_in(program)}
    return {(families[giver], families[user]) for giver, _, user in meetings(program)}


def _members(family_of):
    """For each family, the starts and steps that end with one of its ops, and the snippets that begin so."""
    givers, readers, known = defaultdict(list), defaultdict(list), set()
    settings = [(start, ()) for start in STARTS] + [("image", context) for context in CONTEXTS[1:]]
    for (start, context), name in product(settings, all_snippets()):
        if model := chain(start, (*context, name)):
            families = {form.op: family_of(form) for form in forms_in(model.ir)}
            read, given = (value._value for value in model.values[-2:])
            if not context or (families[given.op], name) not in known:
                givers[families[given.op]].append((start, model.steps))
                known.add((families[given.op], name))
            for family in [families[user] for _, (_, _, value), user in meetings(model.ir) if value is read]:
                readers[family] += [name] * (name not in readers[family])
    return givers, readers


def _in_turn(members, seed):
    """Each comes once before any comes twice, over all the pairs of a family."""
    chance = random.Random(seed)
    while members:
        yield from chance.sample(members, len(members))


@cache
def drawn_pairs(target, is_thorough=True):
    """The thorough search goes on after one chain for each declared pair."""
    neighbours = support_of(TARGETS[target]).neighbours
    if not (neighbours and (neighbours.pairs or is_thorough)):
        return Drawn([], [])
    givers, readers = _members(neighbours.family_of)
    declared = [
        (gives, takes) for gives, all_takes in neighbours.pairs.items() for takes in sorted(all_takes)
    ]
    # An op without a family may meet any other.
    implied = [*product([None], readers), *product(filter(None, givers), [None])]
    giving, reading = ({key: _in_turn(each[key], str(key)) for key in each} for each in (givers, readers))
    tried, missed = {}, []
    for pair in (pair for pair in declared + implied * is_thorough if CHOSEN.search("{}>{}".format(*pair))):
        wanted = len(readers[None]) if pair == (None, None) else len(ENDINGS)
        wanted = wanted if is_thorough else 1
        found = {}
        for number in range(ROUNDS * max(_TRIES, 3 * wanted)):
            is_done = len(found) >= wanted * ROUNDS and any(found.values())
            if is_done or pair[0] not in givers or pair[1] not in readers:
                break
            (start, steps), reader = next(giving[pair[0]]), next(reading[pair[1]])
            ending = ENDINGS[(number if number > _TRIES / 2 else len(found)) % len(ENDINGS)]
            model = chain(start, (*steps, reader), ending, number // _TRIES)
            if model and (program := legalized(model, target)):
                meets = pair in pairs_in(program, neighbours.family_of)
                if meets or (ending != "plain" and len(found) < wanted * ROUNDS):  # exceptions may part those
                    found[model] = meets
        if pair in declared and not any(found.values()):
            found |= dict.fromkeys(_cases_with(pair, target, neighbours.family_of), True)
        missed += ["{}>{}".format(*pair)] * (pair in declared and not any(found.values()))
        for model, meets in found.items():
            tried[model] = tried.get(model, frozenset()).union(["{}>{}".format(*pair)] * meets)
    return Drawn([*map(Tried, tried, tried.values())], missed)


@cache
def _legalized_case(key, target):
    model = built_case(key)
    return model, legalized(model, target)


def _cases_with(pair, target, family_of):
    """The first hand-written case in which a pair meets, for families such as regions that no snippet has."""
    for key in all_cases():
        model, program = _legalized_case(key, target)
        if program and pair in pairs_in(program, family_of):
            return [model]
    return []
