"""Sizes as people read them, such as `⌈H/2⌉`, and as Python."""

from collections.abc import Callable, Sequence

from pirls.analysis.sizes.algebra import (
    Atom,
    Dim,
    Extreme,
    Monomial,
    Symbol,
    factors_of,
    is_named,
    sole_atom,
    switch_in,
    terms_of,
    with_symbols,
)

IsMultiple = Callable[[Dim, Dim], bool]


def as_python(dim: Dim) -> str:
    def atom(each: Atom, is_factor: bool) -> str:
        if isinstance(each, Symbol):
            return each.name
        if isinstance(each, Extreme):
            return _call(each, as_python, ", ")
        quotient = " // ".join(_grouped(part, as_python(part)) for part in each)
        return f"({quotient})" if is_factor else quotient

    def term(atoms: Monomial, n: int, is_first: bool) -> str:
        is_factor = len(atoms) > 1 or n != 1 or not is_first
        return " * ".join([str(n)] * (n != 1 or not atoms) + [atom(each, is_factor) for each in atoms])

    return _sum(dim, term, " ")


def spelled(dim: Dim, is_multiple: IsMultiple = lambda *_: False) -> str:
    """The dim for people, or `?` if the inputs' dims do not settle it."""

    def part(each: Dim) -> str:
        return _grouped(each, spelled(each, is_multiple))

    def atom(each: Atom, is_factor: bool) -> str:
        if isinstance(each, Symbol):
            return each.name
        if isinstance(each, Extreme):
            return _call(each, lambda candidate: spelled(candidate, is_multiple), ",")  # ", " parts dims
        dividend, divisor = each
        if is_multiple(dividend, divisor):
            return f"({part(dividend)}/{part(divisor)})" if is_factor else f"{part(dividend)}/{part(divisor)}"
        if terms_of(dividend).get((), 0) == terms_of(divisor - 1).get((), 0) > 0:
            return f"⌈{part(dividend - divisor + 1)}/{part(divisor)}⌉"
        return f"⌊{part(dividend)}/{part(divisor)}⌋"

    def term(atoms: Monomial, n: int, _: bool) -> str:
        return _product(n, [atom(each, len(atoms) > 1 or n != 1) for each in atoms])

    if not is_named(dim):
        return "?"
    if switch := switch_in(dim):
        states: list[dict[Atom, Dim]] = [{switch: 0}, {switch: 1}]
        return f"({' or '.join(spelled(with_symbols(dim, each), is_multiple) for each in states)})"
    factors = [*factors_of(dim)] if len(terms_of(dim)) > 1 and max(map(len, terms_of(dim))) > 1 else [dim]
    if len(factors) == 1:
        return _sum(dim, term, "")
    numbers = [factor for factor in factors if isinstance(factor, int)]
    return _product(
        numbers[0] if len(numbers) == 1 else 1,
        [part(each) for each in factors if each not in numbers[:1] or len(numbers) > 1],
    )


def _product(n: int, factors: Sequence[str]) -> str:
    joined = "*".join(factors)
    return joined if n == 1 and factors else f"{n}{'*' * joined.startswith('m')}{joined}"


def _sum(dim: Dim, term: Callable[[Monomial, int, bool], str], space: str) -> str:
    def order(item: tuple[Monomial, int]) -> tuple[object, ...]:
        return item[1] < 0, -len(item[0]), [atom.code for atom in item[0]]

    terms = sorted(terms_of(dim).items(), key=order)
    signed = (
        ("-" * (n < 0) if not at else f"{space}{'-' if n < 0 else '+'}{space}")
        + term(atoms, abs(n), not at and n > 0)
        for at, (atoms, n) in enumerate(terms)
    )
    return "".join(signed) or "0"


def _call(atom: Extreme, spell: Callable[[Dim], str], comma: str) -> str:
    among = sorted(map(spell, atom.among), key=lambda text: (text.isdigit(), text))
    return f"{'max' if atom.is_max else 'min'}({comma.join(among)})"


def _grouped(dim: Dim, text: str) -> str:
    is_single = isinstance(dim, int) or isinstance(sole_atom(dim), Symbol | Extreme)
    return text if is_single or (sole_atom(dim) and text[0] in "⌈⌊") else f"({text})"
