"""Why a Paddle release would not run a program. Each cause is one problem, with a count."""

import re
from bisect import insort
from collections.abc import Iterable, Iterator
from typing import Literal

from pirls.analysis.facts import Facts
from pirls.base.wording import counted
from pirls.dialects.compat.fit import release_of_op
from pirls.dialects.op_table import OpTable, op_table
from pirls.dialects.releases import NEWEST, Release
from pirls.ir.operations import Operation
from pirls.ir.problems import Found, Problem
from pirls.ir.program import Program
from pirls.lint.rule import FactProblem
from pirls.lint.rules.compatibility import INCOMPATIBLE_OP, MISREAD_OP, check_compatibility
from pirls.lint.rules.known_failures import check_loading, check_running
from pirls.lint.rules.saved_models import (
    NAMING_OPS,
    check_output_names,
    check_version,
    constants_without_data,
)
from pirls.lint.rules.twin_outputs import check_twin_outputs

# What a program came in: a model file, a text of its own, or a log of several.
Medium = Literal["json", "text", "log"]
_COUNT = re.compile(r" \([0-9,]+ ops; the first is here\)$")


class Deployment:
    """Gathers, op by op, why a release would fail to load or run the program."""

    def __init__(self, program: Program, table: OpTable, target: Release | None, medium: Medium) -> None:
        self._program = program
        self._table = table
        self._target = target
        self._release = target or table.release
        self._is_foreign = self._release != table.release
        self._is_run = medium != "log" and (target is not None or program.version <= NEWEST.version)
        self._is_loaded = self._is_run and (target is not None or medium == "json")
        self._causes: dict[str, list[Problem]] = {}  # by message, each in source order
        self._noted: dict[Operation, list[Problem]] = {}
        self._naming: dict[str, dict[Operation, None]] = {name: {} for name in NAMING_OPS}
        self._edited = False  # until then, ops are noted in source order

    def table_for(self, op: Operation) -> OpTable:
        """The table to check an op against. An op newer than its file is sound in a release that has it."""
        own = self._table.release
        if self._release > own and (release := release_of_op(op, own)) != own and release <= self._release:
            return op_table(release)
        return self._table

    def loading_problems(self, facts: Facts) -> tuple[FactProblem, ...]:
        return tuple(check_loading(facts, self._release, self._table)) if self._is_loaded else ()

    def note(self, op: Operation, of_loading: Iterable[FactProblem]) -> None:
        """Takes in an op that is new or changed, and has no error of its own."""
        if op.name in self._naming:
            self._naming[op.name][op] = None
        found = [*check_compatibility(op, self._table.release, self._release)] if self._is_foreign else []
        if self._is_run:
            found += check_running(op, self._release)
        for loading in of_loading:
            found.append(loading.of(op))
        for problem in found:
            self._noted.setdefault(op, []).append(problem)
            alike = self._causes.setdefault(problem.message, [])
            if self._edited:
                insort(alike, problem, key=_position)
            else:
                alike.append(problem)

    def forget(self, op: Operation) -> None:
        """Drops an op that is gone, or is about to be noted again. It may never have been noted."""
        self._edited = True
        self._naming.get(op.name, {}).pop(op, None)
        for problem in self._noted.pop(op, ()):
            self._causes[problem.message].remove(problem)
            if not self._causes[problem.message]:
                del self._causes[problem.message]

    def problems(self) -> Iterator[Problem]:
        if self._program.fragment:
            return
        for message, alike in self._causes.items():
            count = f" ({counted(len(alike), 'op')}; the first is here)" if len(alike) > 1 else ""
            yield alike[0]._replace(message=message + count, others=tuple(each.op for each in alike[1:]))
        yield from check_version(self._program, self._target)
        inputs, fetches, constants = (self._naming[name] for name in NAMING_OPS)
        if self._is_run and fetches:  # a training program has none, but thousands of inputs
            yield from check_output_names([*inputs, *fetches], self._table.release, self._target)
            yield from check_twin_outputs(fetches, self._table)
        # Paddle prints constants in programs that are running, but a header marks a text as a model.
        if self._is_loaded or (self._is_run and self._program.origin == "exact"):
            yield from constants_without_data(constants, self._program)


def once_for_a_log(diagnostics: Iterable[Found]) -> Iterator[Found]:
    """Keeps each cause of incompatibility only in the first dump that has it, since dumps repeat."""
    seen: set[str] = set()
    for found in diagnostics:
        if found.rule in (INCOMPATIBLE_OP.name, MISREAD_OP.name):
            cause = _COUNT.sub("", found.message)
            if cause in seen:
                continue
            seen.add(cause)
        yield found


def _position(problem: Problem) -> list[tuple[int, int]]:
    """A key for source order. `position_of` would rank the whole block anew after each edit."""
    op, steps = problem.op, []
    while block := op.block:
        steps.append((block.op.blocks().index(block), block.ops.index(op)))
        op = block.op
    return steps[::-1]
