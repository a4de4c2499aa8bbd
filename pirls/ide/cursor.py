"""Which part of an op is being typed. It reads only as far as the cursor, so the rest may be broken."""

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from pirls.base.spans import Span
from pirls.dialects.op_table import OpTable, op_table
from pirls.dialects.releases import NEWEST
from pirls.documents.document import Document
from pirls.text.parsing.grammar import QUOTED
from pirls.text.parsing.short_ops import SHORT_HEAD
from pirls.text.parsing.statements import code_of

if TYPE_CHECKING:
    from pirls.text.source import TextSource

Place = Literal["op", "operand", "attribute", "value", "type", "short op"]

_NAME_BEING_TYPED = re.compile(r'\s*(?:\(?[^()"=]*\)?\s*=\s*)?("?[\w.]*)')
_HEAD = re.compile(r'\s*(?:[^"=]*=\s*)?"([^"\n]*)"(?:\s*\[id:\d+\])?')
_TOKEN = re.compile(rf'(?P<string>{QUOTED})|(?P<open>".*)|//[^\n]*|->|[][(){{}}<>,:]', re.DOTALL)
_KEY = re.compile(rf"([\w.@]+)\s*:|{QUOTED}")


class Cursor(NamedTuple):
    source: "TextSource"
    table: OpTable
    line: int
    column: int
    place: Place
    typed: str  # of the op's name, the operand, the attribute's name or value, or the types
    op_name: str = ""
    operand: int = 0  # its index
    attribute: str = ""  # whose value is being typed
    present: frozenset[str] = frozenset()  # the other attributes

    @property
    def before(self) -> str:
        return self.source.lines[self.line][: self.column]

    @property
    def after(self) -> str:
        return self.source.lines[self.line][self.column :]

    def around(self, typed: str, rest: str) -> Span:
        """What was typed, and what the pattern `rest` matches after the cursor."""
        match = re.match(rest, self.after)
        end = self.column + (match.end() if match else 0)
        return Span(self.line, max(self.column - len(typed), 0), self.line, end)


def cursor_at(document: Document, line: int, column: int) -> Cursor | None:
    if document.source.form != "text":
        return None
    source = document.source
    statement, offset = source.offset_at(line, column)
    if statement.block:
        table = document.table(source.unit_of(statement.block.op).program)
    else:
        table = op_table(document.options.paddle or NEWEST, document.options.declarations)
    before = statement.text[:offset]
    cursor = Cursor(source, table, line, column, "op", "")
    if head := _HEAD.match(before):
        return _after_name(cursor._replace(op_name=head[1]), statement.text, head.end(), offset)
    if (head := SHORT_HEAD.match(before)) and code_of(before) == before.rstrip():
        return cursor._replace(place="short op", op_name=head[1], typed=before[head.end() :])
    name = _NAME_BEING_TYPED.fullmatch(before.rpartition("\n")[2])
    return cursor._replace(typed=name[1]) if name and "//" not in before else None


def _after_name(cursor: Cursor, text: str, start: int, offset: int) -> Cursor | None:
    brackets: list[str] = []
    item, index, colon, opened = start, 0, 0, start
    for token in _TOKEN.finditer(text, start, offset):
        mark = token[0]
        if mark.startswith("//") and token.end() == offset:
            return None
        if not brackets and mark in (":", "->"):
            in_comment = "//" in text[token.end() : offset].rpartition("\n")[2]
            return None if in_comment else cursor._replace(place="type", typed=text[token.end() : offset])
        if mark in ("(", "[", "{", "<"):
            if not brackets:
                opened = item = token.end()
                index = colon = 0
            brackets.append(mark)
        elif mark in (")", "]", "}", ">"):
            del brackets[-1:]
        elif len(brackets) == 1 and mark == ",":
            item, index, colon = token.end(), index + 1, 0
        elif len(brackets) == 1 and mark == ":" and not colon:
            colon = token.end()
    if brackets[:1] == ["("]:
        return cursor._replace(place="operand", typed=text[item:offset].lstrip(), operand=index)
    if brackets[:1] != ["{"] or text[opened - 2] == "@":
        return None
    if colon:
        name = "".join(text[item : colon - 1].split()[-1:])
        return cursor._replace(place="value", typed=text[colon:offset].lstrip(), attribute=name)
    keys = (key for key in _KEY.finditer(text, opened) if not key.start() <= offset < key.end())
    present = frozenset(key[1] for key in keys if key[1])
    return cursor._replace(place="attribute", typed=text[item:offset].lstrip(), present=present)
