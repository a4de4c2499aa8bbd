"""Read and write the committed catalog, whose format docs/contributing/catalog.md describes."""

import json
from pathlib import Path
from typing import NamedTuple

from op_catalog.entries import BLANK, Entry


class ReleaseOps(NamedTuple):
    """All that the catalog holds about one release."""

    version: int
    wheel: str
    ops: dict[str, Entry]

    @property
    def name(self) -> str:
        return ".".join(self.wheel.split(".")[:2])


def differs(one: object, other: object) -> bool:
    """Compare as written, since `==` ignores the order of attributes."""
    return json.dumps(one) != json.dumps(other)


def read(folder: Path) -> dict[str, ReleaseOps]:
    """Return each release by name."""
    lines = (folder / "ops.txt").read_text(encoding="utf-8").splitlines()
    releases = {}
    ops: dict[str, Entry] = {}
    for release in json.loads((folder / "releases.json").read_bytes()):
        ops = dict(ops)
        for op, since, change in (line.split(" ", 2) for line in lines):
            if since != release["name"]:
                continue
            if change == "null":
                del ops[op]
            else:
                ops[op] = ops.get(op, BLANK) | json.loads(change)
        releases[release["name"]] = ReleaseOps(release["version"], release["wheel"], ops)
    return releases


def write(folder: Path, releases: dict[str, ReleaseOps]) -> None:
    ordered = sorted(releases.values(), key=lambda r: tuple(map(int, r.name.split("."))))
    lines = []
    for op in sorted({op for release in ordered for op in release.ops}):
        before = None
        for release in ordered:
            entry = release.ops.get(op)
            if differs(entry, before):
                base = before or BLANK
                change = entry and {k: v for k, v in entry.items() if differs(v, base[k])}
                lines.append(f"{op} {release.name} {json.dumps(change, separators=(',', ':'))}\n")
            before = entry
    index = [{"name": r.name, "version": r.version, "wheel": r.wheel} for r in ordered]
    (folder / "ops.txt").write_text("".join(lines), encoding="utf-8")
    (folder / "releases.json").write_text(json.dumps(index, indent=2) + "\n", encoding="utf-8")
