"""Holds the shapes that a user gives against the names and the rules."""

from collections.abc import Mapping

from pirls.analysis.sizes.algebra import Symbol, sole_atom
from pirls.analysis.sizes.table import Sizes
from pirls.base.wording import shortened
from pirls.dialects.roles import given_name
from pirls.ir.operations import Value
from pirls.ir.types import Dims


def symbols_by_place(sizes: Sizes) -> dict[tuple[Value, int], Symbol]:
    """The symbol of each dynamic dim, by input and axis."""
    return {
        (value, axis): symbol
        for value in sizes.inputs
        for axis, dim in enumerate(sizes.dims_of(value) or ())
        if isinstance(symbol := sole_atom(dim), Symbol)
    }


def broken_rules(sizes: Sizes, shapes: Mapping[Value, Dims]) -> list[str]:
    """The broken rules, such as `in "x" [N, 3, H, W], H must be even`. A dim of -1 breaks none."""
    symbols, numbers, broken = symbols_by_place(sizes), dict[str, int](), []
    for (value, axis), symbol in symbols.items():
        size = shapes[value][axis] if value in shapes else -1
        if size >= 0 and numbers.setdefault(symbol.name, size) != size:
            broken.append((f"{symbol.name} must be the same throughout", {symbol.name}))
    for rule in sizes.rules:
        test = compile(rule.holds, "<rule>", "eval")  # it holds only numbers, operators and our names
        names = {*test.co_names} - {"min", "max"}
        try:
            holds = names - numbers.keys() or eval(test, {"min": min, "max": max}, numbers)
        except ZeroDivisionError:
            holds = False
        if not holds:
            broken.append((rule.text, names))

    def spelled(value: Value) -> str:
        dims = ", ".join(map(sizes.spelled, sizes.dims_of(value) or ()))
        return f'"{shortened(given_name(value.op))}" [{dims}]'

    def inputs(names: set[str]) -> str:
        return " and ".join({spelled(v): None for (v, _), each in symbols.items() if each.name in names})

    return [f"in {inputs(names)}, {text}" for text, names in broken]
