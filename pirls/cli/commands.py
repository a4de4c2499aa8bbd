"""Reads the command line, and runs the command that it names."""

import argparse
import os
import sys
from collections.abc import Sequence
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

# Each has a docstring, `add_arguments(parser)` and `run(arguments)`, which imports whatever is slow.
_COMMANDS = {
    "check": check,
    "convert": convert,
    "declare": declare,
    "diff": diff,
    "edit": edit,
    "explain": explain,
    "format": format,
    "graph": graph,
    "info": info,
    "passes": passes,
    "serve": serve,
    "run": run_model,
    "compare": compare,
    "reduce": reduce,
    "opt": opt,
    "find": find,
}


class _ShowVersion(argparse.Action):
    """Unlike argparse's own, looks the version up only when asked: that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("pirls", version("pirls"))
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pirls",
        description="A language server and toolchain for PaddlePaddle's IR (PIR).",
        epilog="Exit status: 0 no errors, 1 errors in the input, 2 wrong usage or an unusable path.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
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
