"""Sizes as polynomials in symbols, rounded quotients and extremes. Equal ones look alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from math import gcd, inf, prod
from operator import mul
from typing import Literal, NamedTuple, cast

from pirls.base.caches import content_cache
from pirls.ir.operations import Operation

Bounds = tuple[float, float]


@dataclass(eq=False)
class Symbol:
    """An input's dynamic dim, or a size that only a run can tell."""

    number: int
    kind: Literal["input", "data", "unknown"]
    op: Operation  # the input, or the op from which on the size is not known
    name: str = ""
    axis: int = 0  # of the input

    @property
    def bounds(self) -> Bounds:
        return int(self.kind == "input"), inf

    @property
    def code(self) -> str:
        return f"s{self.number}"


class Quotient(NamedTuple):
    """A division, rounded down. The divisor is above 0."""

    dividend: Dim
    divisor: Dim

    @property
    def bounds(self) -> Bounds:
        (low, high), (least, most) = bounds_of(self.dividend), bounds_of(self.divisor)
        least = max(least, 1)
        lowest = low if low == -inf else low // least if low < 0 else 0 if most == inf else low // most
        return lowest, high if high == inf else max(high, 0) // least

    @property
    def code(self) -> str:
        return f"(({code_of(self.dividend)})//max({code_of(self.divisor)},1))"


class Extreme(NamedTuple):
    is_max: bool
    among: frozenset[Dim]

    @property
    def bounds(self) -> Bounds:
        lows, highs = zip(*map(bounds_of, self.among), strict=True)
        return (max(lows), max(highs)) if self.is_max else (min(lows), min(highs))

    @property
    def code(self) -> str:
        return f"{'max' if self.is_max else 'min'}({','.join(sorted(map(code_of, self.among)))})"


Atom = Symbol | Quotient | Extreme
Monomial = tuple[Atom, ...]  # a product, sorted by code


