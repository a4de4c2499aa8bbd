"""`pirls reduce` shrinks a model that fails in a runtime or in a shell command."""

import argparse
import re
import sys
from contextlib import ExitStack
from pathlib import Path

from pirls.base.findings import Error
from pirls.base.wording import counted, shortened, visible
from pirls.cli.console import note
from pirls.cli.running import add_running, wishes_of
from pirls.documents.files import ONNX_SUFFIX, model_file
from pirls.ir.program import Program
from pirls.models.saving import write
from pirls.runner.failure import Failure
from pirls.runner.preparing import trial_of
from pirls.runner.processes import scratch_folder
from pirls.runner.reducing import (
    Case,
    Reduction,
    case_of_command,
    case_of_runtime,
    contents_of,
    harmless_programs,
    result_path,
)
from pirls.runner.runtime import runtime_for, started
from pirls.runner.shell import could_not_start
from pirls.runner.subject import Subject

_INTERRUPTED = 130


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.MULTILINE)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no regular expression: {error}") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file of JSON or text, or a model's folder")
    parser.add_argument(
        "-o", "--output", metavar="OUT", required=True, help="a .json file, a .pir file or a folder"
    )
    add_running(parser)
    parser.add_argument(
        "--command",
        metavar="CMD",
        help="in place of a runtime: a shell command whose exit status must stay; {} stands for the model",
    )
    parser.add_argument(
        "--fail-regex", type=_pattern, metavar="RE", help="what the failure's output must hold"
    )


def run(arguments: argparse.Namespace) -> int:
    with scratch_folder() as folder, ExitStack() as stack:
        subject, types, test, run_whole = _case(arguments, folder, stack)
        file = result_path(subject, arguments.output)
        failure = _require_failure(run_whole(), subject.path, arguments)

        def still_fails(part: Program) -> bool:
            found = test(part)
            return bool(found and found.is_like(failure) and _matches(found, arguments.fail_regex))

        is_vague = arguments.command and not arguments.fail_regex
        if is_vague and all(map(still_fails, harmless_programs(subject.program.version))):
            raise Error(
                f"the command fails on any model, saying: {_last_words(failure)}; "
                "mend it, or tell this failure from others with --fail-regex"
            )
        print(f"{_size(subject.program)}: {visible(failure.cause)}", file=sys.stderr)

        def show(smaller: Program) -> None:
            print(f"{_size(smaller)} still fail", file=sys.stderr, flush=True)

        reduction, status = Reduction(subject.program, types, still_fails, show), 0
        try:
            reduction.run()
        except KeyboardInterrupt:
            status = _INTERRUPTED
        if reduction.smallest is subject.program:
            if status:
                return status
            raise Error(
                f"no part of {subject.path} fails in the same way, so the fault is in the file as a whole"
            )
        assert subject.model
        write(subject.model, contents_of(reduction.smallest, file), file, makes_folder=True)
    best = " (interrupted, so there may be a smaller one)" if status else ""
    print(visible(f"Wrote {file}: {_size(reduction.smallest)}, of {_size(subject.program)}{best}."))
    return status


def _case(arguments: argparse.Namespace, folder: Path, stack: ExitStack) -> Case:
    for suffix, what in ((".pdmodel", "a .pdmodel"), (ONNX_SUFFIX, "an ONNX model")):
        if model_file(arguments.model).lower().endswith(suffix):
            raise Error(
                f"cannot reduce {arguments.model}: pirls does not read the ops of {what}; name its JSON"
            )
    if arguments.command is None:
        runtime = stack.enter_context(
            started(
                runtime_for(arguments.model, arguments.runtime), arguments.python, folder, arguments.timeout
            )
        )
        return case_of_runtime(trial_of(arguments.model, runtime, wishes_of(arguments), note), note)
    if given := [name for name in ("python", "runtime", "shape", "feed") if getattr(arguments, name)]:
        raise Error(f"--{given[0]} is for running the model, so it does not go with --command")
    if "{}" not in arguments.command:
        raise Error("--command needs {} in the place of the model")
    return case_of_command(Subject(arguments.model), arguments.command, folder, arguments.timeout)


def _matches(failure: Failure, pattern: re.Pattern[str] | None) -> bool:
    return pattern is None or bool(pattern.search(failure.text))


def _require_failure(failure: Failure | None, path: str, arguments: argparse.Namespace) -> Failure:
    if failure is None:
        raise Error(f"{path} does not fail, so there is nothing to reduce")
    if arguments.command and could_not_start(failure.status, failure.text):
        raise Error(f"the command could not be started: {_last_words(failure)}")
    if not _matches(failure, arguments.fail_regex):
        raise Error(f"{path} fails, but without a match for --fail-regex: {_last_words(failure)}")
    return failure


def _last_words(failure: Failure) -> str:
    return shortened(" ".join([*filter(None, failure.text.splitlines())][-2:]), 300) or "nothing"


def _size(program: Program) -> str:
    return counted(sum(1 for _ in program.walk()), "op")
