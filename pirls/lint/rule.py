"""What a rule is. Each is defined beside its check, in `rules`."""

from typing import NamedTuple

from pirls.base.findings import Severity
from pirls.ir.operations import Operation
from pirls.ir.problems import NAME, Fix, Part, Problem


class FactProblem(NamedTuple):
    """A problem of any op that has certain facts."""

    rule: str
    severity: Severity
    message: str
    part: Part
    fix: Fix | None
    offers: tuple[Fix, ...] = ()

    def offering(self, *offers: Fix) -> "FactProblem":
        return self._replace(offers=offers)

    def of(self, op: Operation) -> Problem:
        return Problem(self.rule, self.severity, self.message, op, self.part, self.fix, self.offers)


class Rule(NamedTuple):
    """One kind of finding, with its explanation and its examples."""

    name: str
    severity: Severity
    explanation: str  # Markdown, whose first sentence can stand alone
    failing: str = ""  # the ops of a program that breaks this rule and no other
    passing: str = ""  # the same, mended

    def problem(self, message: str, part: Part = NAME, fix: Fix | None = None) -> FactProblem:
        return FactProblem(self.name, self.severity, message, part, fix)

    def at(self, op: Operation, message: str, part: Part = NAME, fix: Fix | None = None) -> Problem:
        return Problem(self.name, self.severity, message, op, part, fix)
