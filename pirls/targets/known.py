"""The targets, without their declarations, so that naming one costs no start-up time."""

import json
from pathlib import Path
from typing import NamedTuple

from pirls.dialects.releases import Release, release_named

LEGACY_SUFFIX = ".pdmodel"
OPSETS = range(11, 20)


class Target(NamedTuple):
    name: str  # and that of the module of this package that declares its `SUPPORT`
    title: str
    suffix: str  # of the files that it reads
    version: str  # of the runtime that the tests run
    release: Release | None  # the Paddle that reads its JSON
    is_paddle_3: bool = False  # its model runs in Paddle 3's predictor
    compare: str = ""  # the options with which `pirls compare` runs its model beside the original
    opset: int = 0  # for a format that has them


TARGETS = {
    entry["name"]: Target(release=release_named(entry.pop("paddle", "")), **entry)
    for entry in json.loads((Path(__file__).with_name("data") / "targets.json").read_bytes())
}


def target_for(name: str | None, path: str) -> Target | None:
    """The one that is named, or else the first that reads such a file, unless that is JSON."""
    by_suffix = (each for each in TARGETS.values() if not each.release and path.lower().endswith(each.suffix))
    return TARGETS[name] if name else next(by_suffix, None)
