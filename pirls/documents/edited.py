"""A document whose program has been changed through an `Editor`. Its source only places findings."""

from functools import cached_property

from pirls.base.findings import Diagnostic
from pirls.documents.document import Document, Options
from pirls.ir.editing import Rewiring
from pirls.ir.operations import Operation
from pirls.ir.problems import NAME, Problem
from pirls.ir.program import Program


class EditedDocument(Document):
    """Make a new one after each edit, since it remembers what it has checked."""

    def __init__(
        self, read: Document, options: Options, rewiring: Rewiring, assumptions: list[Diagnostic]
    ) -> None:
        self._open(read.source, options)
        self._rewiring = rewiring
        self._assumptions = assumptions

    @property
    def is_json_as_read(self) -> bool:
        return False

    def assumptions(self, program: Program) -> list[Diagnostic]:
        return self._assumptions

    def place(self, problem: Problem) -> Diagnostic:
        """A new op stands where the next op of the source does."""
        if problem.op in self._rewiring.inserted:
            message = f"in a new `{problem.op.name}`: {problem.message}"
            return super().place(problem._replace(op=self._stand_ins[problem.op], part=NAME, message=message))
        return super().place(problem._replace(part=NAME) if problem.op in self._rewiring.changed else problem)

    def _is_suppressed(self, problem: Problem) -> bool:
        return problem.op not in self._rewiring.inserted and super()._is_suppressed(problem)

    @cached_property
    def _stand_ins(self) -> dict[Operation, Operation]:
        following, found = self._rewiring.program.module, {}
        for op in reversed([*self._rewiring.program.walk()]):
            found[op] = following = following if op in self._rewiring.inserted else op
        return found
