"""What a pattern is, and how its text is read."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from pirls.base.findings import Error
from pirls.base.grammars import grammar_text
from pirls.base.wording import shortened

_MOST_BRACKETS, _MOST_CHARACTERS = 40, 2000  # which keep matching within Python's stack
_TERMINALS = {
    "NAME": "a name",
    "CAPTURE": "`$name`",
    "NUMBER": "a number",
    "STRING": "a string",
    "COMPARISON": "a comparison such as `=`",
    "$END": "the end",
}


@dataclass(frozen=True)
class Op:
    name: str
    operands: tuple[Pattern, ...]
    is_complete: bool = False  # it may have no further operands


@dataclass(frozen=True)
class Capture:
    name: str
    pattern: Pattern


@dataclass(frozen=True)
class Choice:
    patterns: tuple[Pattern, ...]


class Condition(NamedTuple):
    key: str
    comparison: str
    literal: Any  # `...` stands for any element


@dataclass(frozen=True)
class Where:
    pattern: Pattern
    conditions: tuple[Condition, ...]


Pattern = Op | Capture | Choice | Where | None  # None is anything


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def choice(self, *patterns: Pattern) -> Pattern:
        return Choice(patterns)

    def where(self, pattern: Pattern, *conditions: Condition) -> Pattern:
        return Where(pattern, conditions)

    def capture(self, name: Token, pattern: Pattern = None) -> Pattern:
        return Capture(name[1:], pattern)

    def anything(self) -> Pattern:
        return None

    def op(self, name: Token, *operands: Pattern) -> Pattern:
        return Op(str(name), operands)

    def combined(self, *elements: Pattern) -> Pattern:
        return Op("builtin.combine", elements, is_complete=True)

    def condition(self, key: Token, comparison: Token, literal: Any) -> Condition:
        if comparison[0] in "<>" and not isinstance(literal, int | float):
            raise Error(f"in the pattern, `{key}{comparison}` needs a number")
        return Condition(str(key), "=" if comparison == "==" else str(comparison), literal)

    def number(self, text: Token) -> float:
        return int(text) if text.lstrip("+-").isdigit() else float(text)

    def string(self, text: Token) -> str:
        return text[1:-1]

    def word(self, text: Token) -> str | bool:
        return {"true": True, "false": False}.get(text.lower(), str(text))

    def any_element(self) -> Any:
        return ...

    def dynamic(self) -> int:
        return -1

    def elements(self, *literals: Any) -> tuple[Any, ...]:
        return literals


@cache
def _parser() -> Lark:
    return Lark(grammar_text("pattern"), parser="lalr", start="choice", transformer=_Builder())


def parse(text: str) -> Pattern:
    depths = accumulate((character in "([{") - (character in ")]}") for character in text)
    if len(text) > _MOST_CHARACTERS or max(depths, default=0) > _MOST_BRACKETS:
        raise Error("the pattern is too long, or nests too deeply")
    try:
        pattern: Any = _parser().parse(text)
    except UnexpectedInput as error:
        raise Error(_complaint(text, error)) from None
    return pattern  # type: ignore[no-any-return]


def _complaint(text: str, error: Any) -> str:
    names = error.interactive_parser.accepts()
    expected = sorted(
        _TERMINALS.get(name) or f"`{_parser().get_terminal(name).pattern.value}`" for name in names
    )
    at = len(text) if getattr(error, "token", None) == "" else error.pos_in_stream
    found = f"`{shortened(text[at:], 20)}` at column {at + 1}" if text[at:] else "its end"
    # In double quotes, a shell has put nothing in the place of `$name`.
    advice = (
        "; in a shell, put single quotes around it"
        if "CAPTURE" in names and text[at : at + 1] in (",", ")")
        else ""
    )
    return f"cannot read the pattern: expected {' or '.join(expected)}, but found {found}{advice}"
