"""What would be lost from a program without any error of its grammar."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pirls.ir.source import STRAY_BYTE
from pirls.text.lines.boundaries import is_fence
from pirls.text.linking.linker import Unit
from pirls.text.parsing.statements import Statement

_PIECE_OF_AN_OP = re.compile(r'\s*\(?\s*%\w+[\s,)=]|.*(?:\b(?:pd_op|builtin|cf)\.\w+"|->\s*[\w.]+<)')


def stray_bytes(statements: Sequence[Statement]) -> Iterator[tuple[Statement, re.Match[str]]]:
    """The first in each line of a program. Those in the text around it change nothing."""
    for statement in statements:
        is_code = (statement.op or statement.block) and statement.kind not in ("blank", "prose")
        if is_code and (stray := STRAY_BYTE.search(statement.text)):
            yield statement, stray


def loose_lines(statements: Sequence[Statement], units: Sequence[Unit]) -> Iterator[Statement]:
    """The lines that belong to a program without braces, but are too broken to have joined it."""
    if all(unit.enclosed for unit in units):
        return
    gaps: list[list[Statement]] = [[] for _ in range(len(units) + 1)]
    passed = 0
    for statement in statements:
        passed += passed < len(units) and statement.line > units[passed].last.line
        is_outside = passed == len(units) or statement.line < units[passed].first.line
        if is_outside and statement.kind in ("prose", "op") and not is_fence(statement):
            gaps[passed].append(statement)
    for gap, (before, after) in zip(gaps, pairwise([None, *units, None]), strict=True):
        if before and after and not (before.bounds.opened or after.bounds.opened):
            yield from gap
        elif any(unit and not unit.enclosed for unit in (before, after)):
            yield from (statement for statement in gap if _PIECE_OF_AN_OP.match(statement.text))
