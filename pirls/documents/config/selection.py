"""Which rules report, and how severely: a configuration's choice, and `// pirls: ignore[rule]`."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from pirls.base.findings import Error, Severity
from pirls.documents.config.toml_values import Invalid, choice

# Without these, a file that could not be read or written would pass for a clean one.
FIXED_RULES = frozenset(
    {
        "syntax-error",
        "short-op",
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


class RuleFlags(NamedTuple):
    """The command line's choice of rules."""

    off: frozenset[str]
    replaces: bool  # the configured choice, instead of narrowing it

    def applied_to(self, selection: Selection) -> Selection:
        return selection._replace(off=self.off if self.replaces else self.off | selection.off)


def rule_flags(select: Collection[str], ignore: Collection[str]) -> RuleFlags:
    try:
        off = {adjustable_rule(name, "--ignore") for name in ignore}
        return RuleFlags(unselected(select, "--select") | off if select else frozenset(off), bool(select))
    except Invalid as error:
        raise Error(str(error)) from None


def unselected(names: Collection[str], key: str) -> frozenset[str]:
    return adjustable_rules() - {adjustable_rule(name, key) for name in names if name not in FIXED_RULES}


def adjustable_rule(name: str, key: str) -> str:
    if name in FIXED_RULES:
        raise Invalid(
            f"`{name}` in `{key}` cannot be changed: it says that a program could not be read or written"
        )
    return choice(name, sorted(adjustable_rules()), "rule", key)


def adjustable_rules() -> frozenset[str]:
    from pirls.lint.rule import all_rules

    return frozenset(all_rules()) - FIXED_RULES


@lru_cache(maxsize=64)  # for the many findings that one statement may have
def is_suppressed(rule: str, statement: str) -> bool:
    """Whether a comment in a statement's text names the rule."""
    if "pirls:" not in statement:
        return False
    from pirls.text.parsing.statements import comments_in

    lists = (names for comment in comments_in(statement) for names in _IGNORE.findall(comment))
    return any(rule == name.strip() for names in lists for name in names.split(","))
