"""Writes docs/reference/target-ops.md from the targets' test cases: `python -m tools.target_ops`."""

from collections import defaultdict
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from pirls.targets.known import TARGETS

PAGE = Path(__file__).parent.parent / "docs/reference/target-ops.md"
_START = """# Ops by target

<!-- Written by `python -m tools.target_ops`. Do not edit. -->

An op is listed for a [target](../guides/deploying.md) only if the tests convert it, run it in that runtime,
and get Paddle 3's outputs. `some` means that pirls refuses some of the tested forms, by their
attributes, dtypes or shapes. `pirls check --target` judges the forms in your model.

| Target | Runtime | Version | Ops |
| --- | --- | --- | --- |"""


def marks(outcomes: Iterable[tuple[str, str]]) -> dict[str, str]:
    """One target's column, from each case's op and mark."""
    by_op = defaultdict(set)
    for name, mark in outcomes:
        by_op[name].add(mark)
    return {name: "yes" if found == {"yes"} else "some" for name, found in by_op.items() if any(found)}


def listed(target: str) -> dict[str, str]:
    """One target's column, as the page has it."""
    rows = PAGE.read_text(encoding="utf-8").partition("| Op |")[2].splitlines()[2:]
    cells = ([cell.strip(" `") for cell in row.split("|")[1:-1]] for row in rows)
    column = list(TARGETS).index(target) + 1
    return {row[0]: row[column] for row in cells if row[column]}


def _columns() -> dict[str, dict[str, str]]:
    building = import_module("tests.targets.building")  # the tests have no types
    columns = {}
    for name, target in TARGETS.items():
        narrowed = (building.narrowed_case(key, target) for key in building.all_cases())
        columns[name] = marks((case.name, mark) for case, mark in narrowed)
    return columns


def _page() -> str:
    columns = _columns()
    lines = [_START]
    for name, title, _, version, *_ in TARGETS.values():
        lines.append(f"| `{name}` | {title} | {version} | {len(columns[name])} |")
    lines += ["", f"| Op | {' | '.join(columns)} |", "| --- " * (len(columns) + 1) + "|"]
    for name in sorted(set().union(*columns.values())):
        lines.append(f"| `{name}` | {' | '.join(column.get(name, '') for column in columns.values())} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(_page(), encoding="utf-8", newline="\n")
