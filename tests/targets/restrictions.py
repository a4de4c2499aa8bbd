"""What targets keep out beyond what the format cannot say, and the models that show why.

A restriction is a `Condition`, a domain or ranks narrower than the format's, or a neighbours' exception.
The files of `faults/` say more about those for which drawing is not enough.
"""

import re
from collections.abc import Callable
from copy import copy
from functools import cache, partial
from itertools import chain, count, islice, product
from typing import NamedTuple

from pirls.dialects.op_table import table_of
from pirls.targets.known import TARGETS
from pirls.targets.legacy import LEGACY
from pirls.targets.neighbours import meetings, unshown_meetings
from pirls.targets.target import support_of
from tests.targets import pairing
from tests.targets.building import Builder, all_cases, built_case, import_all
from tests.targets.claims import DECLARING, RANK, choices_of, claims_of, forms_in
from tests.targets.drawing import cases_of, draw, legalized, recipe_for, varied

_BATCHES, _TRIES = (4, 12, 24), 400
_SETTINGS = [("fixed image", "plain"), ("image", "read twice"), ("rows", "plain")]


class Restriction(NamedTuple):
    name: str
    lift: Callable  # from a `Support` to one without the restriction
    candidates: Callable  # from that to models which the restriction keeps out
    identity: object = None  # equal where targets share the restriction


class Row(NamedTuple):
    target: str
    pattern: str  # searched in the names of the target's restrictions
    build: Callable | None = None
    why_unshown: str = ""
    is_on_arm: bool = False


_ROWS, _OWN = [], []


def witness(target, pattern, lift=None):
    """The function is as for `case`, and its model goes wrong without the restrictions that `pattern` finds.

    With `lift`, from one `Support` to another, `pattern` is the name of a further restriction.
    """

    def register(build):
        _ROWS.append(Row(target, re.escape(pattern) if lift else pattern, build))
        if lift:
            _OWN.append((target, Restriction(pattern, lift, lambda support: ())))
        return build

    return register


def only_on_arm(target, *patterns):
    """These are tried only when PIRLS_ENGINE_LITE names an engine, and then no others are."""
    _ROWS.extend(Row(target, pattern, is_on_arm=True) for pattern in patterns)


def unshown(target, why, *patterns):
    """For restrictions that no run can be relied on to justify, such as one against a read out of bounds."""
    _ROWS.extend(Row(target, pattern, why_unshown=why) for pattern in patterns)


def all_rows():
    import_all("faults")
    return _ROWS


def rows_for(target, restriction):
    return [row for row in all_rows() if row.target == target and re.search(row.pattern, restriction.name)]


def changed(support, change):
    """`change` gets each op's name and `Takes`, and gives the new `Takes`."""
    tables = [*map(copy, support.forms)]
    for table in tables:
        table.taken = {op: change(op, takes) for op, takes in table.taken.items()}
    return support._replace(forms=tables)


def _without_condition(condition, support):
    return changed(
        support, lambda _, t: t._replace(conditions=tuple(c for c in t.conditions if c != condition))
    )


def _widened(op, aspect, support):
    def widen(name, takes):
        if name != op or aspect == RANK:
            return takes._replace(ranks=LEGACY.taken[op].ranks) if name == op else takes
        return takes._replace(domains={**takes.domains, aspect: LEGACY.taken[op].domains[aspect]})

    return changed(support, widen)


def _without_exception(exception, support):
    kept = [each for each in support.neighbours.exceptions if each is not exception]
    return support._replace(neighbours=support.neighbours._replace(exceptions=kept))


def _models_of(op, support, claims=()):
    """Endless for an op with a recipe."""
    takes = next(table.taken[op] for table in support.forms[::-1] if op in table.taken)
    yield from map(built_case, cases_of(op))
    if recipe := recipe_for(op):
        choices = choices_of(op, takes, recipe.ranks)
        for number in count():
            pins = dict([claims[number % len(claims)][1:]]) if claims else {}
            yield draw(op, takes, choices, pins, number)
    yield from (varied(key, claim, 0) for key, claim in product(cases_of(op), claims))


