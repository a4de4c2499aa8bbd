"""The rules that need a whole program: what is unused, and names that are given twice."""

from collections.abc import Iterator

from pirls.dialects.op_table import OpTable
from pirls.ir.findings import Problem
from pirls.ir.operations import Operation
from pirls.ir.program import Program


class Usage:
    def __init__(self, program: Program, table: OpTable) -> None:
        pass

    def note(self, op: Operation) -> None:
        """The op is new, or its uses changed."""

    def forget(self, op: Operation) -> None:
        """The op is gone, or about to be noted again. It may never have been noted."""

    def problems(self) -> Iterator[Problem]:
        yield from ()
