"""`pirls compare` runs two sides on the same inputs, and reports where their outputs differ."""

import argparse
import math
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from pirls.base.findings import Error
from pirls.base.wording import counted, visible
from pirls.cli.arguments import not_negative
from pirls.cli.console import complain, note, status_line
from pirls.cli.running import MODEL_HELP, add_running, print_table, report_failure, spell_type, wishes_of
from pirls.ir.problems import Refusal
from pirls.ir.types import Dims
from pirls.runner.comparing import Comparer, Gap, Tolerance, shared_inputs
from pirls.runner.failure import Failure
from pirls.runner.feed import Feed, Wishes, choose_feed, free_dims, given_dims, second_types, types_of
from pirls.runner.other_formats import Types
from pirls.runner.parting import other_weights, parting_of
from pirls.runner.preparing import calibrate
from pirls.runner.processes import scratch_folder
from pirls.runner.rounds import Outcome, Rounds, Stopped
from pirls.runner.runtime import runtime_for, started
from pirls.runner.subject import Say, Subject, supply_weights
from pirls.runner.trial import Trial


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Give --python and --runtime once for both sides, or twice: for A and then for B. "
        "A dynamic dim is run at two sizes. --shape keeps it to one; give an input two to choose both."
    )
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
        help="the absolute one (default: the relative one, of the mean size in a column)",
    )


def run(arguments: argparse.Namespace) -> int:
    say = cache(note)  # a model is run several times, and each would say the same
    wishes, second_shapes = _wishes(arguments)
    with scratch_folder() as folder, ExitStack() as stack:
        trials, declared = _trials(arguments, wishes, folder, stack, say)
        second = second_types(types_of(trials[0].feeds[0]), declared, second_shapes, say)
        calibrate(trials)
        comparer = Comparer(trials[0], Tolerance(arguments.atol, arguments.rtol), folder)
        last = wishes._replace(shapes={**wishes.shapes, **second_shapes})
        given = given_dims(declared, last)
        free = [place for place in free_dims(declared, wishes) if place not in given]
        try:
            outcome = Rounds(comparer, trials, say).run(declared, second, free, given)
        except Stopped as stopped:
            when = " at the second size" if _is_resized(stopped.trial.feeds) else ""
            report_failure(stopped.trial, stopped.failure, when)
            return 1
        return _report(comparer, trials, outcome)


def _wishes(arguments: argparse.Namespace) -> tuple[Wishes, dict[str, Dims]]:
    """The wishes for the first size, and the shapes that were given for the second."""
    first: dict[str, Dims] = {}
    second: dict[str, Dims] = {}
    for name, dims in arguments.shape:
        if name in second or (name in first and arguments.feed):
            raise Error(f'too many --shape for "{name}": it takes two, or one with --feed')
        (second if name in first else first)[name] = dims
    return wishes_of(arguments)._replace(shapes=first), second


def _is_resized(feeds: Sequence[Feed]) -> bool:
    return types_of(feeds[0]) != types_of(feeds[-1])


def _report(comparer: Comparer, trials: Sequence[Trial], outcome: Outcome) -> int:
    for side, trial in zip("AB", trials, strict=True):
        print(visible(f"{side}: {trial.subject.path} on {trial.runtime.title}"))
    missing, added = outcome.lone
    lone = [[output.name, spell_type(output), "MISSING in B"] for output in missing]
    lone += [[output.name, spell_type(output), "only in B"] for output in added]
    for is_resized in (False, True):
        if rounds := [each.gaps for each in outcome.rounds if _is_resized(each.feeds) == is_resized]:
            worst = [max(gaps, key=_badness) for gaps in zip(*rounds, strict=True)]
            rows = [[gap.first.name, spell_type(gap.first), _verdict(gap)] for gap in worst]
            if is_resized and rows:
                print("At the second size:")
            print_table(rows if is_resized else rows + lone)
    for feeds, gaps in outcome.rounds:
        if differing := [gap.first.name for gap in gaps if gap.is_too_wide]:
            if all(trial.subject.model for trial in trials):
                _print_parting(comparer, [trial.fed(feeds) for trial in trials], differing)
            return 1
    if outcome.is_deaf:
        outputs = [gap.first for gap in outcome.rounds[0].gaps]
        are_nan = any(each.nans for each in outputs) and not any(each.bounds for each in outputs)
        cause = "all are NaN on" if are_nan else "none follows"
        complain(
            f"these outputs show nothing, since {cause} the made-up inputs; "
            "real inputs would show something, so give them with --feed"
        )
    return int(bool(missing) or outcome.is_deaf)


def _badness(gap: Gap) -> tuple[bool, bool, float]:
    return gap.is_too_wide, gap.is_reordered, math.inf if gap.largest is None else gap.largest


def _both(given: list[str] | None, option: str) -> tuple[str | None, str | None]:
    if given and len(given) > 2:
        raise Error(f"give {option} once for both sides, or twice")
    return (given[0], given[-1]) if given else (None, None)


def _trials(
    arguments: argparse.Namespace, wishes: Wishes, folder: Path, stack: ExitStack, say: Say
) -> tuple[list[Trial], Types]:
    """A trial for each side, and the types that suit the inputs of both."""
    paths = arguments.first, arguments.second or arguments.first
    asked = _both(arguments.runtime, "--runtime")
    names = [runtime_for(path, name, is_binding=False) for path, name in zip(paths, asked, strict=True)]
    if len(arguments.runtime or ()) == 2 or asked[0] not in names:  # given once, it may be for one side only
        names = [*map(runtime_for, paths, asked)]
    sides = [*zip(names, _both(arguments.python, "--python"), strict=True)]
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
    supply_weights(subjects, wishes.seed, say)
    types, aliases = shared_inputs(first, second, say)
    feeds = [choose_feed(subjects, types, runtimes[0], wishes, say)]
    return [
        Trial(first, runtimes[0], feeds, wishes.seed),
        Trial(second, runtimes[1], feeds, wishes.seed, aliases),
    ], types


def _verdict(gap: Gap) -> str:
    if gap.largest is None:
        return f"DIFFERS: B gives {spell_type(gap.second)}"
    remarks = ["B gives the boxes in another order"] * gap.is_reordered
    remarks += [f"B gives {gap.second.dtype}"] * (gap.first.dtype != gap.second.dtype)
    remarks += [
        f"{side} has {each.nans:,} NaN" for side, each in zip("AB", gap[:2], strict=True) if each.nans
    ]
    if gap.excess:
        verdict = (
            f"DIFFERS by up to {gap.largest:.3g}, with {counted(gap.excess, 'element')} past the tolerance"
        )
    elif gap.largest:
        verdict = f"agrees within {gap.largest:.3g}"
    else:
        verdict = "agrees" if gap.is_reordered else "identical"
    return "; ".join([verdict, *remarks])


def _print_parting(comparer: Comparer, trials: Sequence[Trial], outputs: list[str]) -> None:
    try:
        with status_line("Looking for the op..."):
            parting = parting_of(comparer, trials, outputs)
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
    subject = f"In turn {parting.turn} of its loop, its" if parting.turn else "Its"
    print(f"  {subject} result {_verdict(parting.gap).replace('DIFFERS', 'differs')}.")
    for name in other_weights(trials, parting):
        print(visible(f"  The parameter {name} holds other numbers in B."))
    if parting.is_fused:
        print("  It agrees when the values before it are outputs too, so a fusion may end here.")
