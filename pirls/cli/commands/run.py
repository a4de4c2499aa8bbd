"""`pirls run` runs a model once, and reports its outputs, its failure or its first NaN."""

import argparse

from pirls.base.findings import Error
from pirls.cli.console import complain, note, status_line
from pirls.cli.running import MODEL_HELP, add_running, print_table, report_failure, spell_type, wishes_of
from pirls.documents.files import write_bytes
from pirls.ir.problems import Refusal
from pirls.runner.blame import first_nan
from pirls.runner.failure import Failure
from pirls.runner.preparing import trial_of
from pirls.runner.processes import scratch_folder
from pirls.runner.runtime import runtime_for, started
from pirls.runner.trial import Output, Trial


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    add_running(parser)
    parser.add_argument("-o", "--output", metavar="OUT.npz", help="save the outputs, for `numpy.load`")


def run(arguments: argparse.Namespace) -> int:
    if arguments.output and not arguments.output.lower().endswith(".npz"):
        raise Error(f"cannot write {arguments.output}: name a .npz file")
    name = runtime_for(arguments.model, arguments.runtime)
    with scratch_folder() as folder, started(name, arguments.python, folder, arguments.timeout) as runtime:
        trial = trial_of(arguments.model, runtime, wishes_of(arguments), note)
        result = folder / "outputs.npz" if arguments.output else None
        try:
            outputs = trial.run(result, note)
        except Failure as failure:
            report_failure(trial, failure)
            return 1
        print(f"Ran on {runtime.title}.")
        print_table([[output.name, spell_type(output), _contents(output)] for output in outputs])
        if result:
            write_bytes(arguments.output, result.read_bytes())
            for output in outputs:
                if output.member != output.name:
                    note(f'{arguments.output} holds "{output.name}" as "{output.member}"')
        if names := [output.name for output in outputs if output.nans]:
            _report_nan(trial, names)
    return 0


def _contents(output: Output) -> str:
    parts = ["from {:.6g} to {:.6g}".format(*output.bounds)] if output.bounds else []
    return ", and ".join([*parts, f"{output.nans:,} NaN"] if output.nans else parts) or "empty"


def _report_nan(trial: Trial, outputs: list[str]) -> None:
    try:
        with status_line("Looking for the first NaN..."):
            op = first_nan(trial, outputs) if trial.subject.model else None
    except (Failure, Refusal):
        op = None
    found = f"the first op that gives a NaN is at {trial.subject.places.of(op)}" if op else None
    complain(found or "an output holds NaN, and the op that makes it could not be found", "warning")
