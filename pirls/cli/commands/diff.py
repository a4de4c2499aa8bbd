"""`pirls diff` prints how two programs differ."""

import argparse
import sys
from collections.abc import Sequence

from pirls.base.collector import building_model
from pirls.base.findings import Error
from pirls.base.wording import visible
from pirls.cli.console import USAGE_ERROR, complain, painter
from pirls.cli.inputs import input_name
from pirls.dialects.op_table import OpTable
from pirls.diffing.comparison import Comparison, compare
from pirls.diffing.report import render, render_brief, tally
from pirls.documents.config.configuration import options_for
from pirls.documents.document import Document
from pirls.documents.files import model_file
from pirls.documents.logs.contents import choose
from pirls.ir.program import Program
from pirls.models.opening import open_file
from pirls.text.linking.symbols import symbolic_shapes
from pirls.text.source import TextSource


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "before", metavar="A", help="a file of text or JSON, a model's folder, or - for standard input"
    )
    parser.add_argument("after", metavar="B", help="the same, for the other program")
    parser.add_argument(
        "--program",
        action="append",
        default=[],
        metavar="N|PASS",
        help="in a log, the program with this number, or the one after this pass; twice: for A, then for B",
    )
    parser.add_argument(
        "--style",
        choices=["exact", "brief"],
        default="exact",
        help="brief has short lines, without defaults and bookkeeping (default: exact)",
    )
    parser.epilog = "Exit status: 0 equal, 1 different, 2 wrong usage or an input that cannot be read."


def run(arguments: argparse.Namespace) -> int:
    with building_model():  # else the collector would scan both graphs just before the process ends
        try:
            (first, before), (second, after) = _inputs(arguments)
        except Error as error:
            if not error.findings:
                raise
            print(visible(str(error)), file=sys.stderr)
            return USAGE_ERROR  # 1 would mean that the programs differ
        texts = {source for source in (first.source, second.source) if isinstance(source, TextSource)}
        shapes = {op: shape for text in texts for op, shape in symbolic_shapes(text).items()}
        is_brief = arguments.style == "brief"
        comparison = compare(before, after, shapes, brief=is_brief)
        if before.version != after.version and "print" not in (before.origin, after.origin):
            complain(f"the format versions differ: {before.version} and {after.version}", "hint")
        if comparison.equal:
            return 0
        names = input_name(arguments.before), input_name(arguments.after)
        print_comparison(comparison, names, (first.table(before), second.table(after)), is_brief)
        return 1


def print_comparison(
    comparison: Comparison, titles: Sequence[str], tables: tuple[OpTable, OpTable], is_brief: bool
) -> None:
    paint = painter(sys.stdout)
    for sign, title in zip(("---", "+++"), titles, strict=True):
        print(paint(f"{sign} {visible(title)}", "path"))
    sys.stdout.writelines((render_brief if is_brief else render)(comparison, *tables, paint))
    if not is_brief:
        print(tally(comparison))


def _inputs(arguments: argparse.Namespace) -> list[tuple[Document, Program]]:
    selectors = arguments.program
    if len(selectors) > 2:
        raise Error("--program can be given once, or twice: for A, then for B")
    paths = [model_file(path) for path in (arguments.before, arguments.after)]
    documents = {path: open_file(path, options_for).document for path in dict.fromkeys(paths)}
    if len(selectors) < 2:
        several = [len(documents[path].source.programs) > 1 for path in paths]
        selectors = [
            selectors[0] if selectors and (is_log or not any(several)) else None for is_log in several
        ]
    return [
        (documents[path], choose(documents[path], input_name(path), selector))
        for path, selector in zip(paths, selectors, strict=True)
    ]
