"""The signature of every op in every known Paddle release, decoded on demand.

`data/ops.txt` is described in docs/contributing/catalog.md.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from pirls.dialects.releases import DATA, RELEASES, Release
from pirls.dialects.signatures import AttributeSpec, Port, Signature


def lookup(name: str, release: Release) -> Signature | None:
    """Return the op's signature. Releases that agree on it give the same object."""
    return _history(name).get(release.name) if name in _names() else None


@cache
def op_names(release: Release) -> Sequence[str]:
    """Return the full names of the release's ops, sorted."""
    reached = {earlier.name for earlier in RELEASES if earlier <= release}
    exists = {}
    for line in _lines():
        name, since, change = line.split(" ", 2)
        if since in reached:
            exists[name] = change != "null"
    return tuple(name for name in exists if exists[name])


def varies(name: str) -> bool:
    """Tell whether the op's existence, operands, attributes or results depend on the release."""
    signatures = (lookup(name, release) for release in RELEASES)
    return len({s and (s.operands, s.attributes, s.results) for s in signatures}) > 1


@cache
def _lines() -> list[str]:
    return (DATA / "ops.txt").read_text(encoding="utf-8").splitlines()


@cache
def _names() -> dict[str, int]:
    """Map each op to the first of its lines."""
    lines = _lines()
    return {lines[row].partition(" ")[0]: row for row in reversed(range(len(lines)))}


@cache
def _history(name: str) -> dict[str, Signature | None]:
    first = _names()[name]
    rows = (line.split(" ", 2) for line in _lines()[first : first + len(RELEASES)])
    changes = {since: json.loads(change) for op, since, change in rows if op == name}
    history: dict[str, Signature | None] = {}
    interned: dict[Signature | None, Signature | None] = {}
    current: Signature | None = None
    for release in RELEASES:
        if release.name in changes:
            current = _apply(changes[release.name], current or Signature(name))
        history[release.name] = interned.setdefault(current, current)
    return history


def _apply(change: dict[str, Any] | None, before: Signature) -> Signature | None:
    if change is None:
        return None
    return before._replace(**{key: _DECODERS.get(key, _frozen)(change[key]) for key in change})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _ports(entries: list[str]) -> tuple[Port, ...]:
    return tuple(
        Port(
            name,
            kind,
            optional="optional" in flags,
            constant=next((flag for flag in flags if flag in ("intarray", "scalar")), None),
            intermediate="intermediate" in flags,
        )
        for name, kind, *flags in map(str.split, entries)
    )


def _attributes(defaults: dict[str, Any]) -> tuple[AttributeSpec, ...]:
    specs = []
    for entry, default in defaults.items():
        name, kind, *flags = entry.split()
        specs.append(AttributeSpec(name, kind, _frozen(default), is_scalar="scalar" in flags))
    return tuple(specs)


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "operands": _ports,
    "attributes": _attributes,
    "results": _ports,
}
