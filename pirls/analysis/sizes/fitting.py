"""Finds sizes that obey the rules."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import merge
from itertools import islice

from pirls.analysis.sizes.algebra import Symbol
from pirls.analysis.sizes.demands import Demand

_FARTHEST = 1 << 14  # from the wanted size
_MOST_TRIES = 400_000


def fitting(
    demands: Sequence[Demand], wanted: Mapping[Symbol, int], fixed: Mapping[Symbol, int]
) -> dict[Symbol, int] | None:
    """The fixed sizes, and for the others some near those wanted. Earlier ones come nearer."""
    symbols, found, tries = [symbol for symbol in wanted if symbol not in fixed], {**fixed}, 0

    def search(pending: Sequence[Symbol]) -> bool:
        nonlocal tries
        if not pending:
            return True
        symbol, *rest = pending
        due = [each for each in demands if symbol in each.symbols and {*rest}.isdisjoint(each.symbols)]
        for size in _around(wanted[symbol]):
            found[symbol] = size
            if (tries := tries + 1) > _MOST_TRIES:
                return False
            if all(each.holds_at(found) for each in due) and search(rest):
                return True
        return False

    settled = (each for each in demands if fixed.keys() >= {*each.symbols})
    if not all(each.holds_at(found) for each in settled):
        return None
    return found if all(search(group) for group in _tied(symbols, demands)) else None


def nearest(
    demands: Sequence[Demand], symbol: Symbol, sizes: Mapping[Symbol, int]
) -> tuple[int | None, int | None]:
    """The next sizes below and above one of `sizes` that obey the rules on it, with the others held."""
    due = [each for each in demands if symbol in each.symbols and sizes.keys() >= {*each.symbols}]

    def first(candidates: range) -> int | None:
        allowed = (
            n for n in islice(candidates, _FARTHEST) if all(d.holds_at({**sizes, symbol: n}) for d in due)
        )
        return next(allowed, None)

    return first(range(sizes[symbol] - 1, 0, -1)), first(range(sizes[symbol] + 1, sizes[symbol] + _FARTHEST))


def _around(size: int) -> Iterator[int]:
    return merge(range(size, size + _FARTHEST), range(size - 1, 0, -1), key=lambda each: abs(each - size))


def _tied(symbols: Sequence[Symbol], demands: Sequence[Demand]) -> list[list[Symbol]]:
    """Groups that no rule joins are searched apart."""
    groups = [[symbol] for symbol in symbols]
    for demand in demands:
        joined = [group for group in groups if not {*group}.isdisjoint(demand.symbols)]
        if len(joined) > 1:
            members = sorted((symbol for group in joined for symbol in group), key=symbols.index)
            groups = [*(group for group in groups if group not in joined), members]
    return groups
