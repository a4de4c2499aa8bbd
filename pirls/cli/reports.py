"""The output formats of findings. Each yields its text piece by piece, as the files are checked."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from pirls.base.wording import visible
from pirls.cli.ci_reports import github, gitlab, junit, sarif
from pirls.cli.console import Paint
from pirls.cli.excerpt import excerpt

if TYPE_CHECKING:
    from pirls.base.findings import Checked, Finding


def _headline(finding: Finding, paint: Paint) -> str:
    place = paint(f"{visible(finding.path)}:{finding.line}:{finding.column}", "path")
    label = paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    return f"{place}: {label}: {visible(finding.message)}\n"


def _source(finding: Finding, line: str, paint: Paint) -> str:
    end = finding.end_column - 1 if finding.end_line == finding.line else len(line)
    text, carets = excerpt(line, finding.column - 1, end)
    number = f"{finding.line:>4}"
    margin, blank = paint(f"{number} |", "margin"), paint(f"{' ' * len(number)} |", "margin")
    return f"{margin} {text}\n{blank} {paint(carets, finding.severity)}\n"


def full(files: Iterable[Checked], paint: Paint) -> Iterator[str]:
    for file in files:
        for finding in file.findings:
            yield _headline(finding, paint)
            if finding.line <= len(file.lines) and any(file.lines):
                yield _source(finding, file.lines[finding.line - 1], paint)


def concise(files: Iterable[Checked], paint: Paint) -> Iterator[str]:
    return (_headline(finding, paint) for file in files for finding in file.findings)


def as_json(files: Iterable[Checked], paint: Paint) -> Iterator[str]:
    yield json.dumps([finding._asdict() for file in files for finding in file.findings], indent=2) + "\n"


FORMATS: dict[str, Callable[[Iterable[Checked], Paint], Iterator[str]]] = {
    "full": full,
    "concise": concise,
    "json": as_json,
    "github": github,
    "gitlab": gitlab,
    "junit": junit,
    "sarif": sarif,
}
