"""JSON text to Python values, with errors in a user's words."""

import json
import re
from typing import Any, NoReturn

from pirls.base.findings import BadSyntax
from pirls.base.wording import CUT_SHORT, GET_AGAIN, shortened

STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_TOKEN = re.compile(rf"{STRING}|[\w.+-]+|\S")
_LONG_INTEGER = re.compile(r"-?[0-9]{640,}")  # Python may refuse to convert as few digits as this
_CUT_TOKEN = re.compile(r"(?:t|tr|tru|f|fa|fal|fals|n|nu|nul|-|\.|[eE][+-]?|\\?u[0-9a-fA-F]{0,4})\s*\Z")
_MAX_DEPTH = 600  # above what the deepest program needs, and below what Python can follow
_EXPECTED = {
    "Expecting value": "a value",
    "Expecting property name": "a key in double quotes",
    "Expecting ':'": "`:` after the key",
    "Expecting ','": "`,` or a closing bracket",
    "Extra data": "the file to end after the program",
}


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


def parse(text: str) -> Any:
    try:
        return DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise _explained(text, error.msg, error.pos) from None
    except (ValueError, RecursionError):
        raise unreadable_token(text) from None


def _explained(text: str, cause: str, at: int) -> BadSyntax:
    if cause.startswith("Unterminated string"):
        return BadSyntax(f"the file ends inside this string; {CUT_SHORT}", at, len(text))
    if not cause.startswith("Extra data") and (cut := _CUT_TOKEN.match(text, at)):
        return BadSyntax(f"the file ends inside this value; {CUT_SHORT}", *cut.span())
    if cause.startswith("Invalid control"):
        if text[at] in "\r\n":
            return BadSyntax('this string needs a closing `"` before the end of its line', at - 1, at)
        return BadSyntax(f"a string cannot hold the raw control character {shortened(text[at])}", at, at + 1)
    if cause.startswith("Invalid \\"):
        at = text.rfind("\\", 0, at + 1)
        return BadSyntax("this is not an escape that JSON has; a backslash is written `\\\\`", at, at + 2)
    before = len(text[:at].rstrip(" \t\r\n"))
    if cause.startswith("Illegal trailing comma"):
        before = at + 1
    elif at >= len(text):
        if not before:
            return BadSyntax(f"the file is empty; {GET_AGAIN}", 0, 0)
        message = f"the file ends before its brackets are closed; {CUT_SHORT}"
        return BadSyntax(message, before - 1, before)
    if text[before - 1 : before] == "," and text[before:].lstrip().startswith(("]", "}")):
        return BadSyntax("JSON allows no comma before a closing bracket", before - 1, before)
    if text.startswith(("//", "/*"), at):
        return BadSyntax("JSON allows no comments", at, at + 2)
    token = _TOKEN.match(text, at)
    found = token[0] if token else text[at]
    expected = next((words for start, words in _EXPECTED.items() if cause.startswith(start)), "JSON")
    return BadSyntax(f"expected {expected}, but found `{shortened(found, 40)}`", at, at + len(found))


def unreadable_token(text: str) -> BadSyntax:
    """Find what Python's reader gave up on without saying where."""
    depth = 0
    for token in _TOKEN.finditer(text):
        word = token[0]
        depth += (word in ("[", "{")) - (word in ("]", "}"))
        if depth > _MAX_DEPTH:
            return BadSyntax(f"brackets are nested more than {_MAX_DEPTH} deep", *token.span())
        if word.startswith(("NaN", "Infinity", "-Infinity")):
            advice = 'a float attribute takes "VD":"NaN", "INF" or "-INF" in place of "D"'
            return BadSyntax(f"JSON has no `{shortened(word)}`; {advice}", *token.span())
        if _LONG_INTEGER.match(word):
            return BadSyntax("this number has too many digits", *token.span())
    return BadSyntax("brackets are nested too deeply", 0, 1)
