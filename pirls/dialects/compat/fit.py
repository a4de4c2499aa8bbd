"""Which Paddle release wrote a program or an op, where the file does not say."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pirls.dialects import catalog
from pirls.dialects.releases import RELEASES, Release
from pirls.ir.operations import Operation


class OpUse(NamedTuple):
    """How a program uses an op."""

    name: str
    attributes: frozenset[str]
    operands: int
    results: int


def _misfits(use: OpUse, release: Release) -> int:
    signature = catalog.lookup(use.name, release)
    if signature is None:
        return len(use.attributes) + 3  # worse than any release that has the op
    if not signature.described:
        return 0
    return (
        len(use.attributes.symmetric_difference(spec.name for spec in signature.attributes))
        + (use.operands != len(signature.operands))
        + (use.results != len(signature.results))
    )


def best_fits(uses: Mapping[OpUse, int]) -> list[Release]:
    """The releases whose signatures fit best, oldest first. Every op counts, so one fault is outvoted."""
    telling = [(use, count) for use, count in uses.items() if catalog.varies(use.name)]
    misfits = {release: sum(_misfits(use, release) * n for use, n in telling) for release in RELEASES}
    return [release for release in RELEASES if misfits[release] == min(misfits.values())]


def oldest_fit(ops: Iterable[Operation]) -> Release:
    """The oldest release that fits these ops. The kinds of their numbers, which JSON states, break ties."""
    telling = [op for op in ops if not op.broken and catalog.varies(op.name)]
    uses = Counter(
        OpUse(op.name, frozenset(op.attributes), len(op.operands), len(op.results)) for op in telling
    )
    return min(best_fits(uses), key=lambda release: sum(_wrong_kinds(op, release) for op in telling))


def release_of_op(op: Operation, stated: Release) -> Release:
    """The file's release, unless only later ones have the op: a development build writes such files."""
    if catalog.lookup(op.name, stated):
        return stated
    is_later = any(catalog.lookup(op.name, release) for release in RELEASES if release > stated)
    return max(stated, oldest_fit([op])) if is_later else stated


def _wrong_kinds(op: Operation, release: Release) -> int:
    signature = catalog.lookup(op.name, release)
    wrong = 0
    for spec in signature.attributes if signature else ():
        if held := op.attributes.get(spec.name):
            element = held.value[0] if held.kind == "array" and held.value else held
            wrong += element.kind != spec.kind.removesuffix("[]")
    return wrong
