"""A text file: its statements, the programs that they make, and the way from a program back to the text."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Literal

from pirls.base.findings import BadSyntax, Diagnostic, Severity
from pirls.base.spans import Span, spliced, split_lines
from pirls.dialects import catalog
from pirls.dialects.compat.fit import OpUse, best_fits
from pirls.dialects.op_table import Declarations, op_table
from pirls.dialects.releases import NEWEST, Release, release_of_version
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Argument, Operation
from pirls.ir.problems import Part
from pirls.ir.program import Program
from pirls.ir.source import STRAY_BYTE, Change
from pirls.ir.types import Type
from pirls.text.lines.boundaries import (
    Bounds,
    find_programs,
    following,
    is_near,
    opens_program,
    too_deep,
)
from pirls.text.lines.masking import REACH, learned_prefixes, masked_column, original_column, prefixes_with
from pirls.text.lines.splitting import cut, is_anchor, syntax_error_of
from pirls.text.linking.assumptions import assumptions
from pirls.text.linking.linker import ARGUMENT_KINDS, Linker, Unit
from pirls.text.linking.restating import restate, restates
from pirls.text.linking.splicing import block_for, position_in, splice
from pirls.text.parsing.heads import Extent, head_of
from pirls.text.parsing.parts import argument_extent, constant_in, extent_of, part_at_offset
from pirls.text.parsing.statements import Header, Statement, read_header
from pirls.text.unread import loose_lines, stray_bytes, why_no_program

_LINE = attrgetter("line")
_CONTENT = attrgetter("text", "prefix")


class TextSource:
    """A text's statements and programs, kept current across edits."""

    form: Literal["text"] = "text"

    def __init__(
        self,
        text: str,
        from_paddle: Release | None = None,
        paddle: Release | None = None,
        declarations: Declarations = (),
        is_pir_file: bool = False,
    ) -> None:
        self._is_pir_file = is_pir_file  # as opposed to a log or a paste
        self._from_paddle = from_paddle
        self._paddle = paddle
        self._declarations = declarations
        self._read(text)

    def _read(self, text: str) -> None:
        self.lines = split_lines(text)
        self._has_stray_bytes = not text.isascii() and bool(STRAY_BYTE.search(text))
        self._refusal = too_deep(text, self.lines)
        count = len(self.lines)
        self._prefixes = prefixes_with(learned_prefixes(self.lines, 0, count))
        self.statements = (
            [Statement("blank", "")] if self._refusal else cut(self.lines, 0, count, self._prefixes)
        )
        self.units: list[Unit] = []
        self._unlinked: range | None = None  # the edited statements that no program has taken in yet
        self._link()

    @property
    def programs(self) -> Sequence[Program]:
        return [unit.program for unit in self.units]

    def _link(self, edited: range | None = None) -> None:
        """Links the programs. After a small edit, those away from the `edited` statements are kept."""
        found = list(find_programs(self.statements))
        earlier = [] if edited is None else self.units
        # The release is chosen when a program arrives, so that typing cannot flip it.
        fits = [unit.fits for unit in earlier] if len(found) == len(earlier) else [()] * len(found)
        by_ends = {_ends_of(unit): unit for unit in earlier}
        self.units, self._unlinked, done = [], None, 0
        for bounds, fit in zip(found, fits, strict=True):
            unit = by_ends.get(_ends_at(self.statements, bounds))
            if unit is None or edited is None or is_near(self.statements, bounds, edited):
                _unlink(self.statements[done : bounds.stop])
                unit = self._unit(bounds, fit)
            else:
                _unlink(self.statements[done : bounds.start])
            self.units.append(unit)
            done = bounds.stop
        _unlink(self.statements[done:])
        self._units_by_module = {unit.program.module: unit for unit in self.units}

    def _unit(self, bounds: Bounds, fits: Sequence[Release]) -> Unit:
        run = self.statements[bounds.start : bounds.stop]
        header, syntax_errors = Header(), {}
        if bounds.header:
            try:
                header = read_header(bounds.header.text)
            except BadSyntax as syntax_error:
                syntax_errors[bounds.header] = syntax_error
        version = self._from_paddle.version if self._from_paddle else header.version
        if version is None:
            fits = fits or _best_fits(run)
            version = (self._paddle if self._paddle in fits else fits[-1]).version  # type: ignore[union-attr]
        else:
            fits = ()
        table = op_table(release_of_version(version), self._declarations)
        unit = Unit(Program(version, header.trainable), table, run, bounds)
        unit.program.declarations = self._declarations
        unit.fits, unit.syntax_errors = fits, syntax_errors
        Linker(unit, self.statements, bounds).run()
        return unit

    def errors(self) -> list[Diagnostic]:
        if not self.units:
            return [self._refusal or why_no_program(self.lines, self.statements, self.span)]
        found = [
            self._short_op(unit, statement)
            if unit.is_short(statement)
            else self._syntax_error(statement, syntax_error, _severity(unit, statement, self._is_pir_file))
            for unit in self.units
            for statement, syntax_error in unit.syntax_errors.items()
        ]
        loose = loose_lines(self.statements, self.units) if self._is_pir_file else ()
        found += [self._syntax_error(statement, syntax_error_of(statement)) for statement in loose]
        for statement, stray in stray_bytes(self.statements) if self._has_stray_bytes else ():
            message = f"byte 0x{ord(stray[0]) & 0xFF:02X} is not valid UTF-8; save the file as UTF-8"
            found.append(Diagnostic(self.span(statement, stray.span()), "error", "invalid-encoding", message))
        for unit in self.units:
            if unit.header and unit.program.version > NEWEST.version:
                message = (
                    f"format {unit.program.version} is newer than pirls knows; read as Paddle {NEWEST.name}'s"
                )
                span = self.span(unit.header, (0, len(unit.header.text)))
                found.append(Diagnostic(span, "warning", "newer-format", message))
        return sorted(found)

    def _syntax_error(
        self, statement: Statement, syntax_error: BadSyntax, severity: Severity = "error"
    ) -> Diagnostic:
        span = self.span(statement, (syntax_error.start, syntax_error.end))
        return Diagnostic(span, severity, "syntax-error", syntax_error.message)

    def _short_op(self, unit: Unit, statement: Statement) -> Diagnostic:
        what = "is short" if statement.details.call else "lacks its types"
        message = f"this op {what}; `pirls check --fix` expands it"
        severity = "error" if statement.details.call else _severity(unit, statement, self._is_pir_file)
        return Diagnostic(self.span(statement, head_of(statement.text).name), severity, "short-op", message)

    def assumptions(self, program: Program) -> list[Diagnostic]:
        found = [
            Diagnostic(self.locate(problem.op, problem.part), problem.severity, problem.rule, problem.message)
            for problem in assumptions(self._units_by_module[program.module])
        ]
        for stray in self.statements:
            if stray.kind == "op" and stray.op is None:
                span = self.span(stray, (stray.indent, len(stray.text)))
                message = "this line looks like an op, but is outside any program, so it is left out"
                found.append(Diagnostic(span, "warning", "not-saved", message))
        return found

    # From the model to the text

    def unit_of(self, op: Operation) -> Unit:
        while op.block is not None:
            op = op.block.op
        return self._units_by_module[op]

    def span(self, statement: Statement, extent: Extent) -> Span:
        return Span(*self._position(statement, extent[0], False), *self._position(statement, extent[1], True))

    def _position(self, statement: Statement, offset: int, is_end: bool) -> tuple[int, int]:
        starts = _line_starts(statement.text)
        index = bisect_right(starts, offset) - 1
        line, start = statement.line + index, starts[index]
        if self._is_unchanged(statement, line, start):
            return line, offset - start
        return line, original_column(self.lines[line], offset - start, is_end=is_end)

    def _is_unchanged(self, statement: Statement, line: int, start: int) -> bool:
        return statement.text is self.lines[line] or statement.text.startswith(self.lines[line], start)

    def locate(self, op: Operation, part: Part) -> Span:
        unit = self.unit_of(op)
        if isinstance(part.key, Argument):
            statement = unit.statements[part.key]
            beside = [other for other in part.key.owner.arguments if unit.statements[other] is statement]
            return self.span(statement, argument_extent(statement, beside.index(part.key)))
        statement = unit.statements[op]
        return self.span(statement, extent_of(statement, part))

    # From the text to the model

    def index_at(self, line: int) -> int:
        return max(bisect_right(self.statements, line, key=_LINE) - 1, 0)

    def offset_at(self, line: int, column: int) -> tuple[Statement, int]:
        line = min(line, len(self.lines) - 1)
        statement = self.statements[self.index_at(line)]
        start = sum(len(before) + 1 for before in statement.text.split("\n")[: line - statement.line])
        unchanged = self._is_unchanged(statement, line, start)
        return statement, start + (column if unchanged else masked_column(self.lines[line], column))

    def part_at(self, line: int, column: int) -> tuple[Operation, Part] | None:
        statement, offset = self.offset_at(line, column)
        if statement.op:
            if part := part_at_offset(statement, offset):
                return statement.op, part
        elif statement.block and statement.kind in ARGUMENT_KINDS:
            op = statement.block.op
            for argument in statement.block.arguments:
                if self.locate(op, Part("argument", argument)).contains(line, column):
                    return op, Part("argument", argument)
        return None

    def constant_at(self, line: int, column: int) -> tuple[Span, Type | Attribute] | None:
        statement, offset = self.offset_at(line, column)
        found = constant_in(statement, offset)
        return found and (self.span(statement, found[0]), found[1])

    # Editing

    def edit(self, span: Span, text: str) -> Change | None:
        first, stop, replacement = spliced(self.lines, span, text)
        if self._refusal or self._changes_prefixes(first, stop, replacement):
            self._read("\n".join([*self.lines[:first], *replacement, *self.lines[stop:]]))
            return None
        self._has_stray_bytes |= bool(STRAY_BYTE.search(text))
        is_small = stop - first <= len(self.lines) // 2
        start, end, new = self._recut(first, stop, replacement)
        old = self.statements[start:end]
        line = old[0].line if old else self.statements[start - 1].end_line if start else 0
        may_keep = is_small and self._unlinked is None
        is_blank = all(statement.kind == "blank" for statement in (*old, *new))
        unit = self._unit_around(start, end, is_blank) if may_keep else None
        block = unit and block_for(unit, self.statements[start - 1], old, new)
        position = position_in(unit, block, line) if unit and block else 0
        self.statements[start:end] = new
        if shift := len(replacement) - (stop - first):
            for statement in self.statements[start + len(new) :]:
                statement.line += shift
        stays = unit and unit.bounds.opened == opens_program(self.statements, self.index_at(unit.first.line))
        if stays and unit and block and (change := splice(unit, block, position, old, new)):
            return change
        if may_keep and not block and len(old) == len(new) == 1 and (change := self._restated(*old, *new)):
            return change
        if not is_small:
            self._link()
        elif self._unlinked is None:
            self._unlinked = range(start, start + len(new))
        else:
            beyond = max(self._unlinked.stop - end, 0)
            self._unlinked = range(min(start, self._unlinked.start), start + len(new) + beyond)
        return None

    def _restated(self, old: Statement, new: Statement) -> Change | None:
        """Applies an edit of one brace, header or op with regions, which is already among the statements."""
        unit = next((unit for unit in self.units if unit.last.line >= new.line), None)
        if unit is None or any(old in other.blamed for other in self.units):
            return None
        is_its_own = old is unit.header or unit.first.line <= new.line
        change = restate(unit, old, new) if is_its_own and restates(unit, old, new) else None
        # Finding the programs again takes a small part of the time of linking them.
        found = (_ends_at(self.statements, bounds) for bounds in find_programs(self.statements))
        return change if change and [*found] == [*map(_ends_of, self.units)] else None

    def _changes_prefixes(self, first: int, stop: int, replacement: list[str]) -> bool:
        """Whether an edit changes the log's prefixes. Its own lines are asked before the whole file is."""
        lines = self.lines
        above, below = lines[max(first - 2 * REACH, 0) : first], lines[stop : stop + 2 * REACH]
        old, new = (
            learned_prefixes([*above, *middle, *below], len(above) - REACH, len(above) + len(middle) + REACH)
            for middle in (lines[first:stop], replacement)
        )
        if old == new:
            return False
        edited = [*lines[:first], *replacement, *lines[stop:]]
        return prefixes_with(learned_prefixes(edited, 0, len(edited))) != self._prefixes

    def relink(self) -> None:
        if self._unlinked is not None:
            self._link(self._unlinked)

    def _recut(self, first: int, stop: int, replacement: list[str]) -> tuple[int, int, list[Statement]]:
        """Replaces lines, and returns the range of statements that changed, with their successors."""
        statements, lines = self.statements, self.lines
        start, end = self.index_at(first - 1), self.index_at(stop - 1) + 1
        while start and not is_anchor(lines[statements[start].line], self._prefixes):
            start -= 1
        while end < len(statements) and not is_anchor(lines[statements[end].line], self._prefixes):
            end += 1
        last_line = statements[end - 1].end_line + len(replacement) - (stop - first)
        lines[first:stop] = replacement
        new = cut(lines, statements[start].line, last_line, self._prefixes)
        same = 0
        while same < min(len(new), end - start) and _CONTENT(new[same]) == _CONTENT(statements[start + same]):
            same += 1
        start, new = start + same, new[same:]
        while new and start < end and _CONTENT(new[-1]) == _CONTENT(statements[end - 1]):
            new.pop()
            end -= 1
        return start, end, new

    def _unit_around(self, start: int, end: int, is_blank: bool) -> Unit | None:
        """The program in whose body these statements lie, if what follows them does not depend on them."""
        after = next((found for found in following(self.statements, end) if found.kind != "prose"), None)
        if not start or after is None or not (is_blank or after.kind in ("op", "close", "else")):
            return None
        index = bisect_right(self.units, self.statements[start - 1].line, key=lambda unit: unit.first.line)
        unit = self.units[index - 1] if index else None
        return unit if unit and self.statements[end].line <= unit.last.line else None


