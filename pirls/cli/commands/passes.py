"""`pirls passes` lists a log's passes, shows what one changed, or follows an op through them."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pirls.base.findings import Error, in_file
from pirls.base.wording import counted, visible
from pirls.cli.arguments import add_output_format
from pirls.cli.commands.diff import print_comparison
from pirls.cli.console import complain, painter
from pirls.diffing.comparison import compare
from pirls.documents.conversion import all_programs
from pirls.documents.document import Document
from pirls.documents.logs.changes import BrokenDump, broken_dumps, first_breaking_run, has_changed
from pirls.documents.logs.contents import Run, both_dumps, choose_run, op_count, runs_of
from pirls.documents.logs.history import history_of, op_on_line
from pirls.documents.logs.telling import listed_name, tell
from pirls.ir.operations import Operation
from pirls.models.opening import open_file


class _Row(NamedTuple):
    """One run of a pass. None is what the log does not show."""

    name: str
    ops_before: int | None
    ops_after: int | None
    changed: bool | None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", metavar="LOG", help="a log with dumps, or - for standard input")
    view = parser.add_mutually_exclusive_group()
    view.add_argument("--diff", metavar="N|PASS", help="show what this pass changed, instead of the list")
    view.add_argument(
        "--follow",
        type=int,
        metavar="LINE",
        help="list the passes that made, changed, replaced or removed the op on this line",
    )
    parser.add_argument(
        "--style",
        choices=["exact", "brief"],
        help="for --diff; brief has short lines, without defaults and bookkeeping (default: exact)",
    )
    add_output_format(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.diff is not None and arguments.output_format == "json":
        raise Error("--diff has no JSON form; leave out --output-format")
    if arguments.style and arguments.diff is None:
        raise Error("--style is for --diff; name a pass with --diff N")
    document, name, *_ = open_file(arguments.log)
    runs = runs_of(document.source)
    if not runs and not document.source.programs:
        all_programs(document, name)  # raises, with the reason
    if not any(found.before or found.after for found in runs):
        complain(
            f"{name} has no dumps of passes; Paddle prints them after Config.switch_ir_debug(True) "
            "or PassManager.enable_ir_printing()",
            "warning",
        )
    if arguments.follow is not None:
        _follow(document, name, arguments.follow, as_json=arguments.output_format == "json")
        return 0
    if arguments.diff is None:
        return _list(document, name, runs, as_json=arguments.output_format == "json")
    if not runs:
        raise Error(f"{name} names no pass, so there is nothing to compare")
    _show_diff(document, name, choose_run(runs, name, arguments.diff), brief=arguments.style == "brief")
    return 0


def _list(document: Document, name: str, runs: Sequence[Run], *, as_json: bool) -> int:
    rows = [
        _Row(
            run.name,
            op_count(run.before.program) if run.before else None,
            op_count(run.after.program) if run.after else None,
            has_changed(document, run),
        )
        for run in runs
    ]
    found = broken_dumps(document)
    culprit = first_breaking_run(runs, found)
    if as_json:
        print(json.dumps([row._asdict() for row in rows], indent=2))
    elif runs:
        print("\n".join(_table(runs, rows, culprit[0] if culprit else None)))
    for line in _verdict(name, found, culprit):
        print(visible(line), file=sys.stderr if as_json else sys.stdout)
    return 1 if found else 0


def _table(runs: Sequence[Run], rows: Sequence[_Row], culprit: Run | None) -> Iterator[str]:
    paint = painter(sys.stdout)
    titles = [visible(run.title) for run in runs]
    width = max(map(len, ["Pass", *titles]))
    yield f"{'#':>4}  {'Pass':{width}}  Ops before  Ops after"
    for run, row, title in zip(runs, rows, titles, strict=True):
        before, after = ("-" if ops is None else f"{ops:,}" for ops in (row.ops_before, row.ops_after))
        notes = [paint("changed", "warning")] if row.changed else []
        if run is culprit:
            notes.append(paint("first errors", "error"))
        yield f"{run.number:>4}  {title:{width}}  {before:>10}  {after:>9}  {', '.join(notes)}".rstrip()
    changed, unknown = (sum(row.changed is state for row in rows) for state in (True, None))
    yield ""
    if compared := len(rows) - unknown:
        advice = " See how with --diff N." if changed else ""
        yield f"{changed:,} of {counted(compared, 'pass', 'passes')} changed the program.{advice}"
    if unknown:
        yield f"{counted(unknown, 'pass', 'passes')} cannot be compared, because the log lacks a whole dump."


def _verdict(name: str, found: Sequence[BrokenDump], culprit: tuple[Run, BrokenDump] | None) -> Iterator[str]:
    if found and not (culprit and culprit[1] is found[0]):
        dump = found[0].dump
        title = f" ({dump.title})" if dump.title else ""
        yield f"The first errors are in program {dump.number}{title}, which no pass in the log made:"
        yield _first_error(name, found[0])
    if culprit:
        run, broken = culprit
        yield f"The first pass after which the program has errors is {run.number}, {run.title}:"
        yield _first_error(name, broken)


def _first_error(name: str, broken: BrokenDump) -> str:
    rest = f" (and {counted(len(broken.errors) - 1, 'more error')})" if len(broken.errors) > 1 else ""
    return f"  {in_file(name, broken.errors[0])}{rest}"


def _follow(document: Document, name: str, line: int, *, as_json: bool) -> None:
    op, history = op_on_line(document, line - 1), history_of(document)
    if not (op and history):
        raise Error(f"{name} has no op on line {line}; --follow takes the line of an op in a dump")
    steps = [*history.earlier(op), *history.later(op)]

    def places(ops: Sequence[Operation]) -> list[dict[str, object]]:
        return [{"name": each.name, "line": history.line_of(each) + 1} for each in ops]

    if as_json:
        listed = [{"pass": s.name, "before": places(s.before), "after": places(s.after)} for s in steps]
        print(json.dumps(listed, indent=2))
        return
    paint = painter(sys.stdout)
    for step in steps:
        print(visible(f"{step.number or '-':>4}  {tell(step, '`{}`'.format)}"))
        for sign, role, ops in (("-", "removed", step.before), ("+", "added", step.after)):
            for each in ops:
                place = f"{name}:{history.line_of(each) + 1}"
                print(paint(visible(f"      {sign} {place} {listed_name(each)}"), role))
    if not steps:
        print(visible(f"No pass in the log touched the `{op.name}` on line {line}."))


def _show_diff(document: Document, name: str, run: Run, *, brief: bool) -> None:
    before, after = both_dumps(document, name, run)
    comparison = compare(before.program, after.program, brief=brief)
    if comparison.equal:
        print(f"{visible(run.title)} changed nothing")
        return
    titles = [f"{name}:{dump.lines.start + 1} {dump.title}".rstrip() for dump in (before, after)]
    tables = document.table(before.program), document.table(after.program)
    print_comparison(comparison, titles, tables, brief)
