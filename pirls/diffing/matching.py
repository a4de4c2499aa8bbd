"""Pairs the nodes of two graphs. Sure pairs come first, and each pair is evidence for its neighbours."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from pirls.base.pacing import paced
from pirls.diffing.dataflow import Graph, Node, colour

_Candidates = Iterable[tuple[Hashable, Node]]  # each with the way in which it is tied to a pair
_Key = Callable[[Node, bool], Hashable]  # of a node, and whether it is in the first graph


def _by(*fields: str) -> _Key:
    get = attrgetter(*fields)
    return lambda node, _: get(node)


def _wired(field: str) -> _Key:
    """Also asks that the nodes' inputs are partners, as far as those have any."""

    def key(node: Node, first: bool) -> Hashable:
        inputs = [
            (source if first else source.partner, result) if source and source.partner else None
            for source, result in node.inputs
        ]
        return getattr(node, field), *inputs

    return key


class _Step(NamedTuple):
    key: _Key
    nearby: bool  # among the neighbours of a pair, or else among all nodes
    twins: bool = False  # whether several nodes with one key pair up in their order


_STEPS = (
    _Step(_by("colour"), nearby=False),
    _Step(_by("up"), nearby=False),
    _Step(_wired("colour"), nearby=True),
    _Step(_wired("colour"), nearby=True, twins=True),
    _Step(_wired("label"), nearby=True),
    _Step(_by("down"), nearby=True),
    _Step(_by("down"), nearby=False),
    _Step(_by("label"), nearby=True),
    _Step(_wired("gist"), nearby=True),
    _Step(_wired("name"), nearby=True),
    _Step(_by("name"), nearby=True),
    _Step(_by("label"), nearby=False),
    _Step(_by("colour"), nearby=False, twins=True),
    _Step(_wired("label"), nearby=True, twins=True),
    _Step(_by("gist"), nearby=False),
    _Step(_wired("name"), nearby=True, twins=True),
    _Step(_by("down"), nearby=False, twins=True),
    _Step(_wired("label"), nearby=False, twins=True),
    _Step(_wired("name"), nearby=False),
)
_NEARBY = [rank for rank, step in enumerate(_STEPS) if step.nearby]


def match(before: Graph, after: Graph) -> None:
    """Sets each node's `partner`."""
    colour(before, after)
    _Matcher().run(before, after)


def _neighbours(node: Node) -> _Candidates:
    found: list[tuple[Hashable, Node]] = [
        ((operand, result), user) for user, operand, result in node.users if not user.partner
    ]
    found += [(at, source) for at, (source, _) in enumerate(node.inputs) if source and not source.partner]
    found += [(("child", child.place), child) for child in node.children if not child.partner]
    if node.parent and not node.parent.partner:
        found.append(("parent", node.parent))
    return found


def _groups(candidates: _Candidates, key: _Key, first: bool) -> dict[Hashable, list[Node]]:
    groups: dict[Hashable, list[Node]] = defaultdict(list)
    for tie, node in candidates:
        if not node.partner:
            groups[tie, key(node, first)].append(node)
    return groups


class _Matcher:
    """Each step sees a pair's neighbours once, and all nodes once, so the work is linear in the edges."""

    def __init__(self) -> None:
        self._waiting: list[list[Iterator[None]]] = [[] for _ in _STEPS]
        self._fresh: list[Node] = []

    def run(self, before: Graph, after: Graph) -> None:
        for rank, step in enumerate(_STEPS):
            if not step.nearby:
                lefts, rights = ((((0, node) for node in graph.nodes)) for graph in (before, after))
                self._waiting[rank].append(self._apply(rank, lefts, rights))
        # The newest task goes first, so that one choice among twins is followed through before the next.
        for tasks in paced(iter(lambda: next(filter(None, self._waiting), None), None)):
            task = tasks.pop()
            for _ in task:
                tasks.append(task)
                break
            for node in self._fresh:
                if node.partner and (lefts_nearby := _neighbours(node)):
                    self._queue(_NEARBY[0], lefts_nearby, _neighbours(node.partner))
            self._fresh.clear()

    def _queue(self, rank: int, lefts: _Candidates, rights: _Candidates) -> None:
        if lefts and rights:
            self._waiting[rank].append(self._apply(rank, lefts, rights))

    def _apply(self, rank: int, lefts: _Candidates, rights: _Candidates) -> Iterator[None]:
        """Pauses after each choice among twins."""
        key, nearby, twins = _STEPS[rank]
        if not (others := _groups(rights, key, False)):
            return
        for shared, group in _groups(lefts, key, True).items():
            rivals = others.get(shared, ())
            if twins or len(group) == len(rivals) == 1:
                free = (rival for rival in rivals if not rival.partner)
                for node in group:
                    if not node.partner and (rival := next(free, None)):
                        node.partner, rival.partner = rival, node
                        self._fresh.append(node)
                        if twins:
                            yield
        if nearby and rank != _NEARBY[-1]:
            lefts, rights = ([entry for entry in side if not entry[1].partner] for side in (lefts, rights))
            self._queue(_NEARBY[_NEARBY.index(rank) + 1], lefts, rights)
