"""A sequence in which inserting, removing and comparing two places take about constant time."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Generic, TypeVar

_T = TypeVar("_T")
_GAP = 1 << 32


class Order(Generic[_T]):
    """A ring of links, in which None stands for both ends. Ranks ascend along it."""

    def __init__(self, items: Iterable[_T]) -> None:
        ring = [None, *items, None]
        self.after: dict[_T | None, _T | None] = dict(pairwise(ring))
        self.before: dict[_T | None, _T | None] = dict(pairwise(reversed(ring)))
        self.rank: dict[_T | None, int] = {item: index * _GAP for index, item in enumerate(ring[:-1])}

    def __iter__(self) -> Iterator[_T]:
        item = self.after[None]
        while item is not None:
            yield item
            item = self.after[item]

    def insert(self, item: _T, before: _T | None) -> None:
        previous = self.before[before]
        self.after[previous] = self.before[before] = item
        self.before[item], self.after[item] = previous, before
        # Spreading a crowd only as far as there is ample room keeps the amortised cost logarithmic.
        base, crowd = self.rank[previous], [item]
        while before is not None and self.rank[before] - base <= (len(crowd) + 1) ** 2:
            crowd.append(before)
            before = self.after[before]
        step = _GAP if before is None else (self.rank[before] - base) // (len(crowd) + 1)
        self.rank.update((each, base + step * index) for index, each in enumerate(crowd, 1))

    def remove(self, item: _T) -> None:
        previous, following = self.before.pop(item), self.after.pop(item)
        self.after[previous], self.before[following] = following, previous
        del self.rank[item]
