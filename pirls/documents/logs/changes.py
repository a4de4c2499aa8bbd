"""What each pass of a log did to its program."""

from collections.abc import Sequence
from typing import NamedTuple

from pirls.base.findings import Diagnostic
from pirls.documents.document import Document
from pirls.documents.logs.contents import Run, dumps_of
from pirls.documents.logs.dump import Dump
from pirls.text.source import TextSource


class BrokenDump(NamedTuple):
    dump: Dump
    errors: list[Diagnostic]


def has_changed(document: Document, run: Run) -> bool | None:
    """Whether the pass changed its program. None if the log lacks one of the dumps."""
    if run.before is None or run.after is None:
        return None
    pair = run.before.program, run.after.program
    if pair not in document.differences:
        from pirls.diffing.comparison import compare

        source = document.source
        is_same = source.form == "text" and is_repeated(source, run.before, run.after)
        document.differences[pair] = not (is_same or compare(*pair).equal)
    return document.differences[pair]


def is_repeated(source: TextSource, before: Dump, after: Dump) -> bool:
    """Most passes find nothing to do, and then the dumps are the same text."""
    return _body(source, before) == _body(source, after)


def _body(source: TextSource, dump: Dump) -> list[str]:
    statements = source.statements[source.index_at(dump.lines[0]) : source.index_at(dump.lines[-1]) + 1]
    return [statement.text for statement in statements]


def broken_dumps(document: Document) -> list[BrokenDump]:
    """The dumps that have errors, in order."""
    errors = [found for found in document.diagnostics() if found.severity == "error"]
    found = (
        BrokenDump(dump, [error for error in errors if error.span.line in dump.lines])
        for dump in dumps_of(document.source)
    )
    return [broken for broken in found if broken.errors]


def first_breaking_run(runs: Sequence[Run], found: Sequence[BrokenDump]) -> tuple[Run, BrokenDump] | None:
    """The first pass after which the program has errors."""
    ending_in = {run.after.number: run for run in runs if run.after}
    return next(((ending_in[f.dump.number], f) for f in found if f.dump.number in ending_in), None)
