"""Which ops a target lets read each other's results directly, and where a program goes beyond that."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

from pirls.analysis.values import Values
from pirls.dialects.effects import PICKING_OPS, VECTOR_OPS
from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import role_of
from pirls.formats.form import Form
from pirls.ir.operations import Operation, Value
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor
from pirls.targets.rewriting import Rewriter

Use = tuple[Operation, int, Value]  # an op, the index of its operand, and that tensor


class Neighbours(NamedTuple):
    """Between neighbours, runtimes fuse and change layouts."""

    fence: Callable[[Rewriter, Value], Value]  # an op that changes nothing, and that nothing is fused across
    family_of: Callable[[Form], str | None] = lambda form: None  # None for an op that meets all
    pairs: Mapping[str, Collection[str]] = MappingProxyType({})  # from a family to those that may read it
    # Each tells whether a giver and a user must part anyway.
    exceptions: Sequence[Callable[[Form, Value, Form], bool]] = ()


def is_own_parameter(value: Value | None) -> bool:
    """Whether it is a parameter that a fusion may overwrite, since no other op reads it."""
    return bool(value and role_of(value.op) == "parameter" and len(value.uses) == 1)


def meetings(program: Program) -> Iterator[tuple[Operation, Use, Operation]]:
    """Each tensor's giver and user. Vectors only hand tensors on, so the use may be a `combine`'s."""
    for user in program.walk():
        for index, value in enumerate(() if user.name in VECTOR_OPS else user.operands):
            is_listed = value and value.op.name == "builtin.combine"
            holder = value.op if value and is_listed else user
            for at, tensor in enumerate(holder.operands) if is_listed else [(index, value)]:
                if tensor and isinstance(tensor.type, DenseTensor):
                    yield giver_of(tensor), (holder, at, tensor), user


def giver_of(tensor: Value) -> Operation:
    op = tensor.op
    vector = op.operands[0] if op.name in PICKING_OPS else None
    if vector is None or vector.op.name != "builtin.combine":
        return (vector or tensor).op
    part = vector.op.operands[op.plain("index") if op.name == "builtin.slice" else op.results.index(tensor)]
    return giver_of(part) if part else op


def unshown_meetings(program: Program, table: OpTable, neighbours: Neighbours) -> list[Use]:
    values = Values()
    form_of = cache(lambda op: Form(op, values, table))
    family_of = cache(lambda op: neighbours.family_of(form_of(op)))
    found = []
    for giver, use, user in meetings(program):
        gives, takes = family_of(giver), family_of(user)
        is_unshown = gives and takes and takes not in neighbours.pairs.get(gives, ())
        if is_unshown or any(parts(form_of(giver), use[2], form_of(user)) for parts in neighbours.exceptions):
            found.append(use)
    return found
