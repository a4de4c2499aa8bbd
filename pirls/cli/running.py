"""What the commands that start a runtime share: their options, and the report of a failure."""

import argparse
import sys

from pirls.base.wording import visible
from pirls.cli.arguments import add_python, named_shape, pair
from pirls.cli.console import complain, status_line
from pirls.runner.blame import cure, failing_op
from pirls.runner.failure import Failure
from pirls.runner.feed import Wishes
from pirls.runner.trial import Output, Trial

RUNTIMES = ("paddle", "onednn", "onnxruntime", "openvino", "lite")
MODEL_HELP = "a file of JSON or text, a .pdmodel or .onnx file, or a model's folder"


def add_running(parser: argparse.ArgumentParser, action: str = "store") -> None:
    add_python(parser, action)
    parser.add_argument(
        "--runtime",
        action=action,
        choices=RUNTIMES,
        metavar="R",
        help=f"{', '.join(RUNTIMES)} (default: paddle, or onnxruntime for an .onnx file)",
    )
    for option, kind, metavar, help in (
        ("--shape", named_shape, "NAME=D,D,...", "the shape of an input that is made up"),
        (
            "--feed",
            pair("an input's name and a file, such as x=x.npy"),
            "NAME=FILE.npy",
            "an input's numbers, from `numpy.save`",
        ),
    ):
        parser.add_argument(option, type=kind, action="append", default=[], metavar=metavar, help=help)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for made-up inputs and weights")


def wishes_of(arguments: argparse.Namespace) -> Wishes:
    return Wishes(dict(arguments.shape), dict(arguments.feed), arguments.seed)


def spell_type(output: Output) -> str:
    return f"{output.dtype} {[*output.dims]}"


def print_table(rows: list[list[str]]) -> None:
    rows = [[*map(visible, row)] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    sys.stdout.flush()


def report_failure(trial: Trial, failure: Failure, when: str = "") -> None:
    complain(f"{trial.subject.path} fails on {trial.runtime.title}{when}: {failure.cause}")
    with status_line("Looking for the op..."):
        op = failing_op(trial, failure) if trial.subject.model else None
    if op or failure.op_name:
        print(f"  at {trial.subject.places.of(op) if op else failure.op_name}", file=sys.stderr)
    if advice := cure(trial, failure, op):
        print(f"  help: {visible(advice)}", file=sys.stderr)
