"""The rules on a model's input sizes, each once, as a Python condition and in words."""

from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from math import lcm
from typing import NamedTuple

from pirls.analysis.sizes.algebra import Symbol, size_of, sole_atom, symbols_of
from pirls.analysis.sizes.demands import LARGEST, Comparison, Demand, telling_sizes
from pirls.analysis.sizes.solving import Rule, Solver
from pirls.analysis.sizes.spelling import as_python, spelled
from pirls.ir.operations import Operation

RELATION_WORDS = {"==": "", ">=": "at least ", "%": "a multiple of "}  # each follows "must be"
_MOST_RUNS = 4  # of sizes that are worth listing


class SizeRule(NamedTuple):
    holds: str
    text: str
    op: Operation


class _Phrase(NamedTuple):
    """A rule on one dim, with `{0}` for its name."""

    holds: str
    words: str  # follows "is"


def merge_equal_symbols(solver: Solver) -> None:
    """Two dims may have to be equal though no op says just that."""
    pairs = {pair for rule in solver.rules for pair in combinations(rule.demand.symbols, 2)}
    for one, other in sorted(pairs, key=lambda pair: (pair[0].number, pair[1].number)):
        is_open = (
            one not in solver.aliases and other not in solver.aliases and one.kind == other.kind == "input"
        )
        if is_open and solver.always(Comparison(size_of(one), "==", size_of(other))):
            solver.merge(one, other)


def size_rules(solver: Solver) -> list[SizeRule]:
    rules = [rule for rule in solver.rules if all(symbol.kind == "input" for symbol in rule.demand.symbols)]
    places = {rule.op: index for index, rule in enumerate(rules)}
    for rule in [*rules]:  # a later rule may be stricter
        if solver.outcomes(rule.demand, [other for other in rules if other is not rule]) == {True}:
            rules.remove(rule)
    by_phrase: dict[tuple[_Phrase, Operation], list[str]] = {}
    found: list[SizeRule] = []
    for group in _groups(rules):
        [first, *others] = group[0].demand.symbols
        if not others and (phrase := _phrase([rule.demand for rule in group])):
            by_phrase.setdefault((phrase, group[-1].op), []).append(first.name)
        else:
            found += (_literally(rule, solver) for rule in group)
    for ((holds, words), op), names in by_phrase.items():
        each = [
            f"({holds.format(name)})" if " or " in holds and names[1:] else holds.format(name)
            for name in names
        ]
        subject = f"{' and '.join(names)} must each be" if names[1:] else f"{names[0]} must be"
        found.append(SizeRule(" and ".join(each), f"{subject} {words}", op))
    return sorted(found, key=lambda rule: places[rule.op])


def _groups(rules: Sequence[Rule]) -> Iterator[list[Rule]]:
    """The rules that give one symbol's sizes a pattern are said together. A plain bound stands alone."""
    patterns: dict[Symbol, list[Rule]] = {}
    for rule in rules:
        sizes = telling_sizes([rule.demand], 1) if len(rule.demand.symbols) == 1 else None
        if sizes and len(_runs(sizes, [rule.demand])) > 1:
            patterns.setdefault(rule.demand.symbols[0], []).append(rule)
        else:
            yield [rule]
    yield from patterns.values()


def _runs(sizes: Sequence[int], demands: Sequence[Demand]) -> list[tuple[int, int]]:
    """The first and the last of each run of allowed sizes."""
    groups = groupby(sizes, lambda size: all(demand.holds(size) for demand in demands))
    return [(run[0], run[-1]) for is_allowed, group in groups if is_allowed and (run := [*group])]


