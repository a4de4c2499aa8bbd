"""The passes of a log that changed something, and their programs side by side."""

from typing import NamedTuple

from pirls.base.findings import Error
from pirls.base.pacing import paced
from pirls.base.spans import Span
from pirls.base.wording import shortened
from pirls.documents.document import Document
from pirls.documents.logs.contents import Run, both_dumps, op_count, runs_of


class Lens(NamedTuple):
    span: Span
    title: str
    run: int
    name: str
    counts: str


class PassDiff(NamedTuple):
    name: str
    before: str
    after: str


def changing_runs(document: Document) -> list[Run]:
    if len(document.source.programs) < 2:
        return []
    from pirls.documents.logs.changes import has_changed

    return [run for run in paced(runs_of(document.source)) if has_changed(document, run)]


def lenses(document: Document) -> list[Lens]:
    found = []
    for run in paced(changing_runs(document)):
        counts = " → ".join(f"{op_count(dump.program):,}" for dump in (run.before, run.after) if dump)
        # VS Code would draw `$(name)` as an icon.
        name = shortened(run.name).replace("$(", "\\$(")
        found.append(
            Lens(run.heading.span, f"Show what {name} changed ({counts} ops)", run.number, name, counts)
        )
    return found


def pass_diff(document: Document, number: int, *, brief: bool = False) -> PassDiff:
    from pirls.diffing.comparison import aligned_texts, compare
    from pirls.graph.brief import BriefPrinter
    from pirls.text.printer import Printer

    runs = runs_of(document.source)
    if not 1 <= number <= len(runs):
        raise Error(f"the log has no pass {number}")
    run = runs[number - 1]
    before, after = (dump.program for dump in both_dumps(document, "the log", run))
    comparison, style = compare(before, after, brief=brief), BriefPrinter if brief else Printer
    return PassDiff(
        run.name, *aligned_texts(comparison, document.table(before), document.table(after), style)
    )
