"""Matches a pattern at each op of a program, and remembers the attempt that came nearest."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pirls.base.findings import Error
from pirls.base.suggestions import suggest
from pirls.base.wording import counted
from pirls.dialects.op_table import op_table, table_of
from pirls.dialects.placement import original_name
from pirls.dialects.releases import RELEASES
from pirls.ir.operations import Operation, Value
from pirls.ir.program import Program
from pirls.query.conditions import objection
from pirls.query.patterns import Capture, Choice, Op, Pattern, Where

_CATALOGUED = ("pd_op", "builtin")


class Match(NamedTuple):
    op: Operation
    captures: Mapping[str, Value]


class Miss(NamedTuple):
    progress: int  # how many parts of the pattern had matched
    op: Operation
    reason: str


class _Place(NamedTuple):
    """Where a part of the pattern must match. An op without results has no value, and an argument no op."""

    op: Operation | None
    value: Value | None
    user: "tuple[Operation, int] | None" = None


class _State(NamedTuple):
    captures: Mapping[str, Value]
    progress: int


def _names_of(op: Operation) -> tuple[str, str]:
    name = original_name(op)
    return name, name.partition(".")[2]


def _op_patterns(pattern: Pattern) -> Iterator[Op]:
    if isinstance(pattern, Op):
        yield pattern
    if isinstance(pattern, Op | Choice):
        for part in pattern.operands if isinstance(pattern, Op) else pattern.patterns:
            yield from _op_patterns(part)
    elif pattern:
        yield from _op_patterns(pattern.pattern)


def require_known_ops(pattern: Pattern, programs: Sequence[Program]) -> None:
    """A misspelled op would match nothing, and so pass for one that is not there."""
    known = {name for program in programs for op in program.walk() for name in _names_of(op)}
    for name in (each.name for each in _op_patterns(pattern) if each.name not in known):
        tables = (op_table(release, programs[0].declarations) for release in RELEASES)
        known.update(
            each for table in tables for full in table.names() for each in (full, full.partition(".")[2])
        )
        if name not in known and ("." not in name or name.partition(".")[0] in _CATALOGUED):
            advice = suggest(name, sorted(known)).advice() or "; write a custom op with its dialect"
            raise Error(f"the pattern names `{name}`, which is no op{advice}")


class Search:
    def __init__(self, pattern: Pattern, program: Program) -> None:
        self._table = table_of(program)
        self.matches: list[Match] = []
        self.nearest: Miss | None = None
        for op in program.walk():
            self._miss: tuple[int, _Place, str] | None = None
            state = next(self._match(pattern, _Place(op, next(iter(op.results), None)), _State({}, 0)), None)
            if state:
                self.matches.append(Match(op, state.captures))
            elif self._miss and self._miss[0] > (self.nearest.progress if self.nearest else 0):
                self.nearest = Miss(self._miss[0], op, _worded(*self._miss[1:]))

    def _match(self, pattern: Pattern, place: _Place, state: _State) -> Iterator[_State]:
        """Each way in which it matches, since a later capture may rule one out."""
        match pattern:
            case None:
                yield state
            case Choice(patterns):
                for each in patterns:
                    yield from self._match(each, place, state)
            case Where(inner, conditions):
                for found in self._match(inner, place, state):
                    objections = (objection(each, place.op, place.value, self._table) for each in conditions)
                    for met, reason in enumerate(objections, 1):
                        if reason:
                            return self._missed(found.progress + met, place, reason)
                    yield found._replace(progress=found.progress + len(conditions))
            case Capture(name, inner):
                for found in self._match(inner, place, state):
                    if place.value and found.captures.get(name, place.value) is place.value:
                        yield _State({**found.captures, name: place.value}, found.progress + 1)
                    else:
                        reason = f"is not the value that `${name}` has" if place.value else "has no value"
                        self._missed(found.progress, place, reason)
            case Op():
                yield from self._match_op(pattern, place, state)

    def _match_op(self, pattern: Op, place: _Place, state: _State) -> Iterator[_State]:
        op, wanted = place.op, len(pattern.operands)
        if op is None or pattern.name not in _names_of(op):
            if not state.progress and op and f"{pattern.name}_" in _names_of(op):
                self._missed(
                    1, place, f"is `{pattern.name}_`, which works in place; name that in the pattern"
                )
            elif state.progress:
                without_op = "comes from no op" if place.value else "is left out"
                actual = f"comes from `{original_name(op)}`" if op else without_op
                self._missed(state.progress, place, f"{actual}, but the pattern wants `{pattern.name}`")
        elif len(op.operands) < wanted or (pattern.is_complete and len(op.operands) > wanted):
            self._missed(
                state.progress + 1, place, f"has {counted(len(op.operands), 'operand')}, not {wanted}"
            )
        else:
            yield from self._match_operands(pattern.operands, op, state._replace(progress=state.progress + 1))

    def _match_operands(self, patterns: Sequence[Pattern], op: Operation, state: _State) -> Iterator[_State]:
        pending = [iter([state])]  # the nth holds the ways to match the first n operands
        while pending:
            index, found = len(pending) - 1, next(pending[-1], None)
            if found is None:
                pending.pop()
            elif index == len(patterns):
                yield found
            else:
                value = op.operands[index]
                place = _Place(value.op if type(value) is Value else None, value, (op, index))
                pending.append(self._match(patterns[index], place, found))

    def _missed(self, progress: int, place: _Place, reason: str) -> None:
        if not self._miss or progress > self._miss[0]:
            self._miss = progress, place, reason


def _worded(place: _Place, reason: str) -> str:
    return (
        f"operand {place.user[1] + 1} of `{original_name(place.user[0])}` {reason}"
        if place.user
        else f"it {reason}"
    )
