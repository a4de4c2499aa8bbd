"""Whether a program works on a target: as problems for `check`, and as plain data for other views."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from pirls.base.collector import collection_paused
from pirls.base.pacing import stopping_at
from pirls.dialects.op_table import table_of
from pirls.dialects.releases import NEWEST, release_of_version
from pirls.ir.problems import Problem, Refusal
from pirls.ir.program import Program
from pirls.lint.checker import Checker
from pirls.lint.rules.compatibility import INCOMPATIBLE_OP, check_compatibility
from pirls.lint.rules.targets import NEEDS_CONVERSION, UNKNOWN_SUPPORT
from pirls.targets.known import TARGETS, Target
from pirls.targets.legalize import faults_as_it_is, port
from pirls.transform.migration import grouped

Status = Literal["works", "converts", "blocked", "unknown"]
PHRASES: dict[Status, str] = {
    "works": "works as it is",
    "converts": "works once converted",
    "blocked": "is blocked",
    "unknown": "cannot be judged",
}


class Verdict(NamedTuple):
    status: Status
    problems: list[Problem]


def verdicts(program: Program, opset: int | None = None) -> dict[str, dict[str, Any]]:
    """Each target's `status`, the `reasons` for it, and in `blocked_by` the names of the ops in the way."""
    doubt = doubt_about(program)
    return {name: _plain(_verdict(program, target.at(opset), doubt)) for name, target in TARGETS.items()}


def verdict(program: Program, target: Target) -> Verdict:
    return _verdict(program, target, doubt_about(program))


def errors_of(program: Program) -> list[Problem]:
    """Asks the rules themselves, since turning one off does not make a program sound."""
    with collection_paused():
        return [p for p in Checker(program, table_of(program)).problems() if p.severity == "error"]


def doubt_about(program: Program) -> str | None:
    """Why no target can be asked about it."""
    if program.fragment:
        return "this is a part of a program, or one from before Paddle 3.0"
    if program.version > NEWEST.version:
        return f"the program is from a newer Paddle than {NEWEST.name}"
    if any(op.broken for op in program.walk()) or errors_of(program):
        return "the program has errors"
    return None


def _verdict(program: Program, target: Target, doubt: str | None) -> Verdict:
    if not doubt:
        try:
            with collection_paused(), stopping_at(None):
                return _judged(program, target)
        except Refusal as refusal:
            return Verdict("blocked", refusal.problems)
        except (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
            # It says nothing of the model, and should not cost the rest of a report. Converting raises it.
            doubt = f"of a fault in pirls ({error!r}); please report it"
    message = f"for {target.title}: the model cannot be judged, because {doubt}"
    return Verdict("unknown", [UNKNOWN_SUPPORT.at(program.module, message)])


def _judged(program: Program, target: Target) -> Verdict:
    ported = port(program, target)
    opset = "" if target == TARGETS[target.name] else f" --opset {target.opset}"
    cure = f"run `pirls convert --target {target.name}{opset} MODEL -o NEW{target.suffix}`"
    if not target.release:
        hint = NEEDS_CONVERSION.at(program.module, f"{target.title} reads only {target.suffix} files; {cure}")
        return Verdict("converts", [hint._replace(severity="hint"), *ported.warnings])
    causes = grouped(
        cause._replace(message=f"for {target.title}: {cause.message}; {cure}")
        for cause in _failures_as_it_is(program, target)
    )
    return Verdict("converts" if causes else "works", [*causes, *ported.warnings])


def _failures_as_it_is(program: Program, target: Target) -> Iterator[Problem]:
    assert target.release
    faults, source = [*faults_as_it_is(program, target)], release_of_version(program.version)
    yield from (NEEDS_CONVERSION.at(op, message) for op, message in faults)
    refused = {op for op, _ in faults}
    for op in program.walk() if source != target.release else ():
        if op not in refused and any(
            found.rule == INCOMPATIBLE_OP.name for found in check_compatibility(op, source, target.release)
        ):
            message = f"`{op.name}` is written for Paddle {source.name}, not for {target.release.name}"
            yield NEEDS_CONVERSION.at(op, message)


def _plain(verdict: Verdict) -> dict[str, Any]:
    blocking = (p.op.name for p in verdict.problems if verdict.status == "blocked" and p.op.block)
    return {
        "status": verdict.status,
        "blocked_by": [*dict.fromkeys(blocking)],
        "reasons": [*dict.fromkeys(problem.message for problem in verdict.problems)],
    }
