"""Measure pirls beside its peers, and print a Markdown table."""

import argparse
import compileall
import os
import platform
import re
import sys
import time
from pathlib import Path

import pirls
from benchmarks import commands, converted, editing, following, pruning, serving, sizes, to_onnx, viewing
from benchmarks.processes import Failure
from benchmarks.programs import COMPARED, FOLDER
from benchmarks.table import HEADER, Setup

MEASURES = {
    measure.__name__: measure
    for measure in (
        editing.editing,
        commands.check,
        commands.summaries,
        sizes.sizes,
        following.following,
        serving.requests,
        serving.blocking,
        serving.start,
        serving.memory,
        commands.scaling,
        pruning.pruning,
        converted.converted,
        to_onnx.onnx,
        viewing.viewing,
    )
}


def main() -> None:
    options = _options()
    # pip compiles what it installs, but not a checkout.
    compileall.compile_dir(Path(pirls.__file__).parent, quiet=1)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    FOLDER.mkdir(parents=True, exist_ok=True)
    setup = Setup(options.paddle_python, options.programs, options.repeats, options.onednn_model)
    print(f"{_machine()}\n\n{HEADER}", flush=True)
    for name in options.measures:
        start = time.perf_counter()
        try:
            for row in MEASURES[name](setup):
                print(row, flush=True)
        except Failure as failure:
            sys.exit(f"The measure `{name}` failed: {failure}")
        if not sys.stdout.isatty():  # the rows themselves show the progress on a terminal
            print(f"Measured {name} in {time.perf_counter() - start:.0f} s", file=sys.stderr)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="dev.py benchmark", description=__doc__)
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=MEASURES, help="default: all")
    parser.add_argument(
        "--programs",
        nargs="+",
        choices=COMPARED,
        default=COMPARED,
        help="for editing, check and summaries; default: all",
    )
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="runs for a median; default: 3")
    parser.add_argument(
        "--onednn-model",
        nargs=2,
        action="append",
        default=[],
        metavar=("FOLDER", "D,D,..."),
        help="for converted: a model to time with oneDNN, and the shape of its input; may be repeated",
    )
    parser.add_argument("--paddle-python", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options


def _machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = models[0] if models else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}."


if __name__ == "__main__":
    main()
