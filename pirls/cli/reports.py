"""How findings are shown. Each output format yields its text piece by piece, as the files are checked."""

import json
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from pirls.base.findings import Checked, Finding
from pirls.base.wording import visible
from pirls.cli.ci_reports import github, gitlab, junit, sarif
from pirls.cli.console import Paint, complain, painter
from pirls.documents.files import is_same_file

_WIDTH = 100  # terminal cells
_LEAD = 40  # cells kept before the carets when the line's start has to go
_MOST_ERRORS_SHOWN = 20


def _shown(text: str) -> list[str]:
    return ["    " if character == "\t" else visible(character) for character in text]


def _cells(text: str) -> int:
    return sum(
        0 if unicodedata.category(c) in ("Mn", "Me") else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def _fitting(pieces: list[str], room: int) -> list[str]:
    for count, piece in enumerate(pieces):
        room -= _cells(piece)
        if room < 0:
            return pieces[:count]
    return pieces


def excerpt(line: str, start: int, end: int) -> tuple[str, str]:
    """The line, cut to fit a terminal, and the carets to go under a range of its code points, from 0."""
    start = min(start, len(line))
    # Only what could be shown is looked at: a model's JSON is one line of megabytes.
    after = _shown(line[start : start + _WIDTH])
    room_before = max(_LEAD, _WIDTH - _cells("".join(after)))
    if start + min(end - start, _LEAD) <= _WIDTH - _LEAD // 2:
        room_before = max(room_before, _WIDTH - _LEAD // 2)
    before = _fitting(_shown(line[max(start - _WIDTH, 0) : start])[::-1], room_before)[::-1]
    lead = ("…" if len(before) < start else "") + "".join(before)
    after = _fitting(after, _WIDTH + 1 - _cells(lead))
    tail = "…" if start + len(after) < len(line) else ""
    marked = _cells("".join(after[: max(end - start, 0)]))
    return lead + "".join(after) + tail, " " * _cells(lead) + "^" * max(marked, 1)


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


def show(file: Checked) -> None:
    """Prints findings on standard error, beside a command's own output."""
    sys.stderr.writelines(full([file], painter(sys.stderr)))


def refuse(file: Checked, verb: str, *, shows_all: bool = False) -> int:
    """Prints the errors that keep a file from being converted or edited, and returns the exit status."""
    shown = file.findings if shows_all else file.findings[:_MOST_ERRORS_SHOWN]
    show(file._replace(findings=shown))
    hidden = len(file.findings) - len(shown)
    rest = f" (and has {hidden:,} more errors)" if hidden else ""
    complain(f"{file.path} could not be {verb}{rest}; nothing was written")
    return 1


def hint_compare(original: str, written: str, *options: str) -> None:
    """Names the command that shows whether a written model gives what the original does."""
    if original != "-" and not is_same_file(original, written):
        from pirls.runner.shell import quoted

        command = " ".join(map(quoted, ["pirls", "compare", original, written, *options]))
        complain(f"to make sure that it gives the same outputs, run `{command}`", "hint")
