"""The diagnostics worth showing, when there are more than anyone could read."""

from heapq import nsmallest
from typing import TYPE_CHECKING

from pirls.base.findings import Diagnostic
from pirls.base.pacing import paced
from pirls.base.spans import START
from pirls.base.wording import counted
from pirls.documents.document import Document, without_echoes
from pirls.ir.problems import Problem
from pirls.lint.deployment import once_for_a_log

if TYPE_CHECKING:
    from pirls.text.source import TextSource

MOST = 1000
_NO_RULE = ""  # the note is about the list, and is no finding
_GRAVITY = {"error": 0, "warning": 1, "hint": 2}


def shown(document: Document, *, with_sizes: bool = True) -> tuple[list[Diagnostic], Diagnostic | None]:
    """The gravest and then the earliest, in source order, and a note if others are left out."""
    problems = [document.problems(program, with_sizes=with_sizes) for program in document.source.programs]
    if document.source.form == "json" or sum(map(len, problems)) <= MOST:
        found, unplaced = document.diagnostics(with_sizes=with_sizes), 0
    else:
        found, unplaced = _placed_in_part(document, document.source, problems)
    hidden = unplaced + max(len(found) - MOST, 0)
    if not hidden:
        return found, None
    message = f"{counted(hidden, 'more finding')} not shown; `pirls check` lists them all"
    kept = nsmallest(MOST, found, key=lambda diagnostic: _GRAVITY[diagnostic.severity])
    return sorted(kept), Diagnostic(START, "warning", _NO_RULE, message)


def _placed_in_part(
    document: Document, source: "TextSource", problems: list[list[Problem]]
) -> tuple[list[Diagnostic], int]:
    """Finding a problem's line is much cheaper than finding its columns."""
    ordered: list[Problem] = []
    for unit, own in zip(source.units, problems, strict=True):
        ordered += without_echoes(sorted(own, key=lambda problem: unit.statements[problem.op].line))
    distinct = [*once_for_a_log(ordered)]
    chosen = nsmallest(MOST, distinct, key=lambda problem: _GRAVITY[problem.severity])
    found = [*document.adjusted(document.reading_errors()), *map(document.place, paced(chosen))]
    return sorted(found), len(distinct) - len(chosen)
