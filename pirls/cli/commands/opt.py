"""`pirls opt` reads the passes with their options, and has the user's Paddle run them."""

import argparse
import re
import sys
from contextlib import suppress

from pirls.base.findings import Error
from pirls.base.wording import visible
from pirls.cli.arguments import add_python
from pirls.cli.console import complain, note, write_document
from pirls.dialects.compat.failures import known_cause
from pirls.runner.failure import Failure
from pirls.runner.optimizing import after_passes, environment_for, misses, require_passes
from pirls.runner.processes import scratch_folder
from pirls.runner.runtime import started
from pirls.runner.subject import Subject, supply_weights

_PASS = re.compile(r'[\s,]*(\w+)(?:\s*\{((?:"[^"]*"|[^{}"])*)\})?[\s,]*')
_OPTION = re.compile(r'[\s,]*(\w+)\s*=\s*("[^"]*"|[^\s,"]+)[\s,]*')


def _passes(text: str) -> list[tuple[str, dict[str, object]]]:
    if not text or _PASS.sub("", text):
        raise argparse.ArgumentTypeError("expected NAME or NAME{key=value,...}, or several with commas")
    passes = []
    for name, options in _PASS.findall(text):
        if _OPTION.sub("", options).strip():
            raise argparse.ArgumentTypeError(f"expected key=value for each option of {name}")
        passes.append((name, {key: _option(value) for key, value in _OPTION.findall(options)}))
    return passes


def _option(text: str) -> object:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text.lower(), text.strip('"'))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="text or JSON, a model's folder, or - for standard input"
    )
    parser.add_argument(
        "--pass",
        dest="passes",
        type=_passes,
        action="extend",
        required=True,
        metavar="NAME",
        help='a pass, or "NAME{key=value,...}" with its options; several run in the order given',
    )
    add_python(parser)
    parser.add_argument(
        "--why", action="store_true", help="say why patterns did not match, the closest first"
    )


def run(arguments: argparse.Namespace) -> int:
    environment = environment_for(arguments.passes, arguments.why)
    with (
        scratch_folder() as folder,
        started("paddle", arguments.python, folder, arguments.timeout, environment) as runtime,
    ):
        subject = Subject(arguments.file, runtime.release, for_passes=True)
        if not subject.model:
            raise Error(f"cannot run passes on {subject.path}: name PIR text or JSON")
        try:
            require_passes(runtime, arguments.passes)
            supply_weights([subject], 0, note)
            text = after_passes(subject, runtime, arguments.passes)
        except Failure as failure:
            names = ", ".join(name for name, _ in arguments.passes)
            complain(f"{names} fails on {subject.path} in {runtime.title}: {failure.cause}")
            print(f"  help: {known_cause(failure.text) or '`pirls check` may say why'}", file=sys.stderr)
            return 1
        write_document(text)
        sys.stdout.flush()
        if arguments.why:
            reasons = misses(runtime.worker.log)
            sys.stderr.writelines(f"why: {visible(reason)}\n" for reason in reasons)
            if not reasons:
                note("no reasons: each pattern matched, had no op to start from, or is not declarative")
    return 0