def _phrase(demands: Sequence[Demand]) -> _Phrase | None:
    sizes = telling_sizes(demands, 1)
    if sizes is None:
        return None
    allowed = {size for size in sizes if all(demand.holds(size) for demand in demands)}
    runs = _runs(sizes, demands)
    period = lcm(*(demand.period for demand in demands))
    far = [size in allowed for size in range(LARGEST // 2 - LARGEST // 2 % period, LARGEST // 2 + period)][
        :period
    ]
    if all(far) or not any(far):
        listed = [_run(*run, sizes[-1]) for run in runs]
        return _either(listed) if 0 < len(listed) <= _MOST_RUNS else None
    period = next(n for n in range(2, period + 1) if not period % n and far == far[:n] * (period // n))
    holds, words = _remainders([at for at in range(period) if far[at]], period)
    missing = max((size for size in sizes if far[size % period] and size not in allowed), default=0)
    if missing:
        least = min(size for size in sizes if size > missing and size in allowed)
        holds, words = f"{holds} and {{0}} >= {least}", f"{words}, and at least {least}"
    last_extra = max((size for size in allowed if size < missing or not far[size % period]), default=0)
    extra = [_run(first, last, sizes[-1]) for first, last in runs if first <= last_extra]
    if not extra:
        return _Phrase(holds, words)
    besides = _either(extra)
    return (
        _Phrase(f"{holds} or {besides.holds}", f"{words} (or {besides.words})")
        if len(extra) <= _MOST_RUNS
        else None
    )


def _either(phrases: Sequence[_Phrase]) -> _Phrase:
    return _Phrase(*(" or ".join(each) for each in zip(*phrases, strict=True)))


def _run(first: int, last: int, largest: int) -> _Phrase:
    if first == last:
        return _Phrase(f"{{0}} == {first}", str(first))
    if last == largest:
        return _Phrase(f"{{0}} >= {first}", f"at least {first:,}")
    if first == 1:
        return _Phrase(f"{{0}} <= {last}", f"at most {last:,}")
    return _Phrase(f"{first} <= {{0}} <= {last}", f"from {first:,} to {last:,}")


def _remainders(allowed: Sequence[int], period: int) -> _Phrase:
    if period == 2:
        return _Phrase(f"{{0}} % 2 == {allowed[0]}", "odd" if allowed[0] else "even")
    more = next(at for at in range(period) if at not in allowed) - 1
    less = next(at for at in range(period) if -at % period not in allowed) - 1
    if 0 in allowed and more + less + 1 == len(allowed):
        slack = [
            f" or up to {n} {word}" if n > 1 else f" or 1 {word}"
            for n, word in ((less, "less"), (more, "more"))
            if n
        ]
        shifted = f"({{0}} + {less})" if less else "{0}"
        holds = f"{shifted} % {period} {'<=' if slack else '=='} {less + more}"
        return _Phrase(holds, f"a multiple of {period}{''.join(slack)}")
    runs = [[at for _, at in run] for _, run in groupby(enumerate(allowed), lambda pair: pair[1] - pair[0])]
    tests = (
        f"{run[0]} <= {{0}} % {period} <= {run[-1]}" if run[1:] else f"{{0}} % {period} == {run[0]}"
        for run in runs
    )
    amounts = " or ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return _Phrase(f"({' or '.join(tests)})", f"{amounts} more than a multiple of {period}")


def _literally(rule: Rule, solver: Solver) -> SizeRule:
    """The rule as its op puts it, less the alternatives that the other rules rule out."""
    alternatives = [*rule.demand.alternatives]
    for each in [*alternatives]:
        others = [other for other in alternatives if other is not each]
        if others and solver.always(*others):
            alternatives = others
    lone = [each for each in alternatives if len(symbols_of(each.difference)) == 1]
    phrases = []
    for symbol in rule.demand.symbols:  # such as the condition of a branch
        own = [each for each in lone if symbol in symbols_of(each.difference)]
        if (
            own
            and not all(isinstance(sole_atom(each.left), Symbol) for each in own)
            and (phrase := _phrase([Demand(own)]))
        ):
            alternatives = [each for each in alternatives if each not in own]
            phrases.append((phrase.holds.format(symbol.name), f"{symbol.name} must be {phrase.words}"))
    holds = [*map(_as_python, alternatives), *(test for test, _ in phrases)]
    words = [*_in_words(alternatives), *(text for _, text in phrases)]
    return SizeRule(" or ".join(holds), ", or ".join(words), rule.op)


def _as_python(comparison: Comparison) -> str:
    left, right = as_python(comparison.left), as_python(comparison.right)
    return (
        f"({left}) % ({right}) == 0"
        if comparison.relation == "%"
        else f"{left} {comparison.relation} {right}"
    )


def _in_words(alternatives: Sequence[Comparison]) -> list[str]:
    """Alternatives about one size share their subject, as in "N2 must be N or 1"."""
    match alternatives:
        case [(one, "==", other), (a, "==", 1), (b, "==", 1), *rest] if (a, b) == (one, other):
            return [
                f"{spelled(one)} and {spelled(other)} must be equal unless one of them is 1",
                *_in_words(rest),
            ]
    subjects = [each.left for each in alternatives if isinstance(each.right, int)]
    by_subject: dict[str, list[str]] = {}
    for left, relation, right in alternatives:
        if relation == "==" and right in subjects and left not in subjects:
            left, right = right, left
        wanted = RELATION_WORDS[relation] + spelled(right)
        by_subject.setdefault(spelled(left), []).append(wanted)
    return [f"{subject} must be {' or '.join(wanted)}" for subject, wanted in by_subject.items()]
