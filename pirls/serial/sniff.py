"""Tells PIR from other JSON without parsing it."""

import re

from pirls.ir.source import JSON_OPENING
from pirls.serial.syntax import STRING

_OBJECT = re.compile(r"\ufeff?\s*\{")
_STRING_OR_BRACKET = re.compile(STRING + r"?|[][{}]")
_PADDLE_START = re.compile(r'\ufeff?\s*\{\s*"base_code"\s*:\s*\{\s*"magic"')
# Any one is enough, so that a file stays PIR while another is being edited.
_MARK = re.compile(r'"magic"\s*:\s*"pir"|"#"\s*:\s*"(?:region_0|block_0|0\.t_dtensor)"')
# The first key only: further in, these words begin a program that other JSON holds.
_DAMAGED_START = re.compile(r'[^:]{0,16}(?:base_code|:\s*\{\s*"magic"\s*:\s*"pir"\s*,)')
_WINDOW = 1 << 16


def is_pir(text: str) -> bool:
    """Whether the text is meant as a program, even a broken one. JSON that only holds a program is not."""
    if _PADDLE_START.match(text):
        return True
    head = text[:_WINDOW]
    if not _OBJECT.match(head) or not (_MARK.search(head) or _MARK.search(text[-_WINDOW:])):
        return False
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(head):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth <= 1 and token[0] in ('"base_code"', '"program"'):
            return True
    # A stray quote or bracket near the start upsets the count.
    return bool(_DAMAGED_START.match(head))


def is_other_json(text: str) -> bool:
    """Whether the text starts as JSON does, perhaps with comments, and is no part of a program."""
    start = "".join(text[:_WINDOW].split())
    is_stump = '{"base_code":{"magic"'.startswith(start)
    return start.startswith(("{", "[", "//", "/*")) and not is_stump and not JSON_OPENING.search(text)
