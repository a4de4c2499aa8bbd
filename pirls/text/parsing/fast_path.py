"""The fast path. It reads heads, strings and dims itself, and remembers how Lark reads the other phrases."""

import re
from functools import lru_cache
from sys import intern
from typing import Any, cast

from pirls.base.caches import content_cache
from pirls.base.findings import BadSyntax
from pirls.ir.types import DenseTensor, Type, Vector
from pirls.text.parsing.constants import type_of
from pirls.text.parsing.grammar import has_ellipsis, parse
from pirls.text.parsing.literals import Literal, Written
from pirls.text.parsing.statements import (
    NO_DETAILS,
    PRE_3_0_NAMES,
    Details,
    Entries,
    OpTypes,
    Relabelled,
    Statement,
    entries_of,
    entry_of,
    op_types_of,
    predates_3_0,
)

_OPERAND = r"(?:%\w+|<<NULL VALUE>>)"
_HEAD = re.compile(
    rf'[ \t]*\( *(?:(%\w+(?: *, *%\w+)*) *)?\) *= *"([\w.-]*(?:\((?!op_\d)\w*\))?)"(?: \[id:\d+\])?'
    rf" *\( *(?:({_OPERAND}(?: *, *{_OPERAND})*) *)?\) *(?=\{{)",
    re.ASCII,
)
_UP_TO_SIGNATURE = re.compile(r"(.*)\} *: *")
# Only what cannot hide a comma or a comment.
_ATTRIBUTE = re.compile(r'\b\w+ *: *(?:"[^"]*"|\[[^][{}"/]*\]|<[^<>,"/]*>|[^][,{}"/<>]+)', re.ASCII)
_SIGNATURE = re.compile(r'\(([^(){}"/]*)\) -> ?([^(){}"/]*)')
_DENSE = re.compile(r"tensor<((?:-?[0-9]{1,18}x)+)([a-z][a-z0-9]*)>")
_DENSE_VECTOR = re.compile(rf"vec\[{_DENSE.pattern}(?:,{_DENSE.pattern})*\]")
_PRE_3_0 = Details(is_pre_3_0=True)
_REMEMBERED = 1 << 14


def quick_statement(text: str) -> Statement | None:
    """An op as Paddle prints it, give or take spaces. None leaves the line to the grammar."""
    head = _HEAD.match(text)
    if head is None:
        return None
    tail = _tail(text[head.end() :])
    if tail is None:
        return None
    entries, types, details = tail
    defined, name, used = head.groups()
    results, operands = _values(defined), _values(used)
    if len(results) != len(types.results or ()) or len(operands) != len(types.operands or ()):
        return None
    if name.startswith(PRE_3_0_NAMES):
        details = _PRE_3_0
    return Statement("op", text, details, intern(name), results, operands, entries, types)


def _values(listed: str | None) -> tuple[Any, ...]:
    if not listed:
        return ()
    names = listed.replace(" ", "").split(",")
    return tuple([name if name[0] == "%" else None for name in names] if "<" in listed else names)


@lru_cache(maxsize=256)  # its parts are remembered for longer
def _tail(text: str) -> tuple[Entries, OpTypes, Details] | None:
    before = _UP_TO_SIGNATURE.match(text)
    if before is None:
        return None
    attributes, signature = before[1], text[before.end() :]
    # After a backslash, where a string ends depends on the rest of the line.
    if "\\" in text:
        return None
    try:
        entries, pre_3_0_entries = _entries(attributes + "}")
        types, pre_3_0_types = _signature(signature)
    except BadSyntax:
        return None
    if entries.elided:
        return None
    return entries, types, _PRE_3_0 if pre_3_0_entries or pre_3_0_types else NO_DETAILS


@content_cache(_REMEMBERED)
def _entries(text: str) -> tuple[Entries, bool]:
    # Most lists that differ do so only inside their last string, which names a parameter or a layer.
    before, *rest = text.rsplit('"', 2)
    string, after = rest if len(rest) == 2 else ("", "")
    if plain := _plain_entries(f'{before}""{after}' if string else text):
        entries, is_pre_3_0, name = plain
        return Relabelled(entries, name, string) if string else entries, is_pre_3_0
    node = parse(text, "attributes")
    if node.children[-1].end_pos != len(text):  # type: ignore[union-attr]
        raise BadSyntax("the brace is in a comment", 0, 0)
    return entries_of(node, text), predates_3_0(text)


@content_cache(_REMEMBERED)
def _plain_entries(text: str) -> tuple[Entries, bool, str] | None:
    """If the text can be cut into attributes: those, whether they predate 3.0, and the last string's name."""
    phrases = _ATTRIBUTE.findall(text)
    joined, inside = ",".join(phrases), text[1:-1]
    is_whole = joined == inside or joined.replace(" ", "") == inside.replace(" ", "")
    if not is_whole or has_ellipsis(text):
        return None
    values = dict(map(_entry, phrases))
    if len(values) != len(phrases):
        return None
    name = next((_entry(phrase)[0] for phrase in reversed(phrases) if '"' in phrase), "")
    return Entries(values), predates_3_0(text), name


@content_cache(_REMEMBERED)
def _entry(text: str) -> tuple[str, Written]:
    key, quote, string = text.partition('"')
    if quote and len(string) > 1:
        return _entry(key + '""')[0], Literal("string", string[:-1])
    return entry_of(parse(text, "attribute"), text)


@content_cache(_REMEMBERED)
def _signature(text: str) -> tuple[OpTypes, bool]:
    if has_ellipsis(text):
        raise BadSyntax("only a whole line tells what is left out", 0, 0)
    if plain := _SIGNATURE.fullmatch(text):
        try:
            (operands, pre_3_0_operands), (results, pre_3_0_results) = map(_types, plain.groups())
            return OpTypes(operands, results), pre_3_0_operands or pre_3_0_results
        except BadSyntax:
            pass  # the cut fell inside a type
    return op_types_of(parse(text, "signature"), text), predates_3_0(text)


@content_cache(_REMEMBERED)
def _types(text: str) -> tuple[tuple[Type, ...], bool]:
    return tuple(map(_type, text.split(", "))) if text else (), predates_3_0(text)


@content_cache(_REMEMBERED)
def _type(text: str) -> Type:
    if dense := _DENSE.fullmatch(text):  # most types that differ do so only in their dims
        dims, element = dense.groups()
        return DenseTensor(_element_type(element), tuple(map(int, dims[:-1].split("x"))))
    if _DENSE_VECTOR.fullmatch(text):
        return Vector(tuple(map(_type, text[len("vec[") : -1].split(","))))
    return type_of(parse(text, "type"), text)


@lru_cache(maxsize=256)
def _element_type(word: str) -> Type:
    text = f"tensor<1x{word}>"
    return cast(DenseTensor, type_of(parse(text, "type"), text)).dtype
