"""Reads the command line, and runs the command that it names."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from pirls.base.findings import Error
from pirls.base.wording import visible
from pirls.cli.console import USAGE_ERROR, complain

_ENDING = (
    "`pirls COMMAND --help` has options and examples. "
    "Exit status: 0 no errors, 1 errors in the input, 2 wrong usage or an unusable path."
)
# Each command has a summary and examples, whose quotes must suit cmd.exe too.
_JOBS: dict[str, dict[str, tuple[str, list[str]]]] = {
    "look at a model": {
        "info": (
            "Summarise a model: the releases that load it, its inputs, outputs, parameters, costs and ops.",
            ["model/", "model/ --shape image=1,3,224,224 --layers"],
        ),
        "graph": (
            "Draw a program's dataflow, as Graphviz DOT or as SVG.",
            ["model/ --layers -o model.svg", "model.pir --around %12 -o near.dot"],
        ),
        "find": ("Find ops by their dataflow, in a program or a log.", ['"add(matmul(_, _), _)" model/']),
        "diff": (
            "Show how two programs differ, whatever their numbering and their forms.",
            ["old/ new/ --style brief"],
        ),
    },
    "find what is wrong": {
        "check": (
            "Report what is wrong in programs, as text or JSON.",
            ["model/ --paddle 3.0", "model/ --target lite", "--fix model.pir"],
        ),
        "explain": (
            "Explain a rule, an op, a type id or an attribute id.",
            ["incompatible-op", "conv2d --paddle 3.0"],
        ),
        "declare": (
            "Draft the configuration that declares a model's custom and Python ops.",
            ["model/ >> pirls.toml"],
        ),
    },
    "write another model": {
        "convert": (
            "Convert a program between text and JSON, or to ONNX, or for another Paddle release or runtime.",
            [
                "model/ -o model.onnx",
                "model/ --target openvino -o ov/",
                "model/ --paddle 3.0 --with-weights -o old.json",
                "model/ -o model.pir",
            ],
        ),
        "edit": (
            "Fix a model's shapes, cut it, rename its parts or slim it, and write it with its weights.",
            [
                "model/ -o static/ --shape image=1,3,224,224 --simplify",
                "model/ -o backbone/ --outputs features=%71",
            ],
        ),
    },
    "ask a real runtime": {
        "run": (
            "Run a model in your own Paddle or another runtime, and show its outputs or where it fails.",
            ["model/ --feed image=image.npy -o outputs.npz"],
        ),
        "compare": (
            "Run two models, or one model in two runtimes, on the same inputs, and show where they differ.",
            ["model/ edited/", "model/ --runtime paddle --runtime onednn"],
        ),
        "reduce": (
            "Shrink a failing model to the few ops that still fail in the same way, for a bug report.",
            [
                "model/ --runtime onednn -o crash.pir",
                'model/ -o small.json --command "python to_onnx.py {}" --fail-regex lgamma',
            ],
        ),
    },
    "work on passes": {
        "passes": (
            "List the passes in a log, with what each did to the program.",
            ["run.log", "run.log --diff 1"],
        ),
        "opt": (
            "Run Paddle's passes on a program and print the result, as `mlir-opt` does.",
            ["test.pir --pass matmul_add_act_fuse_pass --why"],
        ),
    },
    "write PIR text": {
        "format": (
            "Lay out PIR text as Paddle prints it, changing only white space.",
            ["model.pir", "--check ."],
        ),
        "serve": ("Run the language server on standard input and output.", ["2> pirls.log"]),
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
                fill(f"  {name:<10}  {summary}", width, subsequent_indent=" " * 14)
                for name, (summary, _) in commands.items()
            )
            sections.append("\n".join([f"{job}:", *entries]))
        return "\n\n".join([*sections, fill(_ENDING, width)]) + "\n"


class _CommandParser(argparse.ArgumentParser):
    """Imports its command only when that is the one asked for, which keeps start-up short."""

    module_name: str
    examples: Sequence[str]

    def parse_known_args(self, *args: Any, **options: Any) -> Any:
        module = import_module(self.module_name)
        module.add_arguments(self)
        self.set_defaults(run=module.run)
        return super().parse_known_args(*args, **options)

    def format_help(self) -> str:
        """Examples cannot go in the epilog, where argparse would wrap them."""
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
        for name, (summary, examples) in commands.items():
            command = subparsers.add_parser(name, description=summary, allow_abbrev=False)
            command.examples = examples
            command.module_name = f"pirls.cli.commands.{name}"
    return parser


def _with_files_as_paths(argv: Sequence[str]) -> Sequence[str]:
    """A hook gets the user's options and then the files, with no place for a `--` between them."""
    if not argv or argv[0] not in ("check", "format") or "--" in argv:
        return argv
    return [os.path.join(os.curdir, word) if _is_dashed_file(word) else word for word in argv]


def _is_dashed_file(word: str) -> bool:
    return word.startswith("-") and word.lower().endswith((".pir", ".json")) and os.path.lexists(word)


def run(argv: Sequence[str] | None) -> int:
    parser, words = _parser(), sys.argv[1:] if argv is None else argv
    if sys.platform == "win32" and any(w[:1] == "'" for w in words) and any(w[-1:] == "'" for w in words):
        complain("cmd.exe passes single quotes on as they are; use double ones", "hint")
    arguments = parser.parse_args(_with_files_as_paths(words))
    if "run" not in arguments:
        parser.print_help(sys.stderr)
        return USAGE_ERROR
    try:
        status: int = arguments.run(arguments)
    except Error as error:
        complain(str(error))
        sys.stderr.writelines(f"{visible(choice)}\n" for choice in error.choices)
        status = 1 if error.findings else USAGE_ERROR
    return status
