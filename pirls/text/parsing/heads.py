"""Finds the values and the name on an op's line without the grammar, so it also works on a broken line."""

import re
from typing import NamedTuple

from pirls.base.caches import content_cache
from pirls.text.parsing.grammar import QUOTED

Extent = tuple[int, int]
PLAIN_VALUE = r"%[\w@$.#-]*[\w@$#]"
_KEYWORD_VALUE = (
    r'%kwarg_(?:[^\s,(){}"@/.…]|\.(?!\.\.)|@(?!\{)|/(?!/)|\([^()"\n]*\)'
    r'|,(?!\s*(?:[%<.…){/]|inputs\s*=|$))| +(?=[^\s,(){}"%@/=.…<])(?!inputs\s*=))*'
)
VALUE = rf"(?:{_KEYWORD_VALUE}|{PLAIN_VALUE})"  # as in the grammar
_VALUE = re.compile(VALUE)
_BEFORE_NAME = re.compile(r'\s*(?=[\w.]+\(\[?%)|[^="]*?(?:=|(?=e?")|(?<=\))|$)\s*=?\s*')
_NAME = re.compile(r'e"(?:\\.|[^"\\])*"|"[^"\s]*"|"[^"%]*"|"?[\w.]*"?')
_OPERAND = re.compile(rf"{QUOTED}|//.*|({VALUE}|<<NULL VALUE>>)")


class Head(NamedTuple):
    """The places of an op's results, name and operands in its line."""

    results: list[Extent]
    name: Extent
    operands: list[Extent]


def keyword_in(name: str) -> str:
    """The keyword that an argument of this name has, unless it states another."""
    return name[1:].removeprefix("kwarg_")


@content_cache(4096)
def head_of(text: str) -> Head:
    before = _BEFORE_NAME.match(text)
    assert before
    name = _NAME.match(text, before.end())
    assert name
    return Head(
        [match.span() for match in _VALUE.finditer(text, 0, before.end())],
        name.span(),
        [match.span() for match in _OPERAND.finditer(text, name.end()) if match[1]],
    )
