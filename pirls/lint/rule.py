"""What a rule is, and the list of all. Each is defined beside its check, in `rules`."""

import pkgutil
import re
from functools import cache
from importlib import import_module
from typing import NamedTuple

from pirls.base.findings import Severity
from pirls.ir.operations import Operation
from pirls.ir.problems import NAME, Fix, Part, Problem
from pirls.lint import rules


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


@cache
def all_rules() -> dict[str, Rule]:
    """The `Rule` constants of the modules in `rules`, sorted by name."""
    modules = (
        import_module(f"{rules.__name__}.{info.name}") for info in pkgutil.iter_modules(rules.__path__)
    )
    found = {
        each.name: each for module in modules for each in vars(module).values() if isinstance(each, Rule)
    }
    return dict(sorted(found.items()))


def summary_of(rule: Rule) -> str:
    """The first sentence of its explanation."""
    return re.split(r"(?<=\.)\s", rule.explanation, maxsplit=1)[0]
