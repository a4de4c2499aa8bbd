"""The demands gathered so far, and what follows from them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from itertools import product as combinations_of
from math import gcd, lcm
from random import Random
from typing import NamedTuple

from pirls.analysis.sizes.algebra import (
    Atom,
    Dim,
    Extreme,
    Quotient,
    Size,
    Symbol,
    extreme,
    parts_of,
    product,
    size_of,
    sole_atom,
    symbols_of,
    terms_of,
    with_symbols,
)
from pirls.analysis.sizes.demands import Comparison, Demand, number_of, telling_sizes
from pirls.ir.operations import Operation

_MOST_TIED = 4  # symbols that are tried together
_MOST_POINTS = 4000
_LARGEST_EXAMPLE = 2050
_FAR = (97, 1000003)  # so that growth shows


class Rule(NamedTuple):
    demand: Demand
    op: Operation


class Solver:
    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self.aliases: dict[Symbol, Dim] = {}  # a symbol that must equal an earlier one
        self._simplified: dict[Dim, Dim] = {}
        self._implied: dict[tuple[Comparison, ...], bool] = {}

    def add(self, demand: Demand, op: Operation) -> None:
        match [
            (sole_atom(left), relation, sole_atom(right)) for left, relation, right in demand.alternatives
        ]:
            case [(Symbol() as one, "==", Symbol() as other)] if one.kind == other.kind == "input":
                self.merge(one, other)
            case _:
                self.rules.append(Rule(demand, op))
        self._forget()

    def merge(self, one: Symbol, other: Symbol) -> None:
        first, second = sorted((one, other), key=number_of)
        self.alias(second, size_of(first))
        renamed = (Rule(self.demand(*rule.demand.alternatives), rule.op) for rule in self.rules)
        self.rules = [rule for rule in renamed if not rule.demand.is_met]
        self._forget()

    def alias(self, symbol: Symbol, dim: Dim) -> None:
        given = {symbol: self.renamed(dim)}
        if symbol not in self.aliases and symbol not in symbols_of(given[symbol]):
            self.aliases = {each: with_symbols(old, given) for each, old in self.aliases.items()} | given
            self._simplified.clear()

    def renamed(self, dim: Dim) -> Dim:
        return with_symbols(dim, self.aliases)

    def _forget(self) -> None:
        """Drops what was derived from the rules, once they change."""
        self._simplified.clear()
        self._implied.clear()

    def demand(self, *alternatives: Comparison) -> Demand:
        return Demand(each.replaced(self.aliases) for each in alternatives)

    def always(self, *alternatives: Comparison) -> bool:
        """Whether one of these holds at every size that the rules allow."""
        if alternatives not in self._implied:
            demand = self.demand(*alternatives)
            is_named = all(symbol.kind == "input" for symbol in demand.symbols)
            self._implied[alternatives] = demand.is_met or (is_named and self.outcomes(demand) == {True})
        return self._implied[alternatives]

    def outcomes(self, demand: Demand, rules: Sequence[Rule] | None = None) -> set[bool] | None:
        """What the demand comes to where the rules hold. None if that cannot be told."""
        if not demand.symbols:
            return {demand.is_met}
        others = [rule.demand for rule in (self.rules if rules is None else rules)]
        symbols = {*demand.symbols}
        for other in sorted(others, key=lambda each: len(each.symbols)):
            is_close = len(symbols) > 1 and len(wider := symbols | {*other.symbols}) <= _MOST_TIED
            if is_close and len(other.symbols) > 1 and len(symbols & {*other.symbols}) > 1:
                symbols = wider
        tied = [other for other in others if symbols.issuperset(other.symbols)]
        points = _points(sorted(symbols, key=number_of), [demand, *tied])
        if points is None:
            return None
        found = set()
        for point in points:
            if (outcome := demand.holds_at(point)) not in found and all(
                each.holds_at(point) for each in tied
            ):
                found.add(outcome)
                if len(found) == 2:
                    break
        return found

    def has_example(self, demand: Demand, least: int) -> bool:
        """Tries ordinary sizes one by one, since `outcomes` only samples products and several symbols."""
        symbols = demand.symbols
        tied = [demand, *(rule.demand for rule in self.rules if {*symbols}.issuperset(rule.demand.symbols))]
        axes = [
            [
                size
                for size in range(least, _LARGEST_EXAMPLE)
                if all(each.holds(size) for each in tied if each.symbols == [symbol])
            ]
            for symbol in symbols
        ]
        if not symbols or not all(axes):
            return False
        draw = Random(0)
        alike = ([axis[at % len(axis)] for axis in axes] for at in range(_LARGEST_EXAMPLE))
        drawn = (
            [axis[int(len(axis) ** draw.random()) - 1] for axis in axes] for _ in range(_MOST_POINTS * 5)
        )
        points = (dict(zip(symbols, sizes, strict=True)) for sizes in chain(alike, drawn))
        return any(all(each.holds_at(point) for each in tied) for point in points)

    def is_multiple(self, dim: Dim, divisor: Dim) -> bool:
        return self.always(Comparison(dim, "%", divisor))

    def simplified(self, dim: Dim) -> Dim:
        """The dim without the roundings and the extremes that the rules leave no room for."""
        if not isinstance(dim, Size):
            return dim
        if (found := self._simplified.get(dim)) is None:
            terms = terms_of(with_symbols(dim, self.aliases)).items()
            found = self._simplified[dim] = sum(self._product(atoms, n) for atoms, n in terms)
        return found

    def _product(self, atoms: Sequence[Atom], n: int) -> Dim:
        factors = []
        for factor in map(self._atom, atoms):
            quotient = sole_atom(factor)
            if isinstance(quotient, Quotient) and isinstance(quotient.divisor, int):
                common = gcd(n, quotient.divisor)
                if common > 1 and self.is_multiple(*quotient):
                    factor, n = quotient.dividend // (quotient.divisor // common), n // common
            factors.append(factor)
        return product(factors) * n

    def _atom(self, atom: Atom) -> Dim:
        parts = [*map(self.simplified, parts_of(atom))]
        if isinstance(atom, Extreme):
            return extreme(atom.is_max, parts, lambda a, b: self.always(Comparison(a, ">=", b)))
        if isinstance(atom, Symbol):
            return size_of(atom)
        dividend, divisor = parts
        plain = dividend - terms_of(dividend).get((), 0)
        if isinstance(divisor, int) and plain != dividend and self.is_multiple(plain, divisor):
            return plain // divisor + (dividend - plain) // divisor
        return dividend // (divisor or 1)


def _points(symbols: list[Symbol], demands: list[Demand]) -> Iterator[dict[Symbol, int]] | None:
    """The sizes at which to try the first demand. The others are rules."""
    if len(symbols) == 1:
        sizes = telling_sizes(demands, int(symbols[0].bounds[0]))
        return None if sizes is None else ({symbols[0]: size} for size in sizes)
    axes = [_axis(symbol, demands) for symbol in symbols]
    count = product(len(axis or ()) for axis in axes)
    if not isinstance(count, int) or not 0 < count <= _MOST_POINTS:
        return None
    return (dict(zip(symbols, sizes, strict=True)) for sizes in combinations_of(*filter(None, axes)))


def _axis(symbol: Symbol, demands: list[Demand]) -> list[int] | None:
    """Sizes for one of several symbols: those that tell, with the others held small and held large."""
    sections = [demand for demand in demands if demand.symbols == [symbol]]
    own = [*sections]
    for demand in (each for each in demands if symbol in each.symbols and len(each.symbols) > 1):
        held = dict.fromkeys({*demand.symbols} - {symbol}, 1)
        section = Demand(each.replaced(held) for each in demand.alternatives)
        sections += [section] if section.symbols else []
    sizes = telling_sizes(sections, int(symbol.bounds[0]))
    if sizes is None:
        return None
    period = lcm(*(demand.period for demand in sections))
    sizes = sorted({size for size in sizes if size < _FAR[-1]} | {*_FAR, _FAR[0] * period})
    return [size for size in sizes if all(demand.holds(size) for demand in own if demand is not demands[0])]