def _kept_out(table, ops, is_at_fault, claims, support):
    """Models with a form that only this restriction keeps out."""
    sources = [_models_of(op, support, claims) for op in ops]
    for _, source in product(range(_TRIES // len(ops)), sources):
        model = next(source, None)
        forms = [form for form in forms_in(model.ir) if form.name in ops] if model else []
        if any(table.covers(form) and not support.fault(form) and is_at_fault(form) for form in forms):
            yield model


def _parted(exception, support):
    steps = ((*context, name) for context in pairing.CONTEXTS for name in pairing.all_snippets())
    chains = (pairing.chain(start, each, end) for each in steps for start, end in _SETTINGS if len(each) > 1)
    for model in filter(None, chain(map(built_case, all_cases()), chains)):
        forms = {form.op: form for form in forms_in(model.ir)}
        parted = [
            use for giver, use, user in meetings(model.ir) if exception(forms[giver], use[2], forms[user])
        ]
        if parted and {*parted} - {*unshown_meetings(model.ir, table_of(model.ir), support.neighbours)}:
            yield model


def _of_table(table):
    conditions = {}
    for op, takes in table.taken.items():
        base = LEGACY.taken.get(op)
        for condition in takes.conditions:
            if not base or condition not in base.conditions:
                conditions.setdefault(condition, []).append(op)
        ranks = recipe_for(op).ranks if recipe_for(op) else range(10)
        own = claims_of(op, choices_of(op, takes, ranks))
        lost = {}
        for claim in claims_of(op, choices_of(op, base, ranks)) if base else ():
            aspect = claim.aspect.removesuffix(" is")
            is_sample = aspect == claim.aspect and aspect in takes.domains
            if not takes.domains[aspect].admits(claim.value) if is_sample else claim not in own:
                lost.setdefault(aspect, []).append(claim)
        for aspect, claims in lost.items():
            candidates = partial(_kept_out, table, [op], table.fault, claims)
            identity = takes.ranks if aspect == RANK else takes.domains[aspect]
            yield Restriction(f"{op} {aspect}", partial(_widened, op, aspect), candidates, identity)
    for condition, ops in conditions.items():
        candidates = partial(_kept_out, table, ops, lambda form, holds=condition.holds: not holds(form), ())
        yield Restriction(
            f"{ops[0]}: {condition.fault}", partial(_without_condition, condition), candidates, condition
        )


@cache
def restrictions_of(target):
    all_rows()
    support = support_of(TARGETS[target])
    found = [restriction for table in support.forms for restriction in _of_table(table)]
    for exception in support.neighbours.exceptions if support.neighbours else ():
        lift, candidates = partial(_without_exception, exception), partial(_parted, exception)
        found.append(Restriction(getattr(exception, "__name__", "exception"), lift, candidates, exception))
    return found + [restriction for name, restriction in _OWN if name == target]


def shared_restrictions():
    """Each with the targets that have it. One of them is enough to justify it."""
    groups = {}
    for target in DECLARING:
        for restriction in restrictions_of(target):
            key = restriction.name, id(restriction.identity or restriction)
            groups.setdefault(key, []).append((target, restriction))
    return [*groups.values()]


def witnesses(target, restriction):
    """The lifted `Support`, and batches of models that it takes. Those of a row stand in for drawn ones."""
    support = restriction.lift(support_of(TARGETS[target]))
    builds = [row.build for row in rows_for(target, restriction) if row.build]
    models = [Builder(f"{target}-{build.__name__}", ("", build, 0)) for build in builds]
    taken = (
        model for model in models or restriction.candidates(support) if legalized(model, target, support)
    )
    return support, ([*islice(taken, size)] for size in _BATCHES)
