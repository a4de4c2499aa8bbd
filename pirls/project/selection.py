"""Which rules report, and how severely: a configuration's choice, and `// pirls: ignore[rule]`."""

import re
from typing import NamedTuple

from pirls.ir.findings import Severity

# Without these, a file that could not be read or written would pass for a clean one.
FIXED_RULES = frozenset(
    {
        "syntax-error",
        "invalid-structure",
        "invalid-encoding",
        "wrong-file",
        "no-program",
        "program-count",
        "no-json-form",
        "cannot-migrate",
    }
)
_IGNORE = re.compile(r"//\s*pirls:\s*ignore\s*\[([^\]]*)\]")


class Selection(NamedTuple):
    off: frozenset[str] = frozenset()
    severities: tuple[tuple[str, Severity], ...] = ()

    def severity(self, rule: str, default: Severity) -> Severity:
        return next((severity for name, severity in self.severities if name == rule), default)


def adjustable_rules() -> frozenset[str]:
    from pirls.lint.catalog import all_rules

    return frozenset(all_rules()) - FIXED_RULES


def is_suppressed(rule: str, statement: str) -> bool:
    """Whether a comment in a statement's text names the rule."""
    if "pirls:" not in statement:
        return False
    from pirls.text.statements import comments_in

    lists = (names for comment in comments_in(statement) for names in _IGNORE.findall(comment))
    return any(rule == name.strip() for names in lists for name in names.split(","))
