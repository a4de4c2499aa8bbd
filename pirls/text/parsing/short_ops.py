"""Reads a short op, such as `%y = matmul(%x, %w, transpose_y=true)`. It stands for ops, and is none yet."""

import json
import re
from typing import Any, NamedTuple

from pirls.base.findings import BadSyntax
from pirls.base.wording import shortened
from pirls.ir.operations import MAX_NESTING
from pirls.text.parsing.heads import PLAIN_VALUE

_RESULTS = rf"{PLAIN_VALUE}(?:\s*,\s*{PLAIN_VALUE})*"
SHORT_HEAD = re.compile(
    rf"\s*(?:(?:{_RESULTS}|\(\s*(?:{_RESULTS}\s*)?\))\s*=\s*|(?=[\w.]+\(\[?%))([a-z][\w.]*) *\("
)
_TOKEN = re.compile(
    rf"\s*((?P<value>{PLAIN_VALUE})|(?P<key>[a-zA-Z_]\w*)\s*="
    r"|(?P<number>[-+]?(?:inf\b|nan\b|(?:\d{1,40}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?))"
    r"""|(?P<string>"(?:\\.|[^"\\])*"|'[^'"%/\\]*')|(?P<word>Place\([\w:]*\)|[a-zA-Z_]\w*(?::\d+)?)|//.*|.|$)"""
)
_WORDS = {"true": True, "false": False, "none": None, "null": None}


class Use(NamedTuple):
    """A value among the arguments."""

    name: str


class Call(NamedTuple):
    """The arguments of a short op."""

    operands: list[Any]
    named: dict[str, Any]


def parse_call(text: str, start: int) -> Call:
    """Reads from after the opening parenthesis to the end of the line. Raises `BadSyntax`."""
    return _CallParser(text, start).call()


class _CallParser:
    def __init__(self, text: str, start: int) -> None:
        self._tokens = _TOKEN.finditer(text, start)
        self._next = next(self._tokens)

    def call(self) -> Call:
        call = Call([], {})
        while self._next[1] != ")":
            if key := self._next["key"]:
                if key in call.named:
                    raise self._error(f"`{shortened(key)}` is given twice")
                self._take()
                call.named[key] = self._argument(0, is_named=True)
            elif call.named and self._next[1]:
                raise self._error("expected `name=…`: operands go before the attributes")
            else:
                call.operands.append(self._argument(0, is_named=False))
            self._comma(")")
        self._take()
        if self._next[1] and not self._next[1].startswith("//"):
            raise self._error("a short op ends at its `)`, and its types are worked out")
        return call

    def _take(self) -> re.Match[str]:
        taken, self._next = self._next, next(self._tokens, self._next)
        return taken

    def _error(self, message: str) -> BadSyntax:
        start, end = self._next.span(1)
        return BadSyntax(message, min(start, end - 1), end)

    def _comma(self, closing: str) -> None:
        if self._next[1] == ",":
            self._take()
        elif self._next[1] != closing:
            raise self._error(f"expected `,` or `{closing}`")

    def _argument(self, depth: int, *, is_named: bool) -> Any:
        if self._next[1] != "[":
            leaf = self._leaf(is_named)
            self._take()
            return leaf
        if depth == MAX_NESTING:
            raise self._error(f"lists are nested more than {MAX_NESTING} deep")
        self._take()
        elements = []
        while self._next[1] != "]":
            elements.append(self._argument(depth + 1, is_named=is_named))
            self._comma("]")
        self._take()
        return elements

    def _leaf(self, is_named: bool) -> Any:
        token, spelled = self._next, self._next[1]
        if token["value"]:
            return Use(spelled)
        if token["number"]:
            return int(spelled) if spelled.lstrip("+-").isdigit() else float(spelled)
        if token["word"] and spelled.lower() in _WORDS:
            return _WORDS[spelled.lower()]
        if not (token["word"] or token["string"]):
            raise self._error("expected a value, a number, a string or a list in `[…]`")
        if not is_named:
            raise self._error("a value starts with `%`, and an attribute needs its name, as in `dtype=int64`")
        try:
            return json.loads(f'"{spelled[1:-1]}"') if token["string"] else spelled
        except ValueError:
            raise self._error("this string has an escape that JSON lacks") from None
