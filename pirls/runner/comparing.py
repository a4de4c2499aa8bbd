"""Compares what two trials give, and finds the op at which they part."""

from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pirls.base.findings import Error
from pirls.dialects.registry import dtype_name
from pirls.dialects.roles import given_name, role_of
from pirls.diffing.comparison import compare
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import dims_compatible
from pirls.runner.blame import batches, probe, values_behind
from pirls.runner.parts import tensors_of, working_ops
from pirls.runner.pdmodel import Types
from pirls.runner.subject import Say, Subject
from pirls.runner.trial import Output, Trial


class Tolerance(NamedTuple):
    """None is what suits the dtype."""

    atol: float | None
    rtol: float | None


class Gap(NamedTuple):
    first: Output
    second: Output
    largest: float | None  # None if the shapes differ
    excess: int = 0  # the number of elements past the tolerance

    @property
    def is_too_wide(self) -> bool:
        return self.largest is None or self.excess > 0


class Parting(NamedTuple):
    first: Operation
    second: Operation
    gap: Gap
    is_fused: bool = False  # it differs only when the values before it are not given out


def paired(first: Sequence[str], second: Sequence[str], noun: str, say: Say) -> dict[str, str]:
    """From the second's names to the first's. Those that were renamed go by their order."""
    pairs = {name: name for name in second if name in first}
    lost, new = [name for name in first if name not in pairs], [name for name in second if name not in pairs]
    if len(lost) == len(new):
        for old, name in zip(lost, new, strict=True):
            say(f'the {noun} "{name}" of B is taken for "{old}" of A, by their order')
            pairs[name] = old
    return pairs


def shared_inputs(first: Subject, second: Subject, say: Say) -> tuple[Types, dict[str, str]]:
    """Types that suit both, under the first's names, and the name that each of the second's has there."""
    aliases = paired([*first.inputs], [*second.inputs], "input", say)
    types = dict(first.inputs)
    for name, type in second.inputs.items():
        own = types.setdefault(aliases.get(name, name), type)
        dims = own.dims if not own.dims and type.dims == (1,) else type.dims  # Paddle Lite's form of a scalar
        if own.dtype is not type.dtype or not dims_compatible(own.dims, dims):
            spelled = [f"{dtype_name(each.dtype)} {[*each.dims]}" for each in (own, type)]
            raise Error(f'cannot give both the same "{name}": A takes {spelled[0]}, and B {spelled[1]}')
        types[aliases.get(name, name)] = own._replace(dims=tuple(map(max, own.dims, dims)))
    if len(aliases) < min(len(first.inputs), len(second.inputs)):
        raise Error(f"cannot give both the same inputs: A takes {[*first.inputs]}, and B {[*second.inputs]}")
    return types, aliases


class Comparer:
    def __init__(self, first: Trial, second: Trial, tolerance: Tolerance, folder: Path) -> None:
        self._trials, self._tolerance = (first, second), tolerance
        self.results = folder / "first.npz", folder / "second.npz"

    def gaps(self, pairs: Sequence[tuple[Output, Output]]) -> list[Gap]:
        """Of outputs in the files of `results`."""
        names = [[first.name, second.name] for first, second in pairs]
        files = [*map(str, self.results)]
        found = self._trials[0].runtime.do(
            "arrays.differences", files=files, pairs=names, **self._tolerance._asdict()
        )
        return [Gap(*pair, *(each or [None])) for pair, each in zip(pairs, found, strict=True)]

    def parting(self, outputs: Sequence[str]) -> Parting | None:
        """Among the ops that these outputs of the first depend on. Raises `Failure` or `Refusal`."""
        first, second = (trial.subject.program for trial in self._trials)
        theirs = {value: op for op in working_ops(second.block) for value in tensors_of(op)}
        namesakes = {old: new for new, old in compare(first, second).namesakes.items() if new in theirs}
        ours = {value: op for op, value in values_behind(first, outputs) if value in namesakes}
        values = [*ours]

        def first_of(chosen: Sequence[Value], is_fused: bool = False) -> Parting | None:
            sides = zip(
                self._trials, (chosen, [namesakes[value] for value in chosen]), self.results, strict=True
            )
            for value, gap in zip(
                chosen, self.gaps([*zip(*(probe(*side) for side in sides), strict=True)]), strict=True
            ):
                if gap.is_too_wide:
                    return Parting(ours[value], theirs[namesakes[value]], gap, is_fused)
            return None

        def after(last: int) -> Parting | None:
            """Gives out only what later ops take, so that the runtime fuses as it does in the whole."""
            end = position_of(values[last].op)
            live = [value for value in values[:last] if any(position_of(user) > end for user in value.uses)]
            return first_of([*live, values[last]], is_fused=True)

        for batch in batches(self._trials[0], values):
            if found := first_of(values[batch]):
                return found
        last = bisect_left(range(len(values)), True, key=lambda at: after(at) is not None)
        return after(last) if last < len(values) else None

    def other_weights(self, parting: Parting) -> list[str]:
        """The names of the op's parameters whose numbers differ between the models."""
        first, second = (trial.subject.weights for trial in self._trials)
        sources = [value.op for value in parting.first.operands if value]
        names = [given_name(op) for op in sources if role_of(op) == "parameter" and given_name(op) in second]
        return [name for name in names if b"".join(first[name].chunks()) != b"".join(second[name].chunks())]