class Size:
    """A sum of products. Arithmetic gives a plain `int` wherever the result is constant."""

    def __init__(self, terms: Mapping[Monomial, int]) -> None:
        self.terms = terms
        self._hash = hash(frozenset(terms.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Size) and self._hash == other._hash and self.terms == other.terms

    def __repr__(self) -> str:
        return self.code

    def __add__(self, other: Dim) -> Dim:
        return self if other == 0 else _summed([*self.terms.items(), *terms_of(other).items()])

    def __mul__(self, other: Dim) -> Dim:
        if isinstance(other, int):
            return (
                self if other == 1 else other and Size({atoms: n * other for atoms, n in self.terms.items()})
            )
        pairs = ((own, each) for own in self.terms.items() for each in terms_of(other).items())
        return _summed((_sorted((*a, *b)), x * y) for (a, x), (b, y) in pairs)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Dim:
        return self * -1

    def __sub__(self, other: Dim) -> Dim:
        return self + -other

    def __rsub__(self, other: Dim) -> Dim:
        return -self + other

    def __floordiv__(self, other: Dim) -> Dim:
        return _quotient(self, other)

    def __rfloordiv__(self, other: Dim) -> Dim:
        return _quotient(other, self)

    def __mod__(self, other: Dim) -> Dim:
        return self - self // other * other

    def __rmod__(self, other: Dim) -> Dim:
        return other - other // self * self

    @cached_property
    def code(self) -> str:
        """The size as Python, with symbols named by their numbers."""
        return "+".join(
            sorted("*".join([str(n), *(a.code for a in atoms)]) for atoms, n in self.terms.items())
        )

    @cached_property
    def bounds(self) -> Bounds:
        ends = [reduce(_times, [(n, n), *(atom.bounds for atom in atoms)]) for atoms, n in self.terms.items()]
        return sum(low for low, _ in ends), sum(high for _, high in ends)

    @cached_property
    def atoms(self) -> frozenset[Atom]:
        """All its atoms, those inside others too."""
        own = {atom for atoms in self.terms for atom in atoms}
        return frozenset(own.union(*(atoms_of(part) for atom in own for part in parts_of(atom))))

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset(atom for atom in self.atoms if isinstance(atom, Symbol))


Dim = int | Size


def size_of(atom: Atom) -> Size:
    return Size({(atom,): 1})


def terms_of(dim: Dim) -> Mapping[Monomial, int]:
    return dim.terms if isinstance(dim, Size) else {(): dim} if dim else {}


def bounds_of(dim: Dim) -> Bounds:
    return dim.bounds if isinstance(dim, Size) else (dim, dim)


def code_of(dim: Dim) -> str:
    return dim.code if isinstance(dim, Size) else str(dim)


def atoms_of(dim: Dim) -> frozenset[Atom]:
    return dim.atoms if isinstance(dim, Size) else frozenset()


def symbols_of(*dims: Dim) -> frozenset[Symbol]:
    return frozenset().union(*(dim.symbols for dim in dims if isinstance(dim, Size)))


def parts_of(atom: Atom) -> Iterable[Dim]:
    return () if isinstance(atom, Symbol) else atom.among if isinstance(atom, Extreme) else atom


def sole_atom(dim: Dim) -> Atom | None:
    """The atom that the size is, if it is nothing more."""
    match [*terms_of(dim).items()]:
        case [((atom,), 1)]:
            return atom
    return None


def is_named(dim: Dim) -> bool:
    """Whether the inputs' dims settle it."""
    return all(symbol.kind == "input" for symbol in symbols_of(dim))


def product(dims: Iterable[Dim]) -> Dim:
    return reduce(mul, dims, 1)


def ceiling(dividend: Dim, divisor: Dim) -> Dim:
    return (dividend + divisor - 1) // divisor


def maximum(*dims: Dim) -> Dim:
    return _extreme(True, dims)


def minimum(*dims: Dim) -> Dim:
    return _extreme(False, dims)


@content_cache(4096)
def _extreme(is_max: bool, dims: tuple[Dim, ...]) -> Dim:
    numbers = [dim for dim in dims if isinstance(dim, int)]
    return (max if is_max else min)(numbers) if len(numbers) == len(dims) else extreme(is_max, dims)


def extreme(is_max: bool, dims: Iterable[Dim], is_at_least: Callable[[Dim, Dim], bool] | None = None) -> Dim:
    """The maximum or the minimum, without any candidate that another always passes."""
    passes = is_at_least or (lambda a, b: bounds_of(a - b)[0] >= 0)
    opened = {each for dim in dims for each in _spread(dim, is_max) or [dim]}
    among = sorted(
        opened, key=lambda dim: (-len(code_of(dim)), code_of(dim))
    )  # of equals, the simplest stays
    for dim in [*among]:
        if any(passes(other, dim) if is_max else passes(dim, other) for other in among if other is not dim):
            among.remove(dim)
    return among[0] if len(among) == 1 else size_of(Extreme(is_max, frozenset(among)))


def _spread(dim: Dim, is_max: bool) -> list[Dim]:
    """The candidates of a size that is one such extreme, scaled up and shifted."""
    match [(atoms, n) for atoms, n in terms_of(dim).items() if atoms]:
        case [((Extreme() as atom,), n)] if (atom.is_max == is_max) == (n > 0):
            return [each * n + terms_of(dim).get((), 0) for each in atom.among]
    return []


def with_symbols(dim: Dim, given: Mapping[Symbol, Dim] | Mapping[Atom, Dim]) -> Dim:
    """The dim, with the given symbols or other atoms replaced."""
    if isinstance(dim, int) or dim.atoms.isdisjoint(given):
        return dim
    total: Dim = 0
    for atoms, n in dim.terms.items():
        total += product(_replaced(atom, cast(Mapping[Atom, Dim], given)) for atom in atoms) * n
    return total


def _replaced(atom: Atom, given: Mapping[Atom, Dim]) -> Dim:
    if atom in given or isinstance(atom, Symbol):
        return given[atom] if atom in given else size_of(atom)
    parts = [with_symbols(part, given) for part in parts_of(atom)]
    return extreme(atom.is_max, parts) if isinstance(atom, Extreme) else parts[0] // (parts[1] or 1)


def switch_in(dim: Dim) -> Atom | None:
    """An atom that is 0 or 1, and so chooses between two plainer sizes. A branch leaves one."""
    factors = {atom for atoms in terms_of(dim) if len(atoms) > 1 for atom in atoms}
    return min((atom for atom in factors if atom.bounds == (0, 1)), key=lambda atom: atom.code, default=None)


def exactly_divided(dividend: Dim, divisor: Dim) -> Dim | None:
    """The quotient, if the polynomials divide with no remainder."""
    if divisor == 0:
        return None
    (lead, factor), rest = max(terms_of(divisor).items(), key=_rank), dividend
    total: Dim = 0
    while rest != 0:
        atoms, n = max(terms_of(rest).items(), key=_rank)
        if n % factor or Counter(lead) - Counter(atoms):
            return None
        step = _summed([(_sorted((Counter(atoms) - Counter(lead)).elements()), n // factor)])
        total, rest = total + step, rest - step * divisor
    return total


def factors_of(dim: Dim) -> Iterator[Dim]:
    """The factors, in no set order, such as 3, H and W + 1 for their product."""
    if isinstance(dim, Size) and (common := gcd(*dim.terms.values())) > 1:
        yield common
        dim //= common
    for atom in sorted({atom for atoms in terms_of(dim) for atom in atoms}, key=lambda each: each.code):
        terms = terms_of(dim)
        lead, n = max((term for term in terms.items() if atom in term[0]), key=_rank, default=((atom,), 1))
        shift = terms.get(_sorted((Counter(lead) - Counter([atom])).elements()), 0)
        factor = (size_of(atom) * n + shift) // (gcd(n, shift) * (1 if n > 0 else -1))
        while isinstance(dim, Size) and dim != factor and (rest := exactly_divided(dim, factor)) is not None:
            yield factor
            dim = rest
    if dim != 1:
        yield dim


@content_cache(4096)
def _quotient(dividend: Dim, divisor: Dim) -> Dim:
    if (exact := exactly_divided(dividend, divisor)) is not None:
        return exact
    if isinstance(divisor, Size):
        for factor in factors_of(divisor):
            if factor != divisor and (rest := exactly_divided(dividend, factor)) is not None:
                return rest // (divisor // factor)
        return size_of(Quotient(dividend, divisor))
    if divisor < 0:
        return -dividend // -divisor
    for is_max in (True, False):
        if among := _spread(dividend, is_max):
            return extreme(is_max, [each // divisor for each in among])
    terms = terms_of(dividend)
    shift, offset = divmod(terms.get((), 0), divisor)
    whole = _summed((atoms, n // divisor) for atoms, n in terms.items() if atoms and not n % divisor) + shift
    rest = _summed((atoms, n) for atoms, n in terms.items() if atoms and n % divisor)
    if rest == 0:
        return whole
    if max(terms_of(rest).values()) < 0:
        return whole - ceiling(-rest - offset, divisor)
    common = gcd(divisor, *terms_of(rest).values())
    rest, offset, divisor = exactly_divided(rest, common) or 0, offset // common, divisor // common
    inner = sole_atom(rest)
    if isinstance(inner, Quotient) and isinstance(inner.divisor, int):
        return whole + (inner.dividend + offset * inner.divisor) // (inner.divisor * divisor)
    return whole + size_of(Quotient(rest + offset, divisor))


def _summed(terms: Iterable[tuple[Monomial, int]]) -> Dim:
    total: dict[Monomial, int] = {}
    for atoms, n in terms:
        total[atoms] = total.get(atoms, 0) + n
    total = {atoms: n for atoms, n in total.items() if n}
    return Size(total) if any(total) else total.get((), 0)


def _sorted(atoms: Iterable[Atom]) -> Monomial:
    listed = tuple(atoms)
    return listed if len(listed) < 2 else tuple(sorted(listed, key=lambda atom: atom.code))


def _rank(term: tuple[Monomial, int]) -> tuple[int, list[str]]:
    return len(term[0]), [atom.code for atom in reversed(term[0])]


def _times(one: Bounds, other: Bounds) -> Bounds:
    ends = [prod(pair) if all(pair) else 0 for pair in ((a, b) for a in one for b in other)]
    return min(ends), max(ends)
