"""What a log says about its programs: their titles, and the passes that they come before and after."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, cast

from pirls.base.findings import Error
from pirls.base.suggestions import nearest
from pirls.base.wording import counted, shortened
from pirls.documents.conversion import all_programs, failure
from pirls.documents.document import Document, EitherSource
from pirls.documents.logs.dump import Dump, Heading, Moment
from pirls.documents.logs.lineage import is_scratch, may_become
from pirls.ir.program import Program

if TYPE_CHECKING:
    from pirls.text.parsing.statements import Statement
    from pirls.text.source import TextSource


_MODULE = "builtin.module"
_ANNOUNCEMENT = re.compile(r"--- Running PIR pass \[([^\]]+)\]")
_BANNER = re.compile(r"IRPrinting on (\S+) (before|after) (.+) pass\b")
_TITLE = re.compile(r"(?:IR|Program) (before|after) (.+?)(?: pass)?", re.IGNORECASE)
_DECORATION = " \t=-{:#*/"
_FENCES = ("```", "~~~")
_LONGEST_TITLE = 120
_LINES_TO_TITLE = 3


@dataclass
class Run:
    """One run of a pass. A log may lack either dump, or both."""

    number: int  # from 1
    heading: Heading  # the first that names it
    before: Dump | None = None
    after: Dump | None = None
    ended: bool = False

    @property
    def name(self) -> str:
        return self.heading.name

    @property
    def title(self) -> str:
        return self.name + (f" on {self.heading.anchor}" if self.heading.anchor else "")


def dumps_of(source: EitherSource) -> list[Dump]:
    return [found for found in _contents(source) if isinstance(found, Dump)]


def runs_of(source: EitherSource) -> list[Run]:
    """The runs of passes, in the order in which they start. A pass may run others before it ends."""
    runs: list[Run] = []
    unended: dict[str, Run] = {}
    latest: Dump | None = None  # the program as it now stands, if the log shows that
    opener = ""  # the first pass that the log shows on that program
    for found in _contents(source):
        if isinstance(found, Dump) and is_scratch(found.program):
            continue
        heading, dump = (found.heading, found) if isinstance(found, Dump) else (found, None)
        is_cut = dump is not None and dump.cut_short
        if is_cut:  # its missing ops are not the pass's doing
            dump = None
        if heading and heading.moment == "start" and runs and _has_just_begun(runs[-1], heading.name):
            continue  # a PassManager with statistics names the pass below its first dump
        if heading:
            run = unended.pop(heading.name, None)
            is_announced = run is not None and run is runs[-1] and run.before is None
            if run is None or not (
                heading.moment == "after" or (heading.moment == "before" and is_announced)
            ):
                if runs and not (runs[-1].before or runs[-1].after):
                    latest = None  # a pass has run unseen
                runs.append(run := Run(len(runs) + 1, heading))
            run.heading = run.heading._replace(anchor=heading.anchor)
            if heading.moment == "after":
                starts_over = heading.name == opener and not heading.is_banner
                if run.before is None and not starts_over and may_follow(source, latest, dump):
                    run.before = latest
                elif run.before is None or not heading.is_banner:
                    opener = heading.name
                run.after, run.ended = dump, True
            else:
                run.before, unended[heading.name] = dump, run
        latest = None if is_cut else dump or latest
    if not any(run.ended for run in runs):  # only the dumps before passes were printed
        for run, following in pairwise(runs):
            run.after = following.before if may_follow(source, run.before, following.before) else None
    return runs


def may_follow(source: EitherSource, earlier: Dump | None, later: Dump | None) -> bool:
    if earlier is None or later is None:
        return earlier is not None
    lines = (source.lines[dump.lines.start : dump.lines.stop] for dump in (earlier, later))
    return may_become(earlier.program, later.program, *lines)


def _has_just_begun(run: Run, name: str) -> bool:
    return run.name == name and run.heading.moment == "before" and not run.ended


def _contents(source: EitherSource) -> Iterator[Dump | Heading]:
    """The dumps, and among them the headings that have none."""
    if source.form == "json":
        yield from (Dump(1, program, "", None, range(len(source.lines))) for program in source.programs)
        return
    start = 0
    for number, unit in enumerate(source.units, 1):
        above = source.statements[start : source.index_at(unit.first.line) + 1]
        headings = list(_headings(source, above))
        heading = headings.pop() if headings and headings[-1].moment != "start" else None
        yield from headings
        lines = range((unit.header or unit.first).line, unit.last.end_line)
        yield Dump(number, unit.program, _title(above, heading), heading, lines, unit.bounds.cut_short)
        start = source.index_at(unit.last.line) + 1
    yield from _headings(source, source.statements[start:])


def _headings(source: "TextSource", statements: Sequence["Statement"]) -> Iterator[Heading]:
    for statement in statements:
        if statement.kind == "op":
            continue
        text, anchor = statement.text, ""
        title = text.strip(_DECORATION)
        if found := _ANNOUNCEMENT.search(text):
            moment, name = "start", found[1]
        elif found := _BANNER.search(text):
            anchor, moment, name = found.groups()
            anchor = "" if anchor == _MODULE else anchor
            title = f"{moment} {name}" + (f" on {anchor}" if anchor else "")
        elif found := _TITLE.fullmatch(title):
            moment, name = found.groups()
        else:
            continue
        span = source.span(statement, (statement.indent, len(text)))
        yield Heading(cast(Moment, moment.lower()), name, anchor, span, title, found.re is _BANNER)


def _title(above: Sequence["Statement"], heading: Heading | None) -> str:
    if heading:
        return shortened(heading.title, _LONGEST_TITLE)
    for statement in reversed(above[-_LINES_TO_TITLE - 1 :]):
        title = statement.text.strip(_DECORATION)
        if statement.kind == "prose" and title and not title.startswith(_FENCES):
            return shortened(title, _LONGEST_TITLE)
    return ""


def op_count(program: Program) -> int:
    return sum(1 for _ in program.walk())


def require_readable(document: Document, path: str, dump: Dump) -> None:
    errors = (found for found in document.source.errors() if found.severity == "error")
    if own := [error for error in errors if error.span.line in dump.lines]:
        raise failure(path, own)


def both_dumps(document: Document, path: str, run: Run) -> tuple[Dump, Dump]:
    """The dumps before and after a run. Raises `Error` unless the log has both, and they can be read."""
    if run.before is None or run.after is None:
        missing = "after" if run.before else "before" if run.after else "before or after"
        raise Error(f"{path} has no dump {missing} {shortened(run.name)}, so there is nothing to compare")
    for dump in (run.before, run.after):
        require_readable(document, path, dump)
    return run.before, run.after


def choose_run(runs: Sequence[Run], path: str, selector: str) -> Run:
    """The run with this number, or the only one with this name."""
    found = [run for run in runs if selector in (str(run.number), run.name)]
    if len(found) == 1:
        return found[0]
    problem = f"ran {selector} {len(found)} times" if found else f"has no pass {shortened(selector)}"
    choices = [f"{run.number:>4}  {run.title} (line {run.heading.span.line + 1})" for run in found or runs]
    problem += "" if found else _nearest_pass(selector, runs)
    raise Error(f"{path} {problem}; choose one by its number:", choices=choices)


def _nearest_pass(selector: str, runs: Sequence[Run]) -> str:
    near = None if selector.isdecimal() else nearest(selector, (run.name for run in runs))
    return f" (the nearest name is {near})" if near else ""


def some_dumps(document: Document, path: str) -> list[Dump]:
    """The document's dumps. Raises `Error` if it has none."""
    dumps = dumps_of(document.source)
    if not dumps:
        all_programs(document, path)  # raises, with the reason
    return dumps


