"""Run two models, or one model in two runtimes, on the same inputs, and show where they differ."""

from __future__ import annotations

import argparse
from contextlib import ExitStack
from typing import TYPE_CHECKING, TypeVar

from pirls.base.wording import counted, visible
from pirls.cli.console import status_line
from pirls.cli.running import (
    MODEL_HELP,
    add_running,
    not_negative,
    note,
    print_table,
    report_failure,
    spell_type,
    wishes_of,
)

if TYPE_CHECKING:
    from pathlib import Path

    from pirls.runner.comparing import Comparer, Gap
    from pirls.runner.trial import Trial

_T = TypeVar("_T")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Give --python and --runtime once for both sides, or twice: for A and then for B."
    parser.add_argument("first", metavar="A", help=MODEL_HELP)
    parser.add_argument("second", metavar="B", nargs="?", help="another model (default: A)")
    add_running(parser, "append")
    parser.add_argument(
        "--rtol",
        type=not_negative,
        metavar="X",
        help="the relative tolerance (default: 1e-4 for float32, 0 for integers)",
    )
    parser.add_argument(
        "--atol",
        type=not_negative,
        metavar="X",
        help="the absolute one (default: the relative one, of the mean size)",
    )


def run(arguments: argparse.Namespace) -> int:
    from pirls.base.findings import Error
    from pirls.runner.comparing import Comparer, Tolerance, paired
    from pirls.runner.failure import Failure
    from pirls.runner.processes import scratch_folder

    with scratch_folder() as folder, ExitStack() as stack:
        trials = _trials(arguments, folder, stack)
        comparer, outputs = Comparer(*trials, Tolerance(arguments.atol, arguments.rtol), folder), []
        for trial, result in zip(trials, comparer.results, strict=True):
            try:
                outputs.append({output.name: output for output in trial.run(result, note)})
            except Failure as failure:
                report_failure(trial, failure)
                return 1
        first, second = outputs
        if not (names := paired([*first], [*second], "output", note)):
            raise Error(f"there is no output to compare: A gives {[*first]}, and B {[*second]}")
        try:
            gaps = comparer.gaps([(first[old], second[name]) for name, old in names.items()])
        except Failure as failure:
            raise Error(f"cannot compare the outputs: {failure.cause}") from None
        for side, trial in zip("AB", trials, strict=True):
            print(visible(f"{side}: {trial.subject.path} on {trial.runtime.title}"))
        lone = [(first[name], "A") for name in first if name not in names.values()]
        lone += [(second[name], "B") for name in second if name not in names]
        rows = [[gap.first.name, spell_type(gap.first), _verdict(gap)] for gap in gaps]
        print_table(rows + [[output.name, spell_type(output), f"only in {side}"] for output, side in lone])
        if differing := [gap.first.name for gap in gaps if gap.is_too_wide]:
            if all(trial.subject.model for trial in trials):
                _print_parting(comparer, trials, differing)
            return 1
    return 0


def _both(given: list[_T] | None, default: _T, option: str) -> tuple[_T, _T]:
    from pirls.base.findings import Error

    if given and len(given) > 2:
        raise Error(f"give {option} once for both sides, or twice")
    return (given[0], given[-1]) if given else (default, default)


def _trials(arguments: argparse.Namespace, folder: Path, stack: ExitStack) -> tuple[Trial, Trial]:
    from pirls.base.findings import Error
    from pirls.runner.comparing import shared_inputs
    from pirls.runner.feed import choose_feed
    from pirls.runner.runtime import started
    from pirls.runner.subject import Subject, supply_weights
    from pirls.runner.trial import Trial

    sides = [
        *zip(
            _both(arguments.runtime, "paddle", "--runtime"),
            _both(arguments.python, None, "--python"),
            strict=True,
        )
    ]
    paths = arguments.first, arguments.second or arguments.first
    if not arguments.second and sides[0] == sides[1]:
        raise Error("name a second model, or give --python or --runtime twice")
    if paths == ("-", "-"):
        raise Error("standard input can be only one of the two models")
    running = {
        side: stack.enter_context(started(*side, folder, arguments.timeout)) for side in dict.fromkeys(sides)
    }
    runtimes = [running[side] for side in sides]
    first, second = subjects = [
        Subject(path, each.release) for path, each in zip(paths, runtimes, strict=True)
    ]
    supply_weights(subjects, arguments.seed, note)
    types, aliases = shared_inputs(first, second, note)
    feed = choose_feed(subjects, types, runtimes[0], wishes_of(arguments), note)
    return Trial(first, runtimes[0], feed, arguments.seed), Trial(
        second, runtimes[1], feed, arguments.seed, aliases
    )


def _verdict(gap: Gap) -> str:
    if gap.largest is None:
        return f"DIFFERS: B gives {spell_type(gap.second)}"
    remarks = [f"B gives {gap.second.dtype}"] * (gap.first.dtype != gap.second.dtype)
    remarks += [
        f"{side} has {each.nans:,} NaN" for side, each in zip("AB", gap[:2], strict=True) if each.nans
    ]
    if gap.excess:
        verdict = (
            f"DIFFERS by up to {gap.largest:.3g}, with {counted(gap.excess, 'element')} past the tolerance"
        )
    else:
        verdict = f"agrees within {gap.largest:.3g}" if gap.largest else "identical"
    return "; ".join([verdict, *remarks])


def _print_parting(comparer: Comparer, trials: tuple[Trial, Trial], outputs: list[str]) -> None:
    from pirls.ir.problems import Refusal
    from pirls.runner.failure import Failure

    try:
        with status_line("Looking for the op..."):
            parting = comparer.parting(outputs)
    except (Failure, Refusal) as error:
        cause = error.cause if isinstance(error, Failure) else error.problems[0].message
        note(f"the op could not be found, since a part of a model does not run: {cause}")
        return
    if not parting:
        note("the ops that both have agree, so the cause is among the others, which `pirls diff` shows")
        return
    print("\nThe first op whose inputs agree and whose result does not:")
    for side, trial, op in zip("AB", trials, parting[:2], strict=True):
        print(f"  {side}: {trial.subject.places.of(op)}")
    print(f"  Its result {_verdict(parting.gap).replace('DIFFERS', 'differs')}.")
    for name in comparer.other_weights(parting):
        print(visible(f"  The parameter {name} holds other numbers in B."))
    if parting.is_fused:
        print("  It agrees when the values before it are outputs too, so a fusion may end here.")
