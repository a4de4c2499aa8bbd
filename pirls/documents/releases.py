"""Which Paddle releases load a program as it is, and which it can be converted for."""

from collections.abc import Mapping
from typing import NamedTuple

from pirls.analysis.facts import FactFinder, Facts
from pirls.dialects.compat.fit import release_of_op
from pirls.dialects.compat.porting import obstacles
from pirls.dialects.op_table import OpTable
from pirls.dialects.placement import is_kernel
from pirls.dialects.releases import RELEASES, Release
from pirls.ir.operations import Operation
from pirls.ir.problems import Refusal
from pirls.ir.program import Program
from pirls.lint.checker import Checker
from pirls.lint.rules.compatibility import check_compatibility
from pirls.lint.rules.known_failures import check_loading, check_running, is_about_onednn
from pirls.lint.rules.saved_models import check_output_names, constants_without_data
from pirls.serial.writer import write_json


class Releases(NamedTuple):
    """Each is a list of the releases' names."""

    loading: list[str]
    convertible: list[str]
    failing_with_onednn: list[str]  # of those that load it


def releases_for(program: Program, table: OpTable, *, is_json: bool) -> Releases:
    """Asks the rules themselves, since turning one off does not make Paddle more lenient.

    `is_json` says that the program is as it was read from JSON, so it needs no trial of writing if it loads.
    """
    ops = [*program.walk()]
    if program.fragment or any(op.broken for op in ops):
        return Releases([], [], [])
    # Ops that are alike, down to which results are used, fare alike in every release.
    facts_of = FactFinder().facts_of
    kinds = {(facts_of(op), tuple([not value.uses for value in op.results])): op for op in ops}
    samples = {op: facts for (facts, _), op in kinds.items()}
    loading = [] if any(constants_without_data(ops, program)) else _loading(program, samples, table)
    is_saved = is_json and loading and not any(map(is_kernel, samples))
    if not is_saved and not _has_json_form(program, table):
        return Releases([], [], [])
    convertible = [r for r in RELEASES if not any(any(obstacles(op, table.release, r)) for op in samples)]
    failing = [
        r for r in loading if any(is_about_onednn(each) for op in ops for each in check_running(op, r))
    ]
    return Releases(*([release.name for release in each] for each in (loading, convertible, failing)))


def _loading(program: Program, samples: Mapping[Operation, Facts], table: OpTable) -> list[Release]:
    releases = [
        release
        for release in RELEASES
        if not any(_is_rejected(op, facts, table, release) for op, facts in samples.items())
        and not any(check_output_names(program.block.ops, table.release, release))
    ]
    # An op is sound or not whatever the release is, unless it is newer than its file.
    if any(release_of_op(op, table.release) != table.release for op in samples):
        return [release for release in releases if _is_sound(program, table, release)]
    return releases if releases and _is_sound(program, table, releases[0]) else []


def _is_sound(program: Program, table: OpTable, release: Release) -> bool:
    return not any(problem.severity == "error" for problem in Checker(program, table, release).problems())


def _is_rejected(op: Operation, facts: Facts, table: OpTable, release: Release) -> bool:
    if op.name.startswith("custom_op."):  # loads with its library, and the summary asks for that
        return False
    if any(check_loading(facts, release, table)):
        return True
    problems = check_compatibility(op, table.release, release) if release != table.release else ()
    return any(problem.severity == "error" for problem in problems)


def _has_json_form(program: Program, table: OpTable) -> bool:
    try:
        write_json(program, table)
    except Refusal:
        return False
    return True
