"""Refuses absurd nesting before any line is parsed."""

import re

from pirls.base.findings import Diagnostic
from pirls.base.spans import Span
from pirls.ir.operations import MAX_NESTING

# Far past the limit on regions, since a log may leave some braces open.
_HOPELESS_DEPTH = 5000
_OPENS = re.compile(r"\{[ \t]*\r?\n")


def too_deep(text: str, lines: list[str]) -> Diagnostic | None:
    if len(lines) <= _HOPELESS_DEPTH or len(_OPENS.findall(text)) <= _HOPELESS_DEPTH:
        return None
    opened: list[int] = []
    for number, line in enumerate(lines):
        if opened and line.count("}") > line.count("{") - line.rstrip().endswith("{"):
            opened.pop()
        if line.rstrip().endswith("{"):
            opened.append(number)
        if len(opened) > _HOPELESS_DEPTH:
            first = opened[MAX_NESTING + 1]
            column = lines[first].rindex("{")
            message = f"regions are nested more than {MAX_NESTING} deep, so the file is not read"
            return Diagnostic(Span(first, column, first, column + 1), "error", "syntax-error", message)
    return None
