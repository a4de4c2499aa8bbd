"""Checks and fixes one file. This may run in a worker, so it writes nothing and returns plain data."""

from collections.abc import Sequence
from typing import NamedTuple

from pirls.base.findings import Checked, Error
from pirls.cli.inputs import input_bytes, input_name, read_input
from pirls.documents.decoding import decode, encoded_like
from pirls.documents.document import Document, Options
from pirls.lint.rules.usage import UNUSED_PARAMETER
from pirls.models.checking import findings_of
from pirls.models.folder.checking import check_folder


class Job(NamedTuple):
    path: str
    options: Options
    fix: bool


class Outcome(NamedTuple):
    """What checking one file found, and what fixing made of it."""

    checked: Checked
    fixable: int = 0
    fixed: int = 0
    content: bytes | None = None  # to be written
    notes: Sequence[str] = ()  # on the fixes and the target
    made_static: bool = False
    unused_bytes: int = 0  # of parameters
    beside: Sequence[Checked] = ()  # the YAML files that have findings


def outcome_of(job: Job) -> Outcome | str:
    """A string says why the path cannot be read."""
    name = input_name(job.path)
    try:
        return _outcome(job, name)
    except Error as error:
        return Outcome(Checked(name, error.findings)) if error.findings else str(error)


def _outcome(job: Job, name: str) -> Outcome:
    if not job.fix:
        document = Document(read_input(job.path), job.options)
        checked = _checked(document, name)
        return Outcome(
            checked,
            _fixable(document) if checked.findings else 0,
            notes=_verdict(document, name),
            unused_bytes=_unused_bytes(document, checked),
            beside=check_folder(document, name),
        )
    from pirls.documents.fixing import fixed

    content = input_bytes(job.path)
    before = decode(content, name)
    after, document, count, notes, made_static = fixed(before, job.options)
    checked = _checked(document, name)
    unused = _unused_bytes(document, checked)
    verdict, beside = _verdict(document, name), check_folder(document, name)
    if after == before:  # an editor that filters its buffer must get it back
        echo = content if job.path == "-" else None
        return Outcome(checked, content=echo, notes=verdict, unused_bytes=unused, beside=beside)
    placed = [f"{name}:{line}: {note}" for line, note in notes]
    content = encoded_like(content, before, after, name)
    return Outcome(checked, 0, count, content, placed + verdict, made_static, unused, beside)


def _checked(document: Document, name: str) -> Checked:
    findings = findings_of(document, name)
    return Checked(name, findings, document.source.lines if findings else ())


def _verdict(document: Document, name: str) -> list[str]:
    if not (target := document.options.target) or not document.source.programs:
        return []
    from pirls.targets.verdicts import PHRASES

    verdict = document.verdict()
    phrase = PHRASES[verdict.status] if verdict else "cannot be judged, since it holds several programs"
    return [f"For {target.title}, {name} {phrase}."]


def _unused_bytes(document: Document, checked: Checked) -> int:
    """A log's dumps cannot be pruned, and whoever ignores the rule does not want to know."""
    programs = document.source.programs
    if len(programs) != 1 or all(finding.rule != UNUSED_PARAMETER.name for finding in checked.findings):
        return 0
    from pirls.documents.summary import unused_parameters

    return unused_parameters(programs[0], document.table(programs[0])).bytes or 0


def _fixable(document: Document) -> int:
    programs = (program for program in document.source.programs if not program.fragment)
    short = len(document.expansions().edits) if document.has_short_ops else 0
    return short + sum(problem.fix is not None for each in programs for problem in document.problems(each))
