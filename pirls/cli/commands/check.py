"""`pirls check` reports findings, file by file, and mends what `--fix` can."""

import argparse
import sys
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from functools import partial

from pirls.base.findings import Checked, Error
from pirls.base.wording import counted, counted_bytes
from pirls.cli.arguments import add_opset, add_target, comma_separated, releases
from pirls.cli.checking import Job, Outcome, outcome_of
from pirls.cli.ci_reports import junit
from pirls.cli.console import USAGE_ERROR, complain, painter, status_line
from pirls.cli.inputs import add_paths, input_files, write_back
from pirls.cli.reports import FORMATS
from pirls.cli.workers import in_order, worker_count
from pirls.documents.config.configuration import options_for_checking
from pirls.documents.config.selection import rule_flags
from pirls.models.folder.checking import described_model
from pirls.targets.known import TARGETS, require_opset

_FOR_SCRIPTS = ("concise", "json")  # these get no summary, unless files may have changed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument(
        "--paddle",
        type=releases,
        action="extend",
        metavar="X.Y",
        help="the Paddle release to check for, or several with commas (default: the input's)",
    )
    add_target(parser, "also say whether each model works on this runtime")
    add_opset(parser)
    parser.add_argument(
        "--output-format", choices=FORMATS, default="full", help="how to show findings (default: full)"
    )
    parser.add_argument("--fix", action="store_true", help="mend what can be mended, and report the rest")
    parser.add_argument("--strict", action="store_true", help="exit 1 for warnings too")
    for flag, meaning in (
        ("--select", "report only these rules, in place of the configured ones"),
        ("--ignore", "do not report these rules"),
    ):
        parser.add_argument(
            flag, type=comma_separated, action="extend", default=[], metavar="RULE,...", help=meaning
        )


def run(arguments: argparse.Namespace) -> int:
    jobs = _jobs(arguments)
    stream = sys.stderr if arguments.fix and "-" in arguments.paths else sys.stdout
    report = FORMATS[arguments.output_format]
    if report is junit:  # the one format that says what fails
        report = partial(junit, strict=arguments.strict)
    tally: Counter[str] = Counter()
    notes: list[str] = []
    with closing(_check_all(jobs, tally, notes)) as files:
        stream.writelines(report(files, painter(stream)))
    is_mixed_in = stream is sys.stderr and arguments.output_format != "full"
    if tally["file"] and not is_mixed_in and (arguments.fix or arguments.output_format not in _FOR_SCRIPTS):
        sys.stdout.flush()
        print(*notes, _summary(tally), sep="\n", file=sys.stderr)
    fails = tally["error"] or (arguments.strict and tally["warning"])
    return USAGE_ERROR if tally["unusable"] else 1 if fails else 0


def _jobs(arguments: argparse.Namespace) -> list[Job]:
    """All jobs are made first, so that a bad configuration is reported once, before any file changes."""
    if target := TARGETS.get(arguments.target):
        from pirls.models.deploying import require_release

        for release in arguments.paddle or ():
            require_release(target, release)
    flags = rule_flags(arguments.select, arguments.ignore)
    jobs = []
    for path in dict.fromkeys(map(described_model, input_files(arguments))):
        options = options_for_checking(path, arguments.paddle or (), target, arguments.opset)
        require_opset(arguments.opset, options.target)
        jobs.append(Job(path, options._replace(selection=flags.applied_to(options.selection)), arguments.fix))
    return jobs


def _check_all(jobs: list[Job], tally: Counter[str], notes: list[str]) -> Generator[Checked, None, None]:
    """Yields the findings file by file, so that a folder of models need not fit in memory."""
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
            files = [outcome.checked, *outcome.beside]
            tally.update(["file", *(finding.severity for file in files for finding in file.findings)])
            tally.update(fixed=outcome.fixed, fixable=outcome.fixable, made_static=outcome.made_static)
            tally.update(unused_bytes=outcome.unused_bytes)
            notes += outcome.notes
            yield from files


def _saved(job: Job, outcome: Outcome) -> bool:
    if outcome.content is not None:
        try:
            write_back(job.path, outcome.content)
        except Error as error:
            complain(str(error))
            return False
    return True


def _summary(tally: Counter[str]) -> str:
    found = ", ".join(counted(tally[kind], kind) for kind in ("error", "warning", "hint") if tally[kind])
    verdict = found or "no problems"
    if tally["fixed"]:
        verdict = f"fixed {counted(tally['fixed'], 'problem')}, {found or 'none'} left"
    advice = f" --fix can mend {tally['fixable']:,}." if tally["fixable"] else ""
    if unused := tally["unused_bytes"]:
        advice += f"\nUnused parameters take {counted_bytes(unused)}. `pirls edit --prune` drops them."
    static = counted(tally["made_static"], "file")
    besides = f" Made computed shapes static in {static}." if tally["made_static"] else ""
    return f"Checked {counted(tally['file'], 'file')}: {verdict}.{besides}{advice}"
