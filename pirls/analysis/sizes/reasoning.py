"""Takes the demands of one op after another, and answers questions under those so far."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from math import inf
from typing import Any, Literal, NamedTuple

from pirls.analysis.sizes.algebra import (
    Atom,
    Dim,
    Size,
    Symbol,
    bounds_of,
    exactly_divided,
    factors_of,
    is_named,
    maximum,
    size_of,
    sole_atom,
    switch_in,
    symbols_of,
)
from pirls.analysis.sizes.demands import Comparison, number_of
from pirls.analysis.sizes.solving import Solver
from pirls.ir.operations import Operation

TINY = 64  # no one exports a model for a side or a length that must stay below this
_LONGEST_CODE = 600  # a longer expression helps nobody, and may double with each layer


class Clash(NamedTuple):
    """A demand that no size meets, or only a tiny one."""

    op: Operation
    comparison: Comparison
    is_met_by_tiny: bool = False
    follows_rules: bool = False  # alone, it could be met


class Reasoner:
    def __init__(self, op: Operation, origins: Mapping[object, Any] | None = None) -> None:
        """`origins` has the user's op for each op, if a copy of the program is walked."""
        self.op = op  # the one that demands
        self._origins = origins or {}
        self.solver = Solver()
        self.clashes: list[Clash] = []
        self.symbol_count = 0
        self._excuses: list[Comparison | None] = []  # why the op may not run; None if no size tells
        self._demanded: set[tuple[Comparison, ...]] = set()

    def symbol(self, kind: Literal["input", "data", "unknown"], op: Operation | None = None) -> Size:
        self.symbol_count += 1
        return size_of(Symbol(self.symbol_count - 1, kind, self._origin(op or self.op)))

    def _origin(self, op: Operation) -> Operation:
        origin: Operation = self._origins.get(op, op)
        return origin

    def another(self, *dims: Dim) -> Dim:
        """A size that is not known, for the same reason as these."""
        cause = cause_of(*dims)
        return self.symbol(cause.kind, cause.op) if cause else self.symbol("unknown")

    @property
    def is_sure_to_run(self) -> bool:
        return not self._excuses

    @contextmanager
    def unless(self, excuse: Comparison | None) -> Iterator[None]:
        """Within this, ops do not run if the excuse holds. None is an excuse that no size tells."""
        self._excuses.append(excuse)
        try:
            yield
        finally:
            self._excuses.pop()

    def simplified(self, dim: Dim) -> Dim:
        dim = self.solver.simplified(dim)
        return self.another(dim) if isinstance(dim, Size) and len(dim.code) > _LONGEST_CODE else dim

    def is_at_least(self, dim: Dim, least: Dim) -> bool:
        if bounds_of(dim - least)[0] >= 0:
            return True
        return is_named(dim - least) and self.solver.always(Comparison(dim, ">=", least))

    def is_equal(self, one: Dim, other: Dim) -> bool:
        return one == other or (is_named(one - other) and self.solver.always(Comparison(one, "==", other)))

    def demand(self, *alternatives: Comparison) -> None:
        """The op fails unless one of these holds. The first is what it is meant for."""
        if switch := switch_in(alternatives[0].left - alternatives[0].right):
            for state in (0, 1):
                given: dict[Atom, Dim] = {switch: state}
                with self.unless(Comparison(size_of(switch), "==", 1 - state)):
                    self.demand(*(each.replaced(given) for each in alternatives))
            return
        excuses = [each for each in self._excuses if each]
        alternatives += (*excuses,)
        if len(excuses) < len(self._excuses) or alternatives in self._demanded:
            return
        self._demanded.add(alternatives)
        demand = self.solver.demand(*alternatives)
        if demand.is_met or any(symbol.kind != "input" for symbol in demand.symbols):
            return
        outcomes, op = self.solver.outcomes(demand), self._origin(self.op)
        if outcomes == {False} and not self.solver.has_example(demand, 1):
            follows_rules = self.solver.outcomes(demand, []) != {False}
            self.clashes.append(Clash(op, alternatives[0], follows_rules=follows_rules))
        elif outcomes != {True}:
            is_doubtful = _sets_growths_apart(alternatives[0]) and not self._is_tiny(demand.symbols)
            self.solver.add(demand, op)
            if (
                is_doubtful
                and self._is_tiny(demand.symbols)
                and not self.solver.has_example(demand, TINY + 1)
            ):
                self.clashes.append(Clash(op, alternatives[0], is_met_by_tiny=True))

    def _is_tiny(self, symbols: Sequence[Symbol]) -> bool:
        return self.solver.always(*(Comparison(TINY, ">=", size_of(symbol)) for symbol in symbols))

    def demand_at_least(self, dim: Dim, least: Dim) -> None:
        if bounds_of(dim - least)[0] < 0:
            self.demand(Comparison(dim, ">=", least))

    def equal(self, one: Dim, other: Dim) -> Dim:
        """Demands that they are equal, and gives the plainer."""
        if one == other:
            return one
        plain, rest = sorted((one, other), key=_obscurity)
        unknown = sole_atom(rest)
        if isinstance(unknown, Symbol) and not is_named(rest):
            if self.is_sure_to_run and unknown not in symbols_of(plain):
                self.solver.alias(unknown, plain)
        else:
            left, right = sorted(cancelled(one, other), key=lambda dim: isinstance(dim, int))
            self.demand(Comparison(left, "==", right))
        return plain

    def common(self, *shapes: Sequence[Dim]) -> tuple[Dim, ...]:
        return tuple(reduce(self.equal, column) for column in zip(*shapes, strict=True))

    def broadcast(self, *shapes: Sequence[Dim]) -> tuple[Dim, ...]:
        if shapes.count(shapes[0]) == len(shapes):
            return (*shapes[0],)
        rank = max(map(len, shapes))
        columns = zip(*((1,) * (rank - len(shape)) + (*shape,) for shape in shapes), strict=True)
        return tuple(reduce(self._broadcast, column) for column in columns)

    def _broadcast(self, one: Dim, other: Dim) -> Dim:
        if one == other or other == 1:
            return one
        if one == 1:
            return other
        if one == 0 or other == 0:  # releases disagree
            return self.another()
        self.demand(Comparison(one, "==", other), Comparison(one, "==", 1), Comparison(other, "==", 1))
        for dim in sorted((one, other), key=_obscurity):
            if bounds_of(dim)[0] > 1:
                return dim
        if not is_named(one) or not is_named(other):
            return self.another(one, other)
        for dim, rest in ((one, other), (other, one)):
            if self.solver.always(Comparison(rest, "==", dim), Comparison(rest, "==", 1)):
                return min(one, other, key=_obscurity) if self.is_equal(one, other) else dim
        is_filled = self.is_at_least(one, 1) and self.is_at_least(other, 1)
        return maximum(one, other) if is_filled else self.another()


