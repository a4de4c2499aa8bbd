"""Groups the removed, added and changed ops of a comparison by what was made from what."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from pirls.base.pacing import paced
from pirls.dialects.placement import unplaced
from pirls.diffing.comparison import Comparison, Difference
from pirls.ir.operations import Operation, Value

_Pair = tuple[Operation, Operation]  # an op, and the one that computes the same afterwards


class Rewrite(NamedTuple):
    """One side is empty where an op was only added or removed. Rewrites may share an op."""

    before: list[Operation]
    after: list[Operation]
    differences: list[Difference]


def rewrites_in(comparison: Comparison) -> list[Rewrite]:
    removed, added, partners = {*comparison.removed}, {*comparison.added}, comparison.partners
    changed = {each.after: each.differences for each in comparison.changed if each.after.block}
    retuned = {op for op, found in changed.items() if any(each.kind == "attribute" for each in found)}
    ends: dict[Operation, list[Operation]] = defaultdict(list)  # from a rewrite's last op to those before
    for old, new in _replacements(comparison):
        is_twin = old.name == new.name and partners.get(new) not in _producers(old)
        if old in removed and (new in added or new in retuned or is_twin):
            ends[new].append(old)
    replaced = {old for olds in ends.values() for old in olds}
    for old, new in _inner_replacements(comparison):
        if new not in ends and old not in replaced:
            ends[new].append(old)
            replaced.add(old)
    inner_before, inner_after = removed - replaced, added - ends.keys()
    found = []
    for new in paced({**changed, **ends}):
        olds, is_kept = ends.get(new, []), new in partners
        olds = [*olds, partners[new]] if is_kept else olds
        before = olds if is_kept and new not in retuned else _with_producers(olds, inner_before)
        after = [new] if is_kept else _with_producers([new], inner_after)
        found.append(Rewrite(before, after, changed.get(new, [])))
    grouped = {op for each in found for op in (*each.before, *each.after)}
    found += [Rewrite([op], [], []) for op in comparison.removed if op not in grouped]
    found += [Rewrite([], [op], []) for op in comparison.added if op not in grouped]
    return found


def _producer(value: Value | None) -> Operation | None:
    return value.op if type(value) is Value else None


def _producers(op: Operation) -> list[Operation]:
    return [found for found in map(_producer, op.operands) if found]


def _with_producers(ends: list[Operation], among: Collection[Operation]) -> list[Operation]:
    reached = list(dict.fromkeys(ends))
    seen = {*reached}
    for op in reached:
        for producer in _producers(op):
            if producer in among and producer not in seen:
                seen.add(producer)
                reached.append(producer)
    return reached


def _replacements(comparison: Comparison) -> Iterator[_Pair]:
    """The replacements that an op which stayed gives away, by what it reads now."""
    for new, old in paced(comparison.partners.items()):
        for was, now in zip(map(_producer, old.operands), map(_producer, new.operands), strict=False):
            if was and now:
                yield was, now


def _inner_replacements(comparison: Comparison) -> Iterator[_Pair]:
    """Where two rewrites touch, no op between them stayed. There, the same sources and type make a pair."""
    bits: dict[Value, int] = {}

    def by_sources(ops: Iterable[Operation], earlier: Callable[[Value], Value]) -> dict[Hashable, Operation]:
        sources: dict[Operation | None, int] = {}
        last: dict[Hashable, Operation] = {}
        for op in paced(ops):
            mask = 0
            for value in filter(None, op.operands):
                inherited = sources.get(_producer(value))
                mask |= bits.setdefault(earlier(value), 1 << len(bits)) if inherited is None else inherited
            sources[op] = mask
            if mask:
                last[mask, next((unplaced(value.type) for value in op.results if value.uses), None)] = op
        return last

    olds = by_sources(comparison.removed, lambda value: value)
    news = by_sources(comparison.added, lambda value: comparison.namesakes.get(value, value))
    return ((olds[key], new) for key, new in news.items() if key in olds)
