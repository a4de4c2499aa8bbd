"""Finds and reads `pirls.toml`, or `[tool.pirls]` in `pyproject.toml`.

Every call looks at the disk again, so a process that lives long sees changes. Only the parsing is remembered.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast, get_args

from pirls.base.findings import Error, Severity
from pirls.dialects.releases import RELEASES, Release, release_named
from pirls.documents.config.declarations import read_declarations
from pirls.documents.config.selection import Selection, adjustable_rule, unselected
from pirls.documents.config.toml_values import Invalid, choice, string, strings, table
from pirls.documents.document import Options
from pirls.documents.files import read_text
from pirls.targets.known import TARGETS, Target, opset_fault

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

FILE_NAMES = ("pirls.toml", "pyproject.toml")  # in one folder, the first wins
_KEYS = ("paddle", "target", "opset", "exclude", "select", "ignore", "severity", "ops")


class Configuration(NamedTuple):
    path: Path | None = None
    options: Options = Options()
    exclude: GitIgnoreSpec | None = None

    def excludes(self, path: str, *, is_folder: bool = False) -> bool:
        """Whether `exclude` matches the path, which is in or under this configuration's folder."""
        if self.path is None or self.exclude is None:
            return False
        relative = Path(os.path.abspath(path)).relative_to(self.path.parent)
        return bool(relative.parts) and self.exclude.match_file(relative.as_posix() + "/" * is_folder)


def options_for(
    path: str | None, *, paddle: Release | None = None, from_paddle: Release | None = None
) -> Options:
    """The options for a file, with the flags that override its configuration."""
    options = configuration_of(path).options
    return options._replace(
        paddle=paddle or options.paddle, from_paddle=from_paddle, releases=(), target=None
    )


def options_for_checking(
    path: str | None, releases: Sequence[Release] = (), target: Target | None = None, opset: int | None = None
) -> Options:
    """The options for checking a file, which may have several targets. The arguments come first."""
    return configuration_of(path).options.targeting(releases, target, opset)


def configuration_of(path: str | None) -> Configuration:
    """None and `-` stand for what has no path, and get the working folder's."""
    found = configuration_in(os.path.dirname(path or ""))
    return found._replace(options=found.options._replace(is_pir_file=(path or "").lower().endswith(".pir")))


def configuration_in(folder: str) -> Configuration:
    """What holds for the files in a folder: the closest configuration, or else the defaults."""
    for path in _candidates(folder):
        if os.path.isfile(path) and (found := _read(path)):
            return found
    return Configuration()


def _candidates(folder: str) -> Iterator[Path]:
    start = Path(os.path.abspath(folder))
    return (parent / name for parent in (start, *start.parents) for name in FILE_NAMES)


def _read(path: Path) -> Configuration | None:
    is_shared = path.name == "pyproject.toml"
    try:
        text = read_text(str(path))
    except Error as error:
        if is_shared and not _mentions_pirls(path):
            return None
        # Without findings, since the fault is not in the program that is being read.
        raise Error(f"{path}: {error.findings[0].message}" if error.findings else str(error)) from None
    if is_shared and "pirls" not in text:
        return None
    try:
        return _parse(path, text, is_shared)
    except Invalid as error:
        raise Error(f"{path}: {error}") from None


def _mentions_pirls(path: Path) -> bool:
    return os.access(path, os.R_OK) and b"tool.pirls" in path.read_bytes().replace(b"\0", b"")


@lru_cache(maxsize=64)
def _parse(path: Path, text: str, is_shared: bool) -> Configuration | None:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        content = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        if is_shared and "tool.pirls" not in text:  # another tool's trouble
            return None
        raise Invalid(f"not valid TOML: {error}") from None
    tools = content.get("tool")
    section = tools.get("pirls") if isinstance(tools, dict) else None
    if is_shared:
        return None if section is None else _configuration(path, table(section, "tool.pirls"))
    if section is not None:
        raise Invalid("`[tool.pirls]` is for pyproject.toml; here, write its keys at the top level")
    return _configuration(path, content)


def _configuration(path: Path, content: dict[str, Any]) -> Configuration:
    for key in content:
        choice(key, _KEYS, "key")
    paddle = content.get("paddle", [])
    options = Options(
        paddle=None if isinstance(paddle, list) else _release(paddle),
        releases=tuple(sorted(set(map(_release, paddle)))) if isinstance(paddle, list) else (),
        declarations=read_declarations(content.get("ops", {})),
        selection=_selection(content),
        target=_target(content["target"]) if "target" in content else None,
        opset=_opset(content["opset"]) if "opset" in content else None,
    )
    patterns = strings(content.get("exclude", []), "exclude")
    return Configuration(path, options, _exclusion(patterns) if patterns else None)


def _release(value: object) -> Release:
    name = string(value, "paddle")
    names = [release.name for release in RELEASES]
    if release := release_named(name):
        return release
    raise Invalid(f"unknown Paddle release {name!r} in `paddle`; choose from {', '.join(names)}")


def _target(value: object) -> Target:
    value = "onnx" if value == "paddle2onnx" else value  # as configurations for pirls 0.2 have it
    return TARGETS[choice(string(value, "target"), tuple(TARGETS), "target", "target")]


def _opset(value: Any) -> int:
    if fault := opset_fault(value):
        raise Invalid(f"`opset` {fault}")
    return int(value)


def _exclusion(patterns: list[str]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    try:
        # `./build` matches nothing in a .gitignore, yet it is clear what it means.
        return GitIgnoreSpec.from_lines(p[1:] if p.startswith("./") else p for p in patterns)
    except ValueError as error:
        raise Invalid(f"bad pattern in `exclude`: {error}") from None


def _selection(content: dict[str, Any]) -> Selection:
    off = {adjustable_rule(name, "ignore") for name in strings(content.get("ignore", []), "ignore")}
    if "select" in content:
        off |= unselected(strings(content["select"], "select"), "select")
    severities = []
    for name, value in table(content.get("severity", {}), "severity").items():
        key = f"severity.{adjustable_rule(name, 'severity')}"
        if value == "off":
            raise Invalid(f"`{key}` cannot be `off`; to turn a rule off, list it in `ignore`")
        severities.append(
            (name, cast(Severity, choice(string(value, key), get_args(Severity), "severity", key)))
        )
    return Selection(frozenset(off), tuple(severities))
