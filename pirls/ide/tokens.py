"""Semantic tokens. They go by the look of a line, so that one that is being typed keeps its colours."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pirls.base.pacing import paced
from pirls.base.spans import Span
from pirls.ir.operations import Argument
from pirls.text.parsing.grammar import QUOTED
from pirls.text.parsing.heads import VALUE, head_of
from pirls.text.parsing.statements import Statement
from pirls.text.source import TextSource

_TOKEN = re.compile(
    r"(?P<comment>//[^\n]*)"
    rf"|(?P<string>{QUOTED})"
    rf"|(?P<variable>{VALUE})"
    r"|(?P<keyword><<NULL \w+>>|\^kw:|\b(?:else|true|false)\b(?!\s*:)|\b(?:cond|inputs)(?=\s*=))"
    r"|(?P<type>[A-Za-z_][\w.]*<(?:[\w?-]+>)?|\bvec(?=\[))"
    r"|(?P<property>[A-Za-z_][\w.@]*(?=\s*:))"
    r"|(?P<number>[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|inf|nan)(?![\w.]))"
    r"|(?P<enumMember>Place\([^()\n]*\)|\w[\w.]*)"
)
KINDS = (*_TOKEN.groupindex, "parameter", "function")  # named as editors' themes know them


class Token(NamedTuple):
    span: Span  # within one line
    kind: str
    defines: bool


def tokens_in(source: TextSource, first_line: int, last_line: int) -> Iterator[Token]:
    """The tokens of these lines, in order. What a log says between its programs has none."""
    for statement in paced(source.statements[source.index_at(first_line) : source.index_at(last_line) + 1]):
        if statement.block or statement.op or statement.kind in ("blank", "header"):
            for token in _tokens(source, statement):
                if first_line <= token.span.line <= last_line:
                    yield token


def _tokens(source: TextSource, statement: Statement) -> Iterator[Token]:
    op, text, line = statement.op, statement.text, statement.line
    name_start = head_of(text).name[0] if op else -1
    arguments = {value.name for value in op.operands if isinstance(value, Argument)} if op else set()
    lists_arguments = statement.kind in ("arguments", "keywords", "keyword")
    is_verbatim = text == source.lines[line]
    for match in _TOKEN.finditer(text):
        kind, (start, end), defines = str(match.lastgroup), match.span(), False
        if kind == "variable":
            defines = lists_arguments or start < name_start
            if lists_arguments or (not defines and match[0] in arguments):
                kind = "parameter"
        elif start == name_start and kind != "comment":
            kind = "function"
        if is_verbatim:
            yield Token(Span(line, start, line, end), kind, defines)
            continue
        for piece in re.finditer(".+", match[0]):
            yield Token(source.span(statement, (start + piece.start(), start + piece.end())), kind, defines)
