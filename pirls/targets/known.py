"""The targets, without their declarations, so that naming one costs no start-up time."""

import json
from pathlib import Path
from typing import NamedTuple

from pirls.base.findings import Error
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

    def at(self, opset: int | None) -> "Target":
        """The target with another opset than the default, if its format has any."""
        return self._replace(opset=opset) if opset and self.opset else self


TARGETS = {
    entry["name"]: Target(release=release_named(entry.pop("paddle", "")), **entry)
    for entry in json.loads((Path(__file__).with_name("data") / "targets.json").read_bytes())
}


def target_for(name: str | None, path: str) -> Target | None:
    """The target that is named, or else the first that reads such a file, unless that is JSON."""
    by_suffix = (each for each in TARGETS.values() if not each.release and path.lower().endswith(each.suffix))
    return TARGETS[name] if name else next(by_suffix, None)


def opset_fault(opset: object) -> str | None:
    """What is wrong with an opset, in words that follow the name of its option or key."""
    is_known = type(opset) is int and opset in OPSETS
    return None if is_known else f"must be a whole number from {OPSETS[0]} to {OPSETS[-1]}, not {opset!r}"


def require_opset(opset: object, target: Target | None) -> None:
    """Checks an opset that was asked for. A configured one just waits for ONNX."""
    if opset is not None and (fault := opset_fault(opset)):
        raise Error(f"the opset {fault}")
    if opset is not None and not (target and target.opset):
        cure = f"the target is {target.name}" if target else "nothing asks for that; name the target onnx"
        raise Error(f"an opset is only for ONNX, and {cure}")
