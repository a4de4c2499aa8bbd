"""Sorts a program's ops into nested groups, each small enough to draw.

A group's ops follow each other in the program, so closing groups never makes a cycle.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise
from os.path import commonprefix
from typing import Literal, cast

from pirls.analysis.layers import layer_path
from pirls.analysis.liveness import holds_weight
from pirls.base.pacing import paced
from pirls.dialects.roles import role_of
from pirls.graph.inlining import Inlining, short_name
from pirls.ir.operations import Block, Operation
from pirls.ir.program import Program

_MOST_AT_THE_TOP = 16  # members, which then fit a screen
_MOST_MEMBERS = 40
_MOST_PARTS = 10
_MOST_LOOSE = 5  # ops in a row between layers, or inputs, or outputs
_Path = tuple[str, ...]


@dataclass(eq=False)
class Group:
    kind: Literal["layer", "region", "run"]
    title: str  # a run without one is known by its ops
    members: list[Group | Operation] = field(default_factory=list)

    def ops(self) -> Iterator[Operation]:
        for member in self.members:
            yield from member.ops() if isinstance(member, Group) else [member]


Member = Group | Operation


def grouped(program: Program, inlining: Inlining) -> list[Member]:
    """Layers by `struct_name`, regions, and runs of ops wherever those leave too many side by side."""
    shown = [op for op in paced(program.walk()) if not inlining.takes(op)]
    return _Grouper(shown, inlining).top(program.block)


def _end_of(op: Operation) -> str:
    """The kinds of op that stand above or below all others, wherever they are in the program."""
    if role_of(op) == "output" and not any(value.uses for value in op.results):
        return "outputs"
    return "inputs" if role_of(op) == "input" else "unused parameters" if holds_weight(op) else ""


def _paths(ops: Sequence[Operation], outer: _Path) -> list[_Path]:
    """Each op's layers below `outer`. An op that names none, as after a pass, is in those around it."""
    named = [path[len(outer) :] if path[: len(outer)] == outer else path for path in map(layer_path, ops)]
    above, below = _last_named(named), _last_named(named[::-1])[::-1]
    return [cast(_Path, commonprefix(pair)) for pair in zip(above, below, strict=True)]  # noqa: RUF071 - by name


def _last_named(paths: Sequence[_Path]) -> list[_Path]:
    last: _Path = ()
    return [last := path or last for path in paths]


class _Grouper:
    def __init__(self, shown: Sequence[Operation], inlining: Inlining) -> None:
        self._places = {op: place for place, op in enumerate(shown)}
        last_uses = {
            source.op: place
            for place, op in enumerate(paced(shown))
            for value in op.operands
            for source in inlining.elements(value)
            if source.op in self._places and not _end_of(source.op)
        }
        steps = [0] * (len(shown) + 1)
        for op, place in last_uses.items():
            steps[self._places[op] + 1] += 1
            steps[place + 1] -= 1
        self._crossing = [*accumulate(steps)]  # how many earlier ops are needed from each place on

    def top(self, block: Block) -> list[Member]:
        ends: dict[str, list[Operation]] = {"inputs": [], "unused parameters": [], "": [], "outputs": []}
        for op in filter(self._places.__contains__, block.ops):
            ends[_end_of(op)].append(op)
        members: list[Member] = []
        for title, ops in ends.items():
            if not title:
                members += self._nested(ops, _paths(ops, ()), _MOST_AT_THE_TOP)
            elif len(ops) > _MOST_LOOSE:
                members.append(Group("run", title, self._parted(ops, _MOST_MEMBERS)))
            else:
                members += ops
        return members

    def _nested(self, ops: Sequence[Operation], paths: Sequence[_Path], most: int) -> list[Member]:
        members: list[Member] = []
        for name, pairs in groupby(zip(ops, paths, strict=True), lambda pair: pair[1][:1]):
            run, inner = zip(*((op, path[1:]) for op, path in pairs), strict=True)
            if name:
                members.append(_layer(name[0], self._nested(run, inner, _MOST_MEMBERS)))
            elif _MOST_LOOSE < len(run) < len(ops):
                members.append(Group("run", "", self._parted([*map(self._member, run)], _MOST_MEMBERS)))
            else:
                members += map(self._member, run)
        return self._parted(members, most)

    def _member(self, op: Operation) -> Member:
        """A region's box holds its op too, which takes the operands."""
        bodies = [self._body(block) for block in op.blocks()]
        if len(bodies) > 1:
            titles = ("then", "else") if op.name == "pd_op.if" and len(bodies) == 2 else ()
            named = zip(titles or [f"block {n + 1}" for n in range(len(bodies))], bodies, strict=True)
            bodies = [[Group("region", title, body) for title, body in named if body]]
        return Group("region", short_name(op), [op, *bodies[0]]) if bodies and bodies[0] else op

    def _body(self, block: Block) -> list[Member]:
        ops = [*filter(self._places.__contains__, block.ops)]
        return self._nested(ops, _paths(ops, layer_path(block.op)), _MOST_MEMBERS)

    def _parted(self, members: Sequence[Member], most: int) -> list[Member]:
        """The members in runs of about equal length, cut where the fewest values cross."""
        if len(members) <= most:
            return [*members]
        count = min(_MOST_PARTS, -(-len(members) // (_MOST_AT_THE_TOP - 4)))
        reach = len(members) // count // 3

        def cut_near(even: int) -> int:
            nearest_first = sorted(range(even - reach, even + reach + 1), key=lambda cut: abs(cut - even))
            return min(nearest_first, key=lambda cut: self._crossing_before(members[cut]))

        cuts = [cut_near(len(members) * part // count) for part in range(1, count)]
        runs = (members[start:stop] for start, stop in pairwise([0, *cuts, len(members)]))
        return [Group("run", "", self._parted(run, _MOST_MEMBERS)) for run in runs]

    def _crossing_before(self, member: Member) -> int:
        return self._crossing[self._places[next(member.ops()) if isinstance(member, Group) else member]]


def _layer(name: str, members: list[Member]) -> Member:
    """A box around one thing would only be in the way."""
    match members:
        case [Operation() as op]:
            return op
        case [Group("layer", title, inner)]:
            return Group("layer", f"{name} / {title}", inner)
    return Group("layer", name, members)
