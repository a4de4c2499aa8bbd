"""Every rule, by name."""

import pkgutil
import re
from functools import cache
from importlib import import_module

from pirls.lint import rules
from pirls.lint.rule import Rule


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
