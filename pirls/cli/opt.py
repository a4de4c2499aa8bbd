"""Run Paddle's passes on a program and print the result, as `mlir-opt` does."""

import argparse
import sys

from pirls.base.wording import visible
from pirls.cli.arguments import comma_separated
from pirls.cli.console import complain, write_document
from pirls.cli.running import add_python, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="text or JSON, a model's folder, or - for standard input"
    )
    parser.add_argument(
        "--pass",
        dest="passes",
        type=comma_separated,
        action="extend",
        required=True,
        metavar="NAME",
        help="a pass; several run in the order given",
    )
    add_python(parser)
    parser.add_argument(
        "--why", action="store_true", help="say why patterns did not match, the closest first"
    )


def run(arguments: argparse.Namespace) -> int:
    from pirls.base.findings import Error
    from pirls.dialects.compat.failures import known_cause
    from pirls.runner.failure import Failure
    from pirls.runner.passes import WHY_ENVIRONMENT, after_passes, misses, require_passes
    from pirls.runner.processes import scratch_folder
    from pirls.runner.runtime import started
    from pirls.runner.subject import Subject, supply_weights

    environment = WHY_ENVIRONMENT if arguments.why else {}
    with (
        scratch_folder() as folder,
        started("paddle", arguments.python, folder, arguments.timeout, environment) as runtime,
    ):
        subject = Subject(arguments.file, runtime.release)
        if not subject.model:
            raise Error(f"cannot run passes on {subject.path}: name PIR text or JSON")
        try:
            require_passes(runtime, arguments.passes)
            supply_weights([subject], 0, note)
            text = after_passes(subject, runtime, arguments.passes)
        except Failure as failure:
            complain(
                f"{', '.join(arguments.passes)} fails on {subject.path} in {runtime.title}: {failure.cause}"
            )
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