def cause_of(*dims: Dim) -> Symbol | None:
    """Why the inputs' dims do not settle these. What depends on the data comes first."""
    unnamed = sorted((symbol for symbol in symbols_of(*dims) if symbol.kind != "input"), key=number_of)
    return min(unnamed, key=lambda symbol: symbol.kind != "data", default=None)


def cancelled(one: Dim, other: Dim) -> tuple[Dim, Dim]:
    """Both dims, without the factors that they share."""
    if isinstance(one, int) and isinstance(other, int):
        return one, other
    for factor in [*factors_of(one if isinstance(one, Size) else other)]:
        left, right = exactly_divided(one, factor), exactly_divided(other, factor)
        if left is not None and right is not None and bounds_of(factor)[0] >= 1:
            one, other = left, right
    return one, other


def _obscurity(dim: Dim) -> tuple[bool, int, str]:
    return (not is_named(dim), len(dim.code), dim.code) if isinstance(dim, Size) else (False, 0, "")


def _sets_growths_apart(comparison: Comparison) -> bool:
    """Both sides grow with the same input. A side that does not is a size which the model was built for."""
    left, relation, right = comparison
    is_growing = bounds_of(left)[1] == bounds_of(right)[1] == inf
    return relation == "==" and is_growing and not symbols_of(left).isdisjoint(symbols_of(right))
