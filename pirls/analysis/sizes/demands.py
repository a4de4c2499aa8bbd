"""What ops demand of sizes, and the sizes at which to test a demand.

A demand on one symbol is decided exactly: between the places where its comparisons cross, it repeats with the
period of its divisors. So a few periods around each crossing stand for all sizes.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from math import lcm
from typing import Any, Literal, NamedTuple

from pirls.analysis.sizes.algebra import (
    Atom,
    Dim,
    Extreme,
    Quotient,
    Symbol,
    atoms_of,
    bounds_of,
    code_of,
    symbols_of,
    with_symbols,
)
from pirls.base.caches import content_cache

LARGEST = 1 << 30  # no dim is longer, so an end of 2**31 - 1 is always past it
LONGEST_PERIOD = 4096
_PERIODS_AROUND = 3


class Comparison(NamedTuple):
    left: Dim
    relation: Literal["==", ">=", "%"]  # the last is "is a multiple of"
    right: Dim

    @property
    def difference(self) -> Dim:
        return self.left % self.right if self.relation == "%" else self.left - self.right

    def replaced(self, given: Mapping[Symbol, Dim] | Mapping[Atom, Dim]) -> "Comparison":
        return Comparison(with_symbols(self.left, given), self.relation, with_symbols(self.right, given))

    @property
    def verdict(self) -> bool | None:
        """Whether it holds, if the bounds alone tell."""
        if self.relation == "%" and self.right == 0:
            return False
        low, high = bounds_of(self.difference)
        if self.relation == ">=":
            return True if low >= 0 else False if high < 0 else None
        return True if low == high == 0 else False if low > 0 or high < 0 else None


class Demand:
    """What an op needs of sizes: that at least one of some comparisons holds."""

    def __init__(self, alternatives: Iterable[Comparison]) -> None:
        verdicts = {each: each.verdict for each in alternatives}
        self.is_met = True in verdicts.values()
        self.alternatives = tuple(each for each, verdict in verdicts.items() if verdict is None)
        self.symbols = sorted(symbols_of(*(each.difference for each in self.alternatives)), key=number_of)

    @cached_property
    def holds(self) -> Callable[..., bool]:
        """The demand as a function, which takes a size for each of `symbols`."""
        tests = (
            f"{code_of(each.difference)}{'>=' if each.relation == '>=' else '=='}0"
            for each in self.alternatives
        )
        return _compiled(" or ".join(tests) or "False", *(symbol.code for symbol in self.symbols))  # type: ignore[no-any-return]

    def holds_at(self, sizes: dict[Symbol, int]) -> bool:
        return self.is_met or self.holds(*(sizes[symbol] for symbol in self.symbols))

    @cached_property
    def period(self) -> int:
        return lcm(*(_period(each.difference) for each in self.alternatives))

    @cached_property
    def crossings(self) -> set[int]:
        """The sizes near which a comparison changes its outcome, for a demand on one symbol."""
        differences = [each.difference for each in self.alternatives]
        extremes = {atom for each in differences for atom in atoms_of(each) if isinstance(atom, Extreme)}
        differences += (a - b for atom in extremes for a, b in combinations(atom.among, 2))
        [symbol] = self.symbols
        functions = (_compiled(code_of(each), symbol.code) for each in differences)
        return {place for function in functions for place in _crossings(function, self.period)}


def number_of(symbol: Symbol) -> int:
    return symbol.number


def telling_sizes(demands: Sequence[Demand], least: int) -> list[int] | None:
    """Sizes that stand for all, for demands on one symbol. None if their period is too long to try."""
    period = lcm(*(demand.period for demand in demands))
    if period > LONGEST_PERIOD:
        return None
    reach = _PERIODS_AROUND * period + 2
    places = {0, LARGEST // 2}.union(*(demand.crossings for demand in demands))
    return sorted({size for at in places for size in range(max(at - reach, least), at + reach + 1)})


@content_cache(4096)
def _compiled(code: str, *parameters: str) -> Any:
    """The code holds only numbers, operators and the symbols' numbers."""
    return eval(f"lambda {','.join(parameters)}: {code}", {"__builtins__": {}, "min": min, "max": max})


def _period(dim: Dim) -> int:
    quotients = (atom for atom in atoms_of(dim) if isinstance(atom, Quotient))
    return lcm(
        *(each.divisor * _period(each.dividend) for each in quotients if isinstance(each.divisor, int))
    )


@content_cache(4096)
def _crossings(function: Callable[[int], int], period: int) -> list[int]:
    def sign(turn: int) -> int:
        value = function(turn * period)
        return (value > 0) - (value < 0)

    turns = [turn for power in range(16) if (turn := 4**power) * period <= LARGEST // 2]
    pending, found = [*pairwise(turns)], []
    while pending:
        low, high = pending.pop()
        if sign(low) != sign(high) and high - low == 1:
            found.append(high * period)
        elif sign(low) != sign(high):
            pending += (low, (low + high) // 2), ((low + high) // 2, high)
    return found
