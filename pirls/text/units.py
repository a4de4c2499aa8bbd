"""Finds the runs of statements that are programs, among whatever else a file holds."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pirls.text.cutting import OP_START
from pirls.text.statements import Statement

_TITLE_WITH_BRACE = re.compile(r"\{\s*$")
_SKIPPED = ("blank", "symbolic")
_BROKEN_LINES_BEFORE_FIRST_OP = 8


class Bounds(NamedTuple):
    """Indexes into the statements."""

    start: int
    stop: int
    opened: bool  # the first statement is the program's own brace
    balanced: bool
    header: Statement | None


def following(statements: Sequence[Statement], index: int) -> Iterator[Statement]:
    """The statements from an index on that say something."""
    for position in range(index, len(statements)):
        if statements[position].kind not in _SKIPPED:
            yield statements[position]


def is_titled_brace(statement: Statement) -> bool:
    """Such as `IR before lowering = {`."""
    return statement.kind == "prose" and bool(_TITLE_WITH_BRACE.search(statement.text))


def opens_program(statements: Sequence[Statement], index: int) -> bool:
    if statements[index].kind != "open" and not is_titled_brace(statements[index]):
        return False
    for distance, later in enumerate(islice(following(statements, index + 1), _BROKEN_LINES_BEFORE_FIRST_OP)):
        if later.kind in ("op", "keywords", "arguments"):
            return True
        if later.kind == "close":
            return distance == 0
        if later.kind == "open" or is_titled_brace(later):
            break
    return False


def find_programs(statements: Sequence[Statement]) -> Iterator[Bounds]:
    index, header = 0, None
    while index < len(statements):
        statement = statements[index]
        opened = opens_program(statements, index)
        if opened or (statement.kind == "op" and OP_START.match(statement.text)):
            stop, balanced = (_braced if opened else _braceless)(statements, index)
            yield Bounds(index, stop, opened, balanced, header)
            index, header = stop, None
        else:
            header = statement if statement.kind == "header" else header
            index += 1


def _awaits_brace(statement: Statement) -> bool:
    return statement.details.form != "generic" and not statement.details.opens


def _braced(statements: Sequence[Statement], start: int) -> tuple[int, bool]:
    depth, stop = 1, start + 1
    previous = statements[start]
    for index in range(start + 1, len(statements)):
        statement = statements[index]
        kind = statement.kind
        if kind == "op":
            depth += statement.details.form != "generic"
        elif kind in _SKIPPED or kind == "header":
            continue
        elif kind == "prose":
            if not (statement.indent <= statements[start].indent and opens_program(statements, index)):
                previous = statement
                continue
            break
        elif kind == "open" and not _awaits_brace(previous):
            if previous.kind == "prose" or statement.indent < previous.indent:
                break  # the next program's
            depth += 1
        elif kind == "close":
            depth -= 1
            # A brace too many would otherwise cut the program in two.
            if depth == 0 and not _is_surplus(statements, start, index):
                return index + 1, True
            depth = max(depth, 1)
        previous, stop = statement, index + 1
    return stop, False


def _is_surplus(statements: Sequence[Statement], start: int, index: int) -> bool:
    after = next(following(statements, index + 1), None)
    margin = statements[start].indent
    if after is None or not (after.kind == "close" or (after.kind == "op" and after.indent > margin)):
        return False
    if statements[index].indent > margin:
        return True
    # At the margin it may end the program, unless the ops that follow end in a brace of their own.
    end = next((later for later in following(statements, index + 1) if later.kind != "op"), None)
    return after.kind == "op" and end is not None and end.kind == "close"


def _braceless(statements: Sequence[Statement], start: int) -> tuple[int, bool]:
    stop, previous = start, statements[start]
    for index in range(start, len(statements)):
        statement = statements[index]
        if statement.kind in ("prose", "header") or (
            statement.kind == "open" and not _awaits_brace(previous)
        ):
            break
        if statement.kind not in _SKIPPED:
            previous, stop = statement, index + 1
    return stop, False
