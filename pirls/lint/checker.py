"""Runs the rules over a program, and again over only what an edit touched."""

from collections.abc import Iterable, Iterator

from pirls.dialects.op_table import OpTable
from pirls.ir.findings import Problem
from pirls.ir.operations import Operation
from pirls.ir.program import Program
from pirls.ir.source import Change
from pirls.lint.values import check_values


class Checker:
    def __init__(self, program: Program, table: OpTable) -> None:
        self._program = program
        self._table = table
        self._problems: dict[Operation, list[Problem]] = {}
        self._check([program.module, *program.walk()])

    def update(self, change: Change) -> None:
        for op in (*change.removed, *change.touched):
            self._problems.pop(op, None)
        self._check(change.touched)

    def problems(self) -> Iterator[Problem]:
        for problems in self._problems.values():
            for problem in problems:
                yield problem._replace(severity="hint") if self._program.fragment else problem

    def _check(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            if problems := list(check_values(op, self._program)):
                self._problems[op] = problems
