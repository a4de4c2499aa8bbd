"""What the commands that start a runtime share: their options, and the report of a failure."""

from __future__ import annotations

import argparse
import math
import sys
from typing import TYPE_CHECKING

from pirls.base.wording import visible
from pirls.cli.arguments import named_shape
from pirls.cli.console import complain, status_line

if TYPE_CHECKING:
    from pirls.runner.failure import Failure
    from pirls.runner.feed import Wishes
    from pirls.runner.trial import Output, Trial

RUNTIMES = ("paddle", "onednn", "onnxruntime", "openvino", "lite")
MODEL_HELP = "a file of JSON or text, a .pdmodel or .onnx file, or a model's folder"


def not_negative(text: str) -> float:
    try:
        if 0 <= (number := float(text)) < math.inf:
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number from 0 up, not {text!r}")


def _seconds(text: str) -> float:
    if number := not_negative(text):
        return min(number, 1e6)  # a longer wait overflows the system's timers
    raise argparse.ArgumentTypeError("expected a number of seconds above 0")


def _named_file(text: str) -> tuple[str, str]:
    name, _, file = text.partition("=")
    if not name or not file:
        raise argparse.ArgumentTypeError(
            f"expected an input's name and a file, such as x=x.npy, not {text!r}"
        )
    return name, file


def add_python(parser: argparse.ArgumentParser, action: str = "store", needs: str = "the runtime") -> None:
    parser.add_argument(
        "--python",
        action=action,
        metavar="EXE",
        help=f"a Python that has {needs} (default: the one that runs pirls, then the one on PATH)",
    )
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=300,
        metavar="SECONDS",
        help="the limit of each run (default: 300)",
    )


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
        ("--feed", _named_file, "NAME=FILE.npy", "an input's numbers, from `numpy.save`"),
    ):
        parser.add_argument(option, type=kind, action="append", default=[], metavar=metavar, help=help)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for made-up inputs and weights")


def wishes_of(arguments: argparse.Namespace) -> Wishes:
    from pirls.runner.feed import Wishes

    return Wishes(dict(arguments.shape), dict(arguments.feed), arguments.seed)


def note(message: str) -> None:
    print(f"note: {visible(message)}", file=sys.stderr)


def spell_type(output: Output) -> str:
    return f"{output.dtype} {[*output.dims]}"


def print_table(rows: list[list[str]]) -> None:
    rows = [[*map(visible, row)] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    sys.stdout.flush()


def report_failure(trial: Trial, failure: Failure, when: str = "") -> None:
    from pirls.runner.blame import cure, failing_op

    complain(f"{trial.subject.path} fails on {trial.runtime.title}{when}: {failure.cause}")
    with status_line("Looking for the op..."):
        op = failing_op(trial, failure) if trial.subject.model else None
    if op or failure.op_name:
        print(f"  at {trial.subject.places.of(op) if op else failure.op_name}", file=sys.stderr)
    if advice := cure(trial, failure, op):
        print(f"  help: {visible(advice)}", file=sys.stderr)
