"""Report what is wrong in programs, as text or JSON."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from pirls.cli.arguments import add_target, input_files, input_name, read_input
from pirls.cli.console import USAGE_ERROR, complain, painter
from pirls.cli.reports import FORMATS

if TYPE_CHECKING:
    from pirls.project.checking import Checked


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input")
    add_target(parser)
    parser.add_argument(
        "--output-format", choices=FORMATS, default="full", help="how to show findings (default: full)"
    )


def run(arguments: argparse.Namespace) -> int:
    tally: Counter[str] = Counter()
    report = FORMATS[arguments.output_format]
    sys.stdout.writelines(report(_check_all(arguments, tally), painter(sys.stdout)))
    if arguments.output_format == "full" and tally["file"]:
        sys.stdout.flush()
        print(_summary(tally), file=sys.stderr)
    return USAGE_ERROR if tally["unreadable"] else 1 if tally["error"] else 0


def _check_all(arguments: argparse.Namespace, tally: Counter[str]) -> Iterator[Checked]:
    """One file at a time, so that a folder of models need not fit in memory."""
    from pirls.ir.findings import Error
    from pirls.project.checking import check_file
    from pirls.project.document import Options

    options = Options(paddle=arguments.paddle)
    for path in input_files(arguments.paths):
        try:
            checked = check_file(input_name(path), partial(read_input, path), options)
        except Error as error:
            complain(str(error))
            tally["unreadable"] += 1
        else:
            tally.update(["file", *(finding.severity for finding in checked.findings)])
            yield checked


def _summary(tally: Counter[str]) -> str:
    from pirls.ir.findings import counted

    found = [counted(tally[kind], kind) for kind in ("error", "warning", "hint") if tally[kind]]
    return f"Checked {counted(tally['file'], 'file')}: {', '.join(found) or 'no problems'}."
