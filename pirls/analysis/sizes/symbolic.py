"""Reads Paddle's own symbolic shapes, such as `shape[Mul(S0, S1), 3], data[NULL]`."""

import ast
import re
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import add, floordiv

from pirls.analysis.sizes.algebra import Dim, Symbol, maximum, minimum, product, size_of, sole_atom
from pirls.analysis.sizes.spelling import spelled
from pirls.base.caches import content_cache
from pirls.ir.operations import Operation

_SHAPE = re.compile(r"shape\[([^\]]*)\]")
_SYMBOL = re.compile(r"S[0-9]{1,9}")
_LONGEST = 120  # characters of a dim; multiplying out a longer one may take very long
_NO_OP = Operation("")
_FUNCTIONS: dict[str, Callable[[list[Dim]], Dim]] = {
    "Add": lambda dims: reduce(add, dims),
    "Mul": product,
    "Div": lambda dims: reduce(floordiv, dims),
    "Max": lambda dims: maximum(*dims),
    "Min": lambda dims: minimum(*dims),
    "Broadcast": lambda dims: maximum(*dims),
}


def shapes_by_result(text: str) -> list[list[list[str]]]:
    """Each result has its tensors, and each of those its dims as Paddle writes them."""
    return [[*map(_items, _SHAPE.findall(result))] for result in _items(text)]


def _items(text: str) -> list[str]:
    """Cuts at the commas that are in no brackets."""
    items, depth, start = [], 0, 0
    for mark in re.finditer(r"[][(),]", text):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if mark[0] == "," and not depth:
            items.append(text[start : mark.start()])
            start = mark.end()
    return [item.strip() for item in (*items, text[start:]) if item.strip()]


@content_cache(4096)
def respelled(dim: str) -> str:
    """`Mul(S0, S1)` is `S0*S1`. What is not understood stays as Paddle wrote it."""
    if len(dim) > _LONGEST:
        return dim
    try:
        return spelled(_evaluated(ast.parse(dim, mode="eval").body, {}))
    except (SyntaxError, ValueError, ZeroDivisionError):
        return dim


def _evaluated(node: ast.expr, symbols: dict[str, Dim]) -> Dim:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.Name(name) if _SYMBOL.fullmatch(name):
            return symbols.setdefault(name, size_of(Symbol(int(name[1:]), "input", _NO_OP, name)))
        case ast.UnaryOp(ast.USub(), operand):
            return -_evaluated(operand, symbols)
        case ast.Call(ast.Name(name), [_, *_] as arguments) if name in _FUNCTIONS:
            # Paddle 3.0 divides as in `Mul(S0, 1 / (4))`.
            divisors = {each: divisor for each in arguments if name == "Mul" and (divisor := _divisor(each))}
            whole = _FUNCTIONS[name](
                [_evaluated(each, symbols) for each in arguments if each not in divisors]
            )
            return whole // product(_evaluated(each, symbols) for each in divisors.values())
    raise ValueError(node)


def _divisor(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.BinOp(ast.Constant(1), ast.Div(), divisor):
            return divisor
    return None


def adopt_names(inputs: Iterable[tuple[Sequence[Dim], Sequence[str]]]) -> None:
    """Gives the inputs' dims the names that Paddle has for them, so that the rules speak of those too."""
    taken: set[str] = set()
    for dims, names in inputs:
        for symbol, name in zip(map(sole_atom, dims), names, strict=False):
            is_free = _SYMBOL.fullmatch(name) and name not in taken
            if is_free and isinstance(symbol, Symbol) and symbol.name not in taken:
                symbol.name = name
                taken.add(name)
