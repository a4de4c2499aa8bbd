"""Finds the op at which two trials part: the first whose inputs agree and whose result does not."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from pirls.base.findings import Error
from pirls.dialects.roles import given_name, role_of
from pirls.diffing.comparison import compare
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation, Value
from pirls.ir.problems import Refusal
from pirls.runner.blame import batches, probe, values_behind
from pirls.runner.comparing import Comparer, Gap
from pirls.runner.failure import Failure
from pirls.runner.parts import is_tensor, tensors_of, working_ops
from pirls.runner.trial import Trial
from pirls.runner.unrolling import IF, WHILE, Unrolled

_MOST_TURNS = 1024
_NO_RUN = (Error, Failure, Refusal)


class Parting(NamedTuple):
    first: Operation
    second: Operation
    gap: Gap
    is_fused: bool = False  # it differs only when the values before it are not given out
    turn: int | None = None  # of the innermost loop around it, from 1


def parting_of(comparer: Comparer, trials: Sequence[Trial], outputs: Sequence[str]) -> Parting | None:
    """Searches the ops that these outputs of the first trial depend on. Raises `Failure` or `Refusal`."""
    search = _Search(comparer, trials, {op for op, _ in values_behind(trials[0].program, outputs)})
    found = search.plain() or search.fused()
    return found and search.innermost(found)


def other_weights(trials: Sequence[Trial], parting: Parting) -> list[str]:
    """The names of the op's parameters whose numbers differ between the models."""
    first, second = (trial.subject.weights for trial in trials)
    sources = [value.op for value in parting.first.operands if value]
    names = [given_name(op) for op in sources if role_of(op) == "parameter" and given_name(op) in second]
    return [name for name in names if b"".join(first[name].chunks()) != b"".join(second[name].chunks())]


class _Search:
    """Compares two trials value by value. `among` are the first trial's ops that may be blamed."""

    def __init__(self, comparer: Comparer, trials: Sequence[Trial], among: Collection[Operation]) -> None:
        self._comparer, self._trials = comparer, trials
        first, second = (trial.program for trial in trials)
        comparison = compare(first, second)
        self._partners = {old: new for new, old in comparison.partners.items()}
        self._theirs = {value: op for op in working_ops(second.block) for value in tensors_of(op)}
        self._namesakes = {old: new for new, old in comparison.namesakes.items() if new in self._theirs}
        self._ours = {
            value: op for op, value in values_behind(first, ()) if op in among and value in self._namesakes
        }

    def plain(self) -> Parting | None:
        values = [*self._ours]
        return next(filter(None, (self._first(values[at]) for at in batches(self._trials[0], values))), None)

    def fused(self) -> Parting | None:
        values = [*self._ours]

        def after(last: int) -> Parting | None:
            """Gives out only what later ops take, so that the runtime fuses as it does in the whole."""
            end = position_of(values[last].op)
            live = [value for value in values[:last] if any(position_of(user) > end for user in value.uses)]
            return self._first([*live, values[last]], is_fused=True)

        last = bisect_left(range(len(values)), True, key=lambda at: after(at) is not None)
        return after(last) if last < len(values) else None

    def _first(self, chosen: Sequence[Value], *, is_fused: bool = False) -> Parting | None:
        files = self._comparer.files("probe")
        sides = zip(self._trials, (chosen, [self._namesakes[each] for each in chosen]), files, strict=True)
        gaps = self._comparer.gaps(files, [*zip(*(probe(*side) for side in sides), strict=True)])
        for value, gap in zip(chosen, gaps, strict=True):
            if gap.is_too_wide:
                return Parting(self._ours[value], self._theirs[self._namesakes[value]], gap, is_fused)
        return None

    def innermost(self, parting: Parting) -> Parting:
        """Looks into the op if it is a loop or a branch, or else into those that fill its tensor arrays."""
        op, block = parting.first, self._trials[0].program.block
        arrays = [value for value in op.operands if value and not is_tensor(value)]
        touching = {each for value in arrays for each in (value.op, *value.uses)}
        for holder in block.ops[: block.ops.index(op) + 1]:
            partner = self._partners.get(holder)
            is_suspect = holder is op or not touching.isdisjoint((holder, *holder.walk()))
            if is_suspect and partner and holder.name in (WHILE, IF) and partner.name == holder.name:
                with suppress(*_NO_RUN):
                    if found := (self._in_loop if holder.name == WHILE else self._in_branch)(holder, partner):
                        return found
        return parting

    def _in_branch(self, *holders: Operation) -> Parting | None:
        condition = holders[0].operands[0]
        assert condition
        [taken] = probe(self._trials[0], [condition])
        search, unrolled = self._inside(holders, 0 if taken.bounds and taken.bounds[0] else 1)
        found = search.plain()
        return found and _in_originals(search.innermost(found), unrolled)

    def _in_loop(self, *holders: Operation) -> Parting | None:
        """The first turn that differs counts, since every later one takes its wrong numbers."""
        inside = cache(lambda turns: self._inside(holders, 0, turns))
        parting_after = cache(lambda turns: inside(turns)[0].plain())

        def is_too_late(turns: int) -> bool:
            try:
                return parting_after(turns) is not None
            except _NO_RUN:  # a turn past the loop's end may index past a tensor's
                return True

        early, late = 0, 0
        while not is_too_late(late):
            if late >= _MOST_TURNS:
                return None
            early, late = late + 1, max(4 * late, 1)
        turns = bisect_left(range(late), True, early, key=is_too_late)
        (search, unrolled), found = inside(turns), parting_after(turns)
        assert found
        found = search.innermost(found)
        return _in_originals(found._replace(turn=found.turn or turns + 1), unrolled)

    def _inside(
        self, holders: Sequence[Operation], block: int, turns: int = 0
    ) -> tuple["_Search", list[Unrolled]]:
        sides = zip(self._trials, holders, strict=True)
        unrolled = [Unrolled(trial.program, holder.blocks()[block], turns) for trial, holder in sides]
        trials = [trial.of(each.program) for trial, each in zip(self._trials, unrolled, strict=True)]
        return _Search(self._comparer, trials, {*unrolled[0].ops}), unrolled


def _in_originals(parting: Parting, unrolled: Sequence[Unrolled]) -> Parting:
    first, second = (each.origins[op] for each, op in zip(unrolled, parting[:2], strict=True))
    assert isinstance(first, Operation) and isinstance(second, Operation)
    return parting._replace(first=first, second=second)
