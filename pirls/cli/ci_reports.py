"""The output formats that CI services read."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from pirls.base.findings import Checked, Finding
from pirls.base.wording import counted, visible
from pirls.cli.console import Paint

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_GITHUB_LEVELS = {"error": "error", "warning": "warning", "hint": "notice"}
_MOST_ANNOTATIONS = 10  # of each level, that GitHub shows for one step
_GITLAB_LEVELS = {"error": "major", "warning": "minor", "hint": "info"}
_SARIF_LEVELS = {"error": "error", "warning": "warning", "hint": "note"}
_GITHUB_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A", ":": "%3A", ",": "%2C"})


def _in_checkout(path: str) -> str:
    """Services match a path to their own only if it is relative to the checkout, with forward slashes."""
    given, checkout = Path(os.path.abspath(path)), Path(os.path.realpath(os.curdir))
    # Only the links that lead to the checkout are followed: one inside it is a file of the repository.
    for folder in reversed(given.parents):
        real = Path(os.path.realpath(folder))
        if real.is_relative_to(checkout):
            return (real.relative_to(checkout) / given.relative_to(folder)).as_posix()
    return given.as_posix()


def _located(files: Iterable[Checked]) -> Iterator[tuple[str, Finding]]:
    """Each finding, after its path in the checkout."""
    for file in files:
        path = _in_checkout(file.path)
        yield from ((path, finding) for finding in file.findings)


def _fingerprinted(files: Iterable[Checked]) -> Iterator[tuple[str, Finding, str]]:
    from hashlib import sha256

    seen: Counter[tuple[str, str, str]] = Counter()
    for path, finding in _located(files):
        identity = (path, finding.rule, finding.message)  # no line, so that a finding that moves is not new
        seen[identity] += 1
        yield path, finding, sha256(json.dumps([*identity, seen[identity]]).encode()).hexdigest()


def _in_turns(located: list[tuple[str, Finding]]) -> list[tuple[str, Finding]]:
    """Each file's first finding of a severity, then each one's second, and so on."""
    turns: defaultdict[tuple[str, str], Iterator[int]] = defaultdict(count)
    return sorted(located, key=lambda each: next(turns[each[0], each[1].severity]))


def github(files: Iterable[Checked], paint: Paint) -> Iterator[str]:
    located = list(_located(files))
    totals = Counter(finding.severity for _, finding in located)
    if many := [counted(totals[kind], kind) for kind in sorted(totals) if totals[kind] > _MOST_ANNOTATIONS]:
        yield (
            f"::notice title=pirls::GitHub shows only {_MOST_ANNOTATIONS} annotations of each level. "
            f"The step's log has all {' and '.join(many)}.\n"
        )
        located = _in_turns(located)  # so that one file cannot hide the others
    for path, finding in located:
        properties = {
            "title": f"pirls ({finding.rule})",
            "file": visible(path),
            "line": finding.line,
            "endLine": finding.end_line,
        }
        if finding.line == finding.end_line:  # GitHub refuses columns on a range of lines
            properties |= {"col": finding.column, "endColumn": finding.end_column}
        listed = ",".join(
            f"{key}={str(value).translate(_GITHUB_ESCAPES)}" for key, value in properties.items()
        )
        # The job's log shows only the message, so that repeats the place.
        yield f"::{_GITHUB_LEVELS[finding.severity]} {listed}::{visible(str(finding)).replace('%', '%25')}\n"


def gitlab(files: Iterable[Checked], paint: Paint) -> Iterator[str]:
    issues = []
    for path, finding, fingerprint in _fingerprinted(files):
        issues.append(
            {
                "check_name": finding.rule,
                "description": finding.message,
                "severity": _GITLAB_LEVELS[finding.severity],
                "fingerprint": fingerprint,
                "location": {"path": path, "lines": {"begin": finding.line, "end": finding.end_line}},
            }
        )
    yield json.dumps(issues, indent=2) + "\n"


def junit(files: Iterable[Checked], paint: Paint, *, strict: bool = False) -> Iterator[str]:
    """A suite for each file and a case for each finding. What fails the run fails its case."""
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    root = Element("testsuites", name="pirls")
    for file in files:
        path = visible(_in_checkout(file.path))  # XML cannot hold control characters, even escaped
        suite = SubElement(root, "testsuite", name=path)
        for finding in file.findings:
            name = f"{finding.rule} at {finding.line}:{finding.column}"
            case = SubElement(suite, "testcase", name=name, classname=path)
            if finding.severity == "error" or (strict and finding.severity == "warning"):
                detail = SubElement(case, "failure", type=finding.rule, message=visible(finding.message))
            else:
                detail = SubElement(case, "system-out")
            detail.text = visible(str(finding))
        if not file.findings:
            SubElement(suite, "testcase", name="no problems", classname=path)
    for group in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            group.set(total, str(len(group.findall(f".//{tag}"))))
    indent(root)
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def sarif(files: Iterable[Checked], paint: Paint) -> Iterator[str]:
    from importlib.metadata import version

    findings = list(_fingerprinted(files))
    rules = list(map(_sarif_rule, sorted({finding.rule for _, finding, _ in findings})))
    run = {
        "tool": {"driver": {"name": "pirls", "version": version("pirls"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(*each) for each in findings],
    }
    yield json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _sarif_message(text: str) -> dict[str, str]:
    """In SARIF, `{0}` is a placeholder and `[text](target)` is a link."""
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _sarif_rule(name: str) -> dict[str, Any]:
    from pirls.lint.rule import all_rules, summary_of

    rule = all_rules()[name]
    return {
        "id": name,
        "shortDescription": _sarif_message(summary_of(rule)),
        "fullDescription": _sarif_message(rule.explanation),
        "help": _sarif_message(f"{rule.explanation} Run `pirls explain {name}` for an example."),
        "defaultConfiguration": {"level": _SARIF_LEVELS[rule.severity]},
    }


def _sarif_result(path: str, finding: Finding, fingerprint: str) -> dict[str, Any]:
    from urllib.parse import quote

    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    }
    return {
        "ruleId": finding.rule,
        "level": _SARIF_LEVELS[finding.severity],
        "message": _sarif_message(finding.message),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        # GitHub reads only this key. Without it, it hashes the line, and a JSON model is one line.
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }
