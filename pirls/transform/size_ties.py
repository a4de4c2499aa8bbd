"""Finds the reshapes that hold an old size, and yet take the new one without a conflict."""

from collections.abc import Iterator
from itertools import combinations
from math import prod
from typing import NamedTuple

from pirls.analysis.values import Values
from pirls.dialects.roles import role_of
from pirls.ir.operations import Argument, Operation, Value
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor, Dims


class Tie(NamedTuple):
    op: Operation
    constant: Value
    spills: bool  # the -1 that was the batch now takes up the difference


def ties_of(program: Program, before: Values, after: Values) -> Iterator[Tie]:
    varying = varying_values(program)
    for op in program.walk():
        if op.name not in ("pd_op.reshape", "pd_op.reshape_") or len(op.operands) != 2:
            continue
        x, constant = op.operands
        old, new, shape = before.type_of(x), after.type_of(x), before.contents_of(constant)
        if not (constant and shape and isinstance(old, DenseTensor) and isinstance(new, DenseTensor)):
            continue
        if constant in varying or op in after.conflicts or not 0 < len(old.dims) == len(new.dims):
            continue
        sizes = [int(size or 0) for size in shape]
        if _lost_sizes(old.dims, new.dims).intersection(sizes):
            was_batch = sizes[0] == -1 and prod(sizes[1:]) == prod(old.dims[1:])
            is_known = all(dim > 0 for dim in (*old.dims[1:], *new.dims[1:]))
            yield Tie(op, constant, was_batch and is_known and prod(new.dims[1:]) != prod(old.dims[1:]))
        elif sizes[0] == old.dims[0] == 1 != new.dims[0]:
            yield Tie(op, constant, False)


def _lost_sizes(old: Dims, new: Dims) -> set[int]:
    """Products of neighbouring dims that changed, unless dims that stayed give the same."""
    runs = [slice(*ends) for ends in combinations(range(len(old) + 1), 2)]
    known = [run for run in runs if min(old[run]) > 0]
    kept = {prod(old[run]) for run in known if old[run] == new[run]}
    return {prod(old[run]) for run in known} - kept - {1}


def varying_values(program: Program) -> set[Value]:
    """What depends on an input, or may."""
    varying: set[Value] = set()
    for op in program.walk():
        varying.update(value for value in op.operands if isinstance(value, Argument))
        if op.regions or role_of(op) == "input" or not varying.isdisjoint(op.operands):
            varying.update(op.results)
    return varying
