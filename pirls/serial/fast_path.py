"""The fast path for JSON as Paddle writes it. It only cuts ops into phrases and remembers them.

What a phrase means is up to `Reader`, and any op that is out of the ordinary goes to it whole.
The cuts are at quoted keys, which no string can hold. Each distinct phrase is parsed, so no bad JSON passes.
"""

import re
import sys
from functools import cache
from itertools import repeat
from typing import NamedTuple

from pirls.dialects.registry import op_name_of
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Attributes, Operation, Value
from pirls.ir.types import Type
from pirls.serial.nodes import OPS, Malformed, string
from pirls.serial.reader import Reader, named_attribute
from pirls.serial.syntax import DECODER

_PROLOGUE = re.compile(
    r'\{"base_code":\{[^{}]*\},"program":\{"regions":\[\{"#":"region_0","blocks":\[\{"#":"block_0","args":\[\],"ops":\['
)
_EPILOGUE = "]}]}]}}"
_OP, _ATTRIBUTES, _OPERANDS, _ATTRIBUTE = ',{"#":"', '","A":[', '],"I":[', '{"AT":'
_ID = re.compile(r'\{"%":([1-9][0-9]{0,17}|0)')
_PLAIN_STRING = re.compile(r'\{"#":"0\.a_str","D":"([ !#-\[\]-~]*)"\},"N":"([a-z_]+)"\},')
_UNREADABLE = (ValueError, RecursionError, Malformed)


class _Rest(NamedTuple):
    """What follows an op's attributes, without the ids of its values."""

    operands: int
    types: tuple[Type, ...]
    flags: Attributes
    merged: dict[str, Attributes | None]  # all the attributes, by the text of those before


def read_one_line(text: str) -> tuple[Reader, list[int]] | None:
    """The program, and where its ops start and end. None if the JSON has spacing, or is malformed."""
    prologue = _PROLOGUE.match(text)
    stop = len(text.rstrip(" \t\r\n")) - len(_EPILOGUE)
    if prologue is None or not text.startswith(_EPILOGUE, stop):
        return None
    try:
        reader = _OneLineReader(DECODER.decode(prologue[0] + _EPILOGUE))
        return reader, reader.read_ops(text, prologue.end(), stop)
    except (ValueError, RecursionError):
        return None


class _OneLineReader(Reader):
    def read_ops(self, text: str, start: int, stop: int) -> list[int]:
        self._rests: dict[tuple[str, ...], _Rest | None] = {}
        self._entry = cache(_entry)
        self._name = cache(_name)
        starts, following = [start], -1
        while True:
            path = (*OPS, len(starts) - 1)
            # An op ends where the name of the next one starts.
            attributes = following if following >= start else text.find(_ATTRIBUTES, start)
            following = text.find(_ATTRIBUTES, attributes + 1)
            end = text.rfind(_OP, attributes, following)
            if op := start < attributes < end and self._ordinary(
                text[start:attributes], text[attributes:end]
            ):
                self.paths[op] = path
            else:
                node, end = DECODER.raw_decode(text, start)
                self._operation(node, path, self.program.block, 0)
            starts.append(start := end + 1)
            if end == stop:
                return starts
            if end > stop or text[end] != ",":
                raise ValueError("the list of ops has spacing")

    def _ordinary(self, head: str, body: str) -> Operation | None:
        listed, cut, after = body.partition(_OPERANDS)
        name = self._name(head)
        if not (cut and name):
            return None
        pieces = _ID.split(after)
        key = tuple(pieces[::2])
        try:
            rest = self._rests[key]
        except KeyError:
            rest = self._rests[key] = self._rest(after, len(key) - 1)
        if rest is None:
            return None
        count, types, flags, merged = rest
        try:
            attributes = merged[listed]
        except KeyError:
            attributes = merged[listed] = self._merged(listed, flags)
        ids = [*map(int, pieces[1::2])]
        used, defined = ids[:count], ids[count:]
        if attributes is None or 0 in defined:
            return None
        op = Operation(name, attributes)
        self.program.block.append(op)
        scope = self.program.scope
        if used:
            scope.bind(op, [id or None for id in used] if 0 in used else used)
        op.results = results = tuple(map(Value, defined, types, repeat(op)))
        for value in results:
            scope.define(value)
        return op

    def _rest(self, text: str, ids: int) -> _Rest | None:
        op = Operation("")
        try:
            node = DECODER.decode('{"I":[' + text)
            operands = self._generic({"A": [], **node}, op)
        except _UNREADABLE:
            return None
        types = tuple(value.type for value in op.results if value.type)
        # Each id that was cut out must be the one that counts, and there must be no other.
        is_plain = [*node] in (["I", "O", "OA"], ["I", "O"]) and '"I"' not in text and text.count('"O"') == 1
        is_plain = is_plain and text.endswith("}") and "\\" not in text
        if not (is_plain and ids == text.count('"%"') == len(operands) + len(types)):
            return None
        return _Rest(len(operands), types, op.attributes, {})

    def _merged(self, text: str, flags: Attributes) -> Attributes | None:
        opening, *phrases = (text + ",").split(_ATTRIBUTE)
        attributes = dict(filter(None, map(self._entry, phrases)))
        attributes.update(flags)
        is_whole = opening == _ATTRIBUTES + ("" if phrases else ",")
        return attributes if is_whole and len(attributes) == len(phrases) + len(flags) else None


def _name(head: str) -> str | None:
    """The op's name, from the text before its attributes. None for a parameter, which has its own layout."""
    try:
        node = DECODER.decode(head + '"}')
        is_plain = head[0] == "{" and [*node] == ["#"] and node["#"] != "p"
        return op_name_of(string(node["#"])) if is_plain else None
    except _UNREADABLE:
        return None


def _entry(phrase: str) -> tuple[str, Attribute] | None:
    if plain := _PLAIN_STRING.fullmatch(phrase):  # most attributes that differ do so only inside a string
        return sys.intern(plain[2]), Attribute("str", plain[1])
    try:
        return named_attribute(DECODER.decode(_ATTRIBUTE + phrase[:-1])) if phrase.endswith(",") else None
    except _UNREADABLE:
        return None
