"""Finds the runs of statements that are programs, among whatever else a file holds."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pirls.base.findings import Diagnostic
from pirls.base.spans import Span
from pirls.ir.operations import MAX_NESTING
from pirls.text.lines.splitting import FENCE, OP_START
from pirls.text.parsing.short_ops import SHORT_HEAD
from pirls.text.parsing.statements import Statement

_TITLE_WITH_BRACE = re.compile(r"\{\s*$")
_END_OF_AN_OP = re.compile(r"(?:\w>|%\w+\))\s*\{\s*$")  # where a log's start cut a line
_DUMP_TITLE = re.compile(r"===|\*\*\*|\bIR\b|(?i:program|pass)\b[^(){;]{0,80}:\s*\{?\s*$")
_EXECUTED = "The network executed by pir interpreter"
_RULE = re.compile(r"\s*-{3,}\s*")
_VALUES = re.compile(r"\s*Value\b")
_SKIPPED = ("blank", "symbolic")
_BROKEN_LINES_BEFORE_FIRST_OP = 8
# Far past the limit on regions, since a log may leave some braces open.
_HOPELESS_DEPTH = 5000
_OPENS = re.compile(r"\{[ \t]*\r?\n")


class Bounds(NamedTuple):
    """Where a program is among the statements, and how it starts and ends."""

    start: int
    stop: int
    opened: bool  # the first statement is the program's own brace
    balanced: bool
    header: Statement | None
    alone: bool  # a brace is missing, and the file holds nothing else
    cut_short: bool  # a dump that stops before its last brace
    executed: bool  # the executor printed it, and it also prints regions as if they were programs


def following(statements: Sequence[Statement], index: int) -> Iterator[Statement]:
    """The statements from an index on that say something."""
    for position in range(index, len(statements)):
        if statements[position].kind not in _SKIPPED:
            yield statements[position]


def is_titled_brace(statement: Statement) -> bool:
    """Whether a line of prose ends in a brace, as `IR before lowering = {` does."""
    return statement.kind == "prose" and bool(_TITLE_WITH_BRACE.search(statement.text))


def is_fence(statement: Statement) -> bool:
    return statement.kind == "prose" and bool(FENCE.match(statement.text))


def _preceding(statements: Sequence[Statement], index: int) -> Statement | None:
    earlier = (statements[position] for position in range(index - 1, -1, -1))
    return next((found for found in earlier if found.kind not in (*_SKIPPED, "header")), None)


def _is_pir(statement: Statement) -> bool:
    """Whether no other language would have this line."""
    if statement.kind == "op":
        return bool(OP_START.match(statement.text))
    return statement.kind == "keywords" or (
        statement.kind == "arguments" and bool(statement.details.arguments)
    )


def _starts_short(statements: Sequence[Statement], index: int) -> bool:
    """Whether the file starts with a short op here. Further in, it may be a line of another language."""
    return _preceding(statements, index) is None and bool(SHORT_HEAD.match(statements[index].text))


def is_traced_op(statements: Sequence[Statement], index: int) -> bool:
    """Whether the executor logged this op on its own, between a rule and a list of the op's values."""
    if statements[index].kind != "op" or not statements[index].prefix:
        return False
    before, after = _preceding(statements, index), next(following(statements, index + 1), None)
    return bool(before and after and _RULE.fullmatch(before.text) and _VALUES.match(after.text))


def opens_program(statements: Sequence[Statement], index: int) -> bool:
    brace = statements[index]
    if brace.kind != "open" and not is_titled_brace(brace):
        return False
    if _END_OF_AN_OP.search(brace.text):
        return False
    title = _preceding(statements, index) if brace.kind == "open" else brace
    # Where a program is expected, less will do: an empty one, or one whose ops are all broken.
    expected = title is None or title.kind == "close" or bool(_DUMP_TITLE.search(title.text))
    is_empty = True
    for later in islice(following(statements, index + 1), _BROKEN_LINES_BEFORE_FIRST_OP):
        if _is_pir(later) or (expected and later.kind == "op" and "%" in later.text):
            return True
        if later.kind == "close":
            return expected and is_empty and not later.details.syntax_error
        if later.kind == "open" or is_titled_brace(later) or is_fence(later):
            break
        is_empty = is_empty and later.kind == "elision"
    return False


def find_programs(statements: Sequence[Statement]) -> Iterator[Bounds]:
    index, header = 0, None
    while index < len(statements):
        statement = statements[index]
        opened = opens_program(statements, index)
        is_op = statement.kind == "op" and not is_traced_op(statements, index)
        if opened or (is_op and (_is_pir(statement) or _starts_short(statements, index))):
            bounds = _bounds(statements, index, opened, header)
            yield bounds
            index, header = bounds.stop, None
        else:
            header = statement if statement.kind == "header" else header
            index += 1


def is_near(statements: Sequence[Statement], bounds: Bounds, edited: range) -> bool:
    """Whether linking the program reads any of these statements. It looks just past a missing brace."""
    if edited.stop < bounds.start + bounds.opened or (bounds.balanced and edited.start >= bounds.stop):
        return False
    return all(statements[index].kind in _SKIPPED for index in range(edited.start - 1, bounds.stop - 1, -1))


def _bounds(statements: Sequence[Statement], start: int, opened: bool, header: Statement | None) -> Bounds:
    stop, balanced = (_braced if opened else _braceless)(statements, start)
    first, last, before = statements[start], statements[stop - 1], _preceding(statements, start)
    margin = first.margin
    unclosed = opened and not balanced and not (last.kind == "close" and last.margin <= margin)
    if unclosed:
        stop = _end_of_unclosed(statements, start, stop)
    later = (found for found in following(statements, stop) if found.margin <= margin)
    is_first = before is None and first.kind != "prose" and not first.prefix
    alone = not balanced and is_first and next(later, None) is None
    executed = before is not None and _EXECUTED in before.text
    return Bounds(start, stop, opened, balanced, header, alone, unclosed and not alone, executed)


def _end_of_unclosed(statements: Sequence[Statement], start: int, stop: int) -> int:
    """Where a dump without its last brace ends: at the first line that it cannot have printed."""
    end = start + 1
    for index in range(start + 1, stop):
        statement = statements[index]
        is_logged = statement.prefix and index > start + 1 and not statements[index - 1].prefix
        if is_logged or (statement.kind == "prose" and statement.margin <= statements[start].margin):
            break
        if statement.kind not in ("prose", "blank"):
            end = index + 1
    return end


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
            at_margin = statement.margin <= statements[start].margin
            if is_fence(statement) or (at_margin and opens_program(statements, index)):
                break
            previous = statement
            continue
        elif kind == "open" and not _awaits_brace(previous):
            if previous.kind == "prose" or statement.margin < previous.margin:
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
    margin = statements[start].margin
    if statements[index].details.syntax_error and statements[index].margin <= margin:
        return False  # other text follows on its line
    if after is None or not (after.kind == "close" or (after.kind == "op" and after.margin > margin)):
        return False
    if statements[index].margin > margin:
        return True
    # At the margin it may end the program, unless the ops that follow end in a brace of their own.
    others = (later for later in following(statements, index + 1) if later.kind != "op")
    end = next((later for later in others if later.kind == "prose" or later.margin <= margin), None)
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


def too_deep(text: str, lines: list[str]) -> Diagnostic | None:
    """The error for a text that nests absurdly, which is refused before any line is parsed."""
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
