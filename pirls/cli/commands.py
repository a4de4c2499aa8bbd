"""Reads the command line, and runs the command that it names."""

import argparse
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any

from pirls.base.wording import visible
from pirls.cli import (
    check,
    compare,
    convert,
    declare,
    diff,
    edit,
    explain,
    find,
    format,
    graph,
    info,
    opt,
    passes,
    reduce,
    serve,
)
from pirls.cli import run as run_model
from pirls.cli.console import USAGE_ERROR, complain

_ENDING = (
    "`pirls COMMAND --help` has options and examples. "
    "Exit status: 0 no errors, 1 errors in the input, 2 wrong usage or an unusable path."
)
# A module has a docstring, `add_arguments(parser)` and `run(arguments)`, which imports whatever is slow.
# After it come the examples of its help.
_JOBS: dict[str, dict[str, tuple[ModuleType, list[str]]]] = {
    "look at a model": {
        "info": (info, ["model/", "model/ --shape image=1,3,224,224 --layers"]),
        "graph": (graph, ["model/ --layers -o model.svg", "model.pir --around %12 -o near.dot"]),
        "find": (find, ["'add(matmul(_, $weight), $bias)' model/"]),
        "diff": (diff, ["old/ new/ --style brief"]),
    },
    "find what is wrong": {
        "check": (check, ["model/ --paddle 3.0", "model/ --target lite", "--fix model.pir"]),
        "explain": (explain, ["incompatible-op", "conv2d --paddle 3.0"]),
        "declare": (declare, ["model/ >> pirls.toml"]),
    },
    "write another model": {
        "convert": (
            convert,
            [
                "model/ -o model.onnx",
                "model/ --target openvino -o ov/",
                "model/ --paddle 3.0 --with-weights -o old.json",
                "model/ -o model.pir",
            ],
        ),
        "edit": (
            edit,
            [
                "model/ -o static/ --shape image=1,3,224,224 --simplify",
                "model/ -o backbone/ --outputs features=%71",
            ],
        ),
    },
    "ask a real runtime": {
        "run": (run_model, ["model/ --feed image=image.npy -o outputs.npz"]),
        "compare": (compare, ["model/ edited/", "model/ --runtime paddle --runtime onednn"]),
        "reduce": (
            reduce,
            [
                "model/ --runtime onednn -o crash.pir",
                "model/ -o small.json --command './to_onnx.sh {}' --fail-regex lgamma",
            ],
        ),
    },
    "work on passes": {
        "passes": (passes, ["run.log", "run.log --diff 1"]),
        "opt": (opt, ["test.pir --pass matmul_add_act_fuse_pass --why"]),
    },
    "write PIR text": {
        "format": (format, ["model.pir", "--check ."]),
        "serve": (serve, ["2> pirls.log"]),
    },
}


class _MainParser(argparse.ArgumentParser):
    """argparse can list commands only as one group."""

    def format_help(self) -> str:
        from shutil import get_terminal_size
        from textwrap import fill

        width = max(get_terminal_size().columns - 2, 40)
        sections = [super().format_help().rstrip()]
        for job, commands in _JOBS.items():
            entries = (
                fill(f"  {name:<10}  {module.__doc__}", width, subsequent_indent=" " * 14)
                for name, (module, _) in commands.items()
            )
            sections.append("\n".join([f"{job}:", *entries]))
        return "\n\n".join([*sections, fill(_ENDING, width)]) + "\n"


class _CommandParser(argparse.ArgumentParser):
    """Examples cannot go in the epilog, where argparse would wrap them."""

    examples: Sequence[str] = ()

    def format_help(self) -> str:
        lines = "".join(f"  {self.prog} {example}\n" for example in self.examples)
        return f"{super().format_help()}\nexamples:\n{lines}"


class _ShowVersion(argparse.Action):
    """Unlike argparse's own, looks the version up only when asked: that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("pirls", version("pirls"))
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = _MainParser(
        prog="pirls",
        usage="%(prog)s [-h] [--version] COMMAND ...",
        description="A language server and toolchain for PaddlePaddle's IR (PIR).",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(
        prog="pirls", metavar="COMMAND", help=argparse.SUPPRESS, parser_class=_CommandParser
    )
    for commands in _JOBS.values():
        for name, (module, examples) in commands.items():
            command = subparsers.add_parser(name, description=module.__doc__, allow_abbrev=False)
            command.examples = examples
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _with_files_as_paths(argv: Sequence[str]) -> Sequence[str]:
    """A hook gets the user's options and then the files, with no place for a `--` between them."""
    if not argv or argv[0] not in ("check", "format") or "--" in argv:
        return argv
    return [os.path.join(os.curdir, word) if _is_dashed_file(word) else word for word in argv]


def _is_dashed_file(word: str) -> bool:
    return word.startswith("-") and word.lower().endswith((".pir", ".json")) and os.path.lexists(word)


def run(argv: Sequence[str] | None) -> int:
    parser = _parser()
    arguments = parser.parse_args(_with_files_as_paths(sys.argv[1:] if argv is None else argv))
    if "run" not in arguments:
        parser.print_help(sys.stderr)
        return USAGE_ERROR
    from pirls.base.findings import Error

    try:
        status: int = arguments.run(arguments)
    except Error as error:
        complain(str(error))
        sys.stderr.writelines(f"{visible(choice)}\n" for choice in error.choices)
        status = 1 if error.findings else USAGE_ERROR
    return status