def choose_dump(document: Document, path: str, selector: str | None) -> Dump:
    """The dump with this number, or the one after this pass. Only the chosen one has to be readable."""
    dumps = some_dumps(document, path)
    found = dumps if selector is None else _selected(document.source, dumps, selector)
    if len(found) != 1:
        raise Error(_advice(document.source, path, selector, len(found)), choices=map(_entry, found or dumps))
    require_readable(document, path, found[0])
    return found[0]


def choose(document: Document, path: str, selector: str | None) -> Program:
    return choose_dump(document, path, selector).program


def _selected(source: EitherSource, dumps: Sequence[Dump], selector: str) -> list[Dump]:
    numbered = [dump for dump in dumps if str(dump.number) == selector]
    return numbered or [run.after for run in runs_of(source) if run.name == selector and run.after]


def _advice(source: EitherSource, path: str, selector: str | None, matches: int) -> str:
    if selector is None:
        return f"{path} holds {matches:,} programs; choose one with --program, by its number or its pass:"
    if matches:
        return f"{path} has {matches:,} dumps after {selector}; choose one by its number:"
    is_pass = any(run.name == selector for run in runs_of(source))
    missing = "dump after" if is_pass else "program" if selector.isdecimal() else "pass"
    near = "" if is_pass else _nearest_pass(selector, runs_of(source))
    return f"{path} has no {missing} {shortened(selector)}{near}; it holds:"


def _entry(dump: Dump) -> str:
    size = counted(op_count(dump.program), "op")
    return f"{dump.number:>4}  {dump.title or 'untitled'} (line {dump.lines.start + 1}, {size})"
