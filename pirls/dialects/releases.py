"""The Paddle releases that the op catalog covers."""

import json
import re
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).with_name("data")


class Release(NamedTuple):
    """A minor release of Paddle. Releases sort from oldest to newest."""

    version: int  # the JSON format version that it writes
    name: str  # such as "3.0"


RELEASES: tuple[Release, ...] = tuple(
    Release(entry["version"], entry["name"]) for entry in json.loads((DATA / "releases.json").read_bytes())
)
NEWEST = RELEASES[-1]


def release_named(name: str) -> Release | None:
    """Return the release called `name`, with or without its patch number."""
    match = re.fullmatch(r"([0-9]+\.[0-9]+)(\.[0-9]+)?", name)
    return next((release for release in RELEASES if match and release.name == match[1]), None)


def release_of_version(version: int) -> Release:
    """Return the release that writes this JSON format version, or else the nearest known one."""
    return next((r for r in reversed(RELEASES) if r.version <= version), RELEASES[0])
