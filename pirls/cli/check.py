"""Report what is wrong in programs, as text or JSON."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING

from pirls.cli.arguments import add_target, input_files
from pirls.cli.console import USAGE_ERROR, complain, painter, status_line, write_document
from pirls.cli.reports import FORMATS

if TYPE_CHECKING:
    from pirls.cli.outcome import Job, Outcome
    from pirls.project.checking import Checked

_FOR_SCRIPTS = ("concise", "json")  # these get no summary, unless files may have changed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input")
    add_target(parser)
    parser.add_argument(
        "--output-format", choices=FORMATS, default="full", help="how to show findings (default: full)"
    )
    parser.add_argument("--fix", action="store_true", help="mend what can be mended, and report the rest")
    parser.add_argument(
        "--force-exclude", action="store_true", help="skip a named file that is excluded or is not PIR"
    )


def run(arguments: argparse.Namespace) -> int:
    from pirls.cli.outcome import Job
    from pirls.project.configuration import options_for
    from pirls.project.files import is_wanted

    paths = input_files(arguments.paths)
    if arguments.force_exclude:
        paths = [path for path in paths if path == "-" or is_wanted(path)]
    # All options come first, so that a bad configuration is reported once, before any file changes.
    jobs = [Job(path, options_for(path, paddle=arguments.paddle), arguments.fix) for path in paths]
    stream = sys.stderr if arguments.fix and "-" in paths else sys.stdout
    tally: Counter[str] = Counter()
    with closing(_check_all(jobs, tally)) as files:
        stream.writelines(FORMATS[arguments.output_format](files, painter(stream)))
    is_mixed_in = stream is sys.stderr and arguments.output_format != "full"
    if tally["file"] and not is_mixed_in and (arguments.fix or arguments.output_format not in _FOR_SCRIPTS):
        sys.stdout.flush()
        print(_summary(tally), file=sys.stderr)
    return USAGE_ERROR if tally["unusable"] else 1 if tally["error"] else 0


def _check_all(jobs: list[Job], tally: Counter[str]) -> Generator[Checked, None, None]:
    """File by file, so that a folder of models need not fit in memory."""
    from pirls.cli.outcome import outcome_of
    from pirls.cli.workers import in_order, worker_count

    with closing(in_order(outcome_of, jobs, worker_count([job.path for job in jobs]))) as outcomes:
        for number, job in enumerate(jobs, 1):
            with status_line(f"Checking file {number:,} of {len(jobs):,}" if len(jobs) > 1 else ""):
                outcome = next(outcomes)
            if not isinstance(outcome, str) and not _saved(job, outcome):
                tally["unusable"] += 1
                outcome = outcome_of(job._replace(fix=False))  # what is still in the file
            if isinstance(outcome, str):
                complain(outcome)
                tally["unusable"] += 1
                continue
            tally.update(["file", *(finding.severity for finding in outcome.checked.findings)])
            tally.update(fixed=outcome.fixed, fixable=outcome.fixable)
            yield outcome.checked


def _saved(job: Job, outcome: Outcome) -> bool:
    from pirls.ir.findings import Error
    from pirls.project.files import write_text

    if job.path == "-":
        write_document(outcome.text or "")
    elif outcome.text is not None:
        try:
            write_text(job.path, outcome.text)
        except Error as error:
            complain(str(error))
            return False
    return True


def _summary(tally: Counter[str]) -> str:
    from pirls.ir.findings import counted

    found = ", ".join(counted(tally[kind], kind) for kind in ("error", "warning", "hint") if tally[kind])
    verdict = found or "no problems"
    if tally["fixed"]:
        verdict = f"fixed {counted(tally['fixed'], 'problem')}, {found or 'none'} left"
    advice = f" --fix can mend {tally['fixable']:,}." if tally["fixable"] else ""
    return f"Checked {counted(tally['file'], 'file')}: {verdict}.{advice}"
