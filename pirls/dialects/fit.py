"""Which Paddle release printed a program, since the text does not say."""

from collections.abc import Mapping
from typing import NamedTuple

from pirls.dialects import catalog
from pirls.dialects.releases import RELEASES, Release


class Usage(NamedTuple):
    """How a program uses an op."""

    name: str
    attributes: frozenset[str]
    operands: int
    results: int


def _misfits(usage: Usage, release: Release) -> int:
    signature = catalog.lookup(usage.name, release)
    if signature is None:
        return len(usage.attributes) + 3  # worse than any release that has the op
    if not signature.described:
        return 0
    return (
        len(usage.attributes.symmetric_difference(spec.name for spec in signature.attributes))
        + (usage.operands != len(signature.operands))
        + (usage.results != len(signature.results))
    )


def best_fits(usages: Mapping[Usage, int]) -> list[Release]:
    """The releases whose signatures fit best, oldest first. Every op counts, so one fault is outvoted."""
    telling = [(usage, count) for usage, count in usages.items() if catalog.varies(usage.name)]
    misfits = {release: sum(_misfits(usage, release) * n for usage, n in telling) for release in RELEASES}
    return [release for release in RELEASES if misfits[release] == min(misfits.values())]
