"""Pairs the inputs and outputs of two trials, and says how far the outputs differ."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pirls.analysis.liveness import needed_ops
from pirls.base.findings import Error
from pirls.dialects.registry import dtype_name
from pirls.dialects.roles import given_name, role_of
from pirls.ir.program import Program
from pirls.ir.types import dims_compatible
from pirls.runner.failure import Failure
from pirls.runner.other_formats import Types
from pirls.runner.subject import Say, Subject
from pirls.runner.trial import Output, Trial

_SUPPRESSING_OPS = {
    f"pd_op.{name}" for name in ("generate_proposals", "matrix_nms", "multiclass_nms3", "nms")
}


class Tolerance(NamedTuple):
    """How far outputs may differ. None is what suits the dtype."""

    atol: float | None
    rtol: float | None


class Gap(NamedTuple):
    """How far one output differs between the sides."""

    first: Output
    second: Output
    largest: float | None  # None if the shapes differ
    excess: int = 0  # the number of elements past the tolerance
    is_reordered: bool = False  # they are detections, which B gives in another order

    @property
    def is_too_wide(self) -> bool:
        return self.largest is None or self.excess > 0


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
    """Compares outputs that runs have saved. The first trial's runtime does the arithmetic."""

    def __init__(self, first: Trial, tolerance: Tolerance, folder: Path) -> None:
        self._runtime, self._tolerance, self._folder = first.runtime, tolerance, folder
        self._boxes = _box_outputs(first.program) if first.subject.model else set()

    def files(self, name: str) -> tuple[Path, Path]:
        """The files for the outputs of one run, on each side."""
        return self._folder / f"{name}_a.npz", self._folder / f"{name}_b.npz"

    def gaps(self, files: Sequence[Path], pairs: Sequence[tuple[Output, Output]]) -> list[Gap]:
        members = [[first.member, second.member] for first, second in pairs]
        boxes = [first.member for first, _ in pairs if first.name in self._boxes]
        found = self._do("between", files, pairs=members, boxes=boxes, **self._tolerance._asdict())
        return [Gap(*pair, *(each or [None])) for pair, each in zip(pairs, found, strict=True)]

    def moves(self, files: Sequence[Path], outputs: Sequence[Output]) -> bool:
        """Whether any output differs among these runs of one side."""
        return bool(self._do("moves", files, members=[output.member for output in outputs]))

    def _do(self, job: str, files: Sequence[Path], **arguments: Any) -> Any:
        try:
            return self._runtime.do(f"differences.{job}", files=[*map(str, files)], **arguments)
        except Failure as failure:
            raise Error(f"cannot compare the outputs: {failure.cause}") from None


def _box_outputs(program: Program) -> set[str]:
    """The outputs that come from a non-maximum suppression."""
    if not any(op.name in _SUPPRESSING_OPS for op in program.walk()):
        return set()
    ends = (op for op in program.block.ops if role_of(op) == "output")
    return {given_name(end) for end in ends if any(op.name in _SUPPRESSING_OPS for op in needed_ops([end]))}
