"""Which values may be one tensor in memory, and which may change after they are made.

It errs towards sharing. What each op shares and writes is stated in `dialects.effects`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice

from pirls.dialects.effects import (
    SHAPE_OPS,
    held_operands,
    is_in_place,
    is_literal,
    overwrites,
    sources_of,
    written_by,
)
from pirls.dialects.op_table import OpTable, op_table
from pirls.dialects.placement import unlowered
from pirls.dialects.releases import NEWEST
from pirls.ir.editing import position_of, values_of
from pirls.ir.operations import Argument, Operation, Value
from pirls.ir.program import Program

_MOST_VIEWS = 200
_NEWEST_OPS = op_table(NEWEST)  # for callers that have a value, but not its program
Step = Callable[[Value], Iterable[Value | None]]


def _reached(starts: Iterable[Value | None], step: Step) -> Iterator[Value]:
    seen = dict.fromkeys(filter(None, starts))
    found = [*seen]
    for value in found:
        yield value
        for other in step(value):
            if other and other not in seen:
                seen[other] = None
                found.append(other)


def _views_of(value: Value, table: OpTable, sources: Step) -> Iterator[Value]:
    """The inverse of `sources`. The ends of a stack are views of their sibling."""
    for user in (*value.uses, *[value.op] * (value.op.name == "cf.stack_create")):
        if user is value.op or _may_hold(user, value, table):
            op = user.block.op if user.name == "cf.yield" and user.block else user
            yield from (each for each in values_of(op) if value in sources(each))


def _may_hold(user: Operation, value: Value, table: OpTable) -> bool:
    """Whether the op may overwrite this operand or hand it on. An optimizer only reads its constants."""
    held = held_operands(user.name, len(user.operands), table)
    if not held or value not in user.operands[held]:
        return False
    written = written_by(user, table) if is_in_place(user.name) else ()
    return not written or value in written


def origins_of(values: Iterable[Value | None]) -> list[Value]:
    """These values, and all whose memory they may have."""
    return [*_reached(values, sources_of)]


def aliases_of(values: Iterable[Value | None], table: OpTable = _NEWEST_OPS) -> Iterator[Value]:
    """The values through which a write to one of these may be seen. Neighbours in a vector are not such."""
    sources = partial(sources_of, table=table)
    return _reached(_reached(values, sources), partial(_views_of, table=table, sources=sources))


def is_overwritten(value: Value) -> bool:
    """Whether an op may change it after it is made, through any view. Only its aliases are visited."""
    is_fresh = not (value.op.operands or value.op.regions) or not sources_of(value)
    if is_fresh and _is_only_read(value):
        return False
    writers = (user for each in aliases_of([value]) for user in each.uses if overwrites(user, each))
    if is_fresh:
        return any(writers)
    place = position_of(value.op)
    depth = None if isinstance(value, Argument) else len(place)  # a result is made after its op's regions
    return any(position_of(writer)[:depth] > place for writer in writers)


def first_writer(value: Value) -> Operation | None:
    """The first in-place op after the value's definition that writes it, or one of its nearest views."""
    writers = {
        user
        for each in islice(aliases_of([value]), _MOST_VIEWS)
        for user in each.uses
        if not user.name.startswith("cf.") and each in written_by(unlowered(user))
    }
    place = position_of(value.op) if writers and value.op.block else ()
    later = [writer for writer in writers if not place or position_of(writer) > place]
    return min(later, key=position_of, default=None)


def _is_only_read(value: Value, may_be_listed: bool = True) -> bool:
    """A quick test that nearly every constant passes, since the checker asks about each."""
    for user in value.uses:
        if may_be_listed and user.name == "builtin.combine" and len(user.results) == 1:
            if not _is_only_read(user.results[0], False):
                return False
        elif _may_hold(user, value, _NEWEST_OPS):
            return False
    return True


class Groups:
    """Joins the values that may be one tensor. It holds only while the program does not change."""

    def __init__(self, table: OpTable) -> None:
        self._table, self._sources = table, cache(partial(sources_of, table=table))
        self._groups: dict[Value, list[Value]] = {}

    def group_of(self, value: Value) -> list[Value]:
        """The value's aliases, their aliases and so on. Each member gets the same list."""
        if value not in self._groups:
            group = [*_reached([value], self._neighbours)]
            self._groups.update(dict.fromkeys(group, group))
        return self._groups[value]

    def _neighbours(self, value: Value) -> Sequence[Value | None]:
        return *self._sources(value), *_views_of(value, self._table, self._sources)


class Sharing(Groups):
    """Also knows every op of a program that writes to a group."""

    def __init__(self, program: Program, table: OpTable) -> None:
        super().__init__(table)
        self._writers: dict[Value, list[Operation]] = {}  # by the first of a group
        writes = [(op, value) for op in program.walk() for value in written_by(op, table)]
        self._written = {*aliases_of((value for _, value in writes), table)}
        for op, value in writes:
            self._writers.setdefault(self.group_of(value)[0], []).append(op)

    def writers_of(self, value: Value) -> list[Operation]:
        return self._writers[self.group_of(value)[0]] if value in self._written else []


def overwritten_values(program: Program, table: OpTable) -> set[Value]:
    """The values that cannot stand in for an equal one: an op may write them or a loop carries them."""
    unsteady = (value for op in program.walk() for value in _unsteady(op, table))
    return {*aliases_of(unsteady, table)}


def _unsteady(op: Operation, table: OpTable) -> Sequence[Value | None]:
    if op.name == "cf.yield":
        return op.operands if op.block and op.block.op.name != "pd_op.if" else ()
    # An unknown op may do anything, and what a stack holds comes back as other values.
    if op.name in ("pd_op.while", "cf.tuple_push") or table.signature(op.name) is None:
        return [*op.operands, *values_of(op)]
    return written_by(op, table)


def changing_values(program: Program, table: OpTable) -> set[Value]:
    """The overwritten values, and all that are computed from their contents."""
    changing = overwritten_values(program, table)
    for op in program.walk():
        if reads_any(op, changing):
            changing.update(op.results)
    return changing


def reads_any(op: Operation, values: set[Value]) -> bool:
    """Whether its results depend on the contents of one of these."""
    return not (op.name in SHAPE_OPS or is_literal(op) or values.isdisjoint(op.operands))
