"""The targets, without their work, so that naming one costs no start-up time."""

import json
from pathlib import Path
from typing import NamedTuple

from pirls.dialects.releases import Release, release_named

LEGACY_SUFFIX = ".pdmodel"


class Target(NamedTuple):
    name: str
    title: str
    suffix: str  # of the files that it reads
    release: Release | None  # the Paddle that reads its JSON


TARGETS = {
    entry["name"]: Target(
        entry["name"], entry["title"], entry["suffix"], release_named(entry.get("paddle", ""))
    )
    for entry in json.loads((Path(__file__).with_name("data") / "targets.json").read_bytes())
}


def target_for(name: str | None, path: str) -> Target | None:
    """The one that is named, or else the one that a file's extension stands for."""
    return TARGETS[name or "paddle2"] if name or path.lower().endswith(LEGACY_SUFFIX) else None