@lru_cache(maxsize=16)  # for the many findings that one statement may have
def _line_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in re.finditer("\n", text))]


def _ends_at(statements: Sequence[Statement], bounds: Bounds) -> tuple[object, ...]:
    """Bounds that edits elsewhere leave as they are, since they have statements in place of indexes."""
    return statements[bounds.start], statements[bounds.stop - 1], *bounds[2:]


def _ends_of(unit: Unit) -> tuple[object, ...]:
    return unit.first, unit.last, *unit.bounds[2:]


def _unlink(statements: Sequence[Statement]) -> None:
    for statement in statements:
        statement.op = statement.block = None


def _severity(unit: Unit, statement: Statement, is_pir_file: bool) -> Severity:
    """How grave a line's syntax error is: a hint if it has `...`, or if nothing claims it for a program."""
    is_claimed = unit.enclosed or is_pir_file or unit.first.details.call
    is_fault = statement is unit.header or (is_claimed and not statement.details.elided)
    return "error" if is_fault else "hint"


def _best_fits(run: Sequence[Statement]) -> list[Release]:
    telling = set(filter(catalog.varies, {statement.name for statement in run}))
    uses = Counter(
        OpUse(op.name, frozenset(op.entries.values), len(op.operands), len(op.results))
        for op in run
        if op.name in telling and not op.details.syntax_error
    )
    return best_fits(uses)
