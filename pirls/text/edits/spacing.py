"""The white space that belongs between the tokens of one statement: Paddle's own."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lark import Token

from pirls.base.caches import content_cache
from pirls.base.findings import BadSyntax
from pirls.text.parsing.grammar import Node, parse, with_ones
from pirls.text.parsing.statements import Statement

Gap = tuple[int, int, str]  # offsets into a statement's text, and the white space that belongs there
_Placed = tuple[Token, tuple[Node, ...]]  # a token, and the nodes around it, outermost first

_SPACED = ("op", "branch", "signature", "else", "keywords", "argument")
_LISTS = ("results", "operands", "loop_operands", "types", "arguments")
_TIGHT = ("attributes", "attribute", "list", "vector")

# Most lines are in order already, and this spares them the parser.
_VALUES = r"(?:(?:%\w+|<<NULL VALUE>>)(?:, (?:%\w+|<<NULL VALUE>>))*)?"
_TYPE = r'(?:<<NULL TYPE>>|vec\[[^\s\[\]"/]*\]|[^\s,()\[\]{}"/]+)'
_TYPES = rf"(?:{_TYPE}(?:, {_TYPE})*)?"
_IN_ORDER = re.compile(
    rf'\s*\({_VALUES}\) = "[\w.()]*"(?: \[id:\d+\])? \({_VALUES}\) '
    rf'\{{(?:[^\s"{{}}]|"[^"\\]*")*\}} : \({_TYPES}\) -> {_TYPES}'
)


def gaps_to_change(statement: Statement) -> list[Gap]:
    """The wrong gaps after a statement's first token. Line breaks and the space before a comment stay."""
    if _IN_ORDER.fullmatch(statement.text):
        return []
    return _gaps(with_ones(statement.text), statement.details.form == "loop")


@content_cache(4096)
def _gaps(text: str, is_loop: bool) -> list[Gap]:
    placed = _placed(text)
    gaps = [
        (start, end, wanted)
        for left, right in pairwise(placed)
        for start, end in [(left[0].end_pos or 0, right[0].start_pos or 0)]
        if "\n" not in text[start:end] and (wanted := _between(left, right)) is not None
    ]
    last = placed[-1][0]
    if text[last.end_pos :].isspace():
        # Paddle ends these lines in a space, and many editors take it away. Both are right.
        padded = last == "->" or (last.type == "OPEN" and is_loop)
        gaps.append((last.end_pos or 0, len(text), " " * padded))
    gaps = [(start, end, wanted) for start, end, wanted in gaps if text[start:end] != wanted]
    return gaps if not gaps or _reads_alike(placed, text, gaps) else []


def _placed(text: str) -> list[_Placed]:
    return list(_walk(parse(text, "line"), ()))


def _walk(node: Node, around: tuple[Node, ...]) -> Iterator[_Placed]:
    around = (*around, node)
    for child in node.children:
        if isinstance(child, Token):
            yield child, around
        else:
            yield from _walk(child, around)


def _between(left: _Placed, right: _Placed) -> str | None:
    """The space between two tokens. None keeps what is there, as inside some types and values."""
    before, after = left[0], right[0]
    shared = [str(one.data) for one, other in zip(left[1], right[1], strict=False) if one is other]
    rule = shared[-1]
    if "extras" in shared or after.type == "SYMBOLIC" or (before == "->" and after.type == "OPEN"):
        return None
    if rule == "argument" and after == "@{":
        return ""
    if rule in _TIGHT or (rule == "types" and shared[-2] == "vector"):
        return ""
    if rule in _LISTS:
        return " " if before == "," else ""
    if rule in _SPACED:
        return " " * (before != "(" and after not in (")", ","))
    return None


def _reads_alike(placed: list[_Placed], text: str, gaps: list[Gap]) -> bool:
    """Whether the tokens survive the new gaps. Without spaces, `a < b >` is one token of another kind."""
    for start, end, wanted in reversed(gaps):
        text = text[:start] + wanted + text[end:]
    try:
        return [token for token, _ in _placed(text)] == [token for token, _ in placed]
    except BadSyntax:
        return False
