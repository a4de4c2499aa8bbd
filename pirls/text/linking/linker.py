"""Joins a run of statements into a program: nests its regions and binds its values."""

from collections.abc import Sequence
from itertools import islice

from pirls.base.findings import BadSyntax
from pirls.base.wording import counted
from pirls.dialects.op_table import OpTable
from pirls.dialects.releases import Release
from pirls.ir.operations import MAX_NESTING, Argument, Block, Operation, Region, Value
from pirls.ir.program import Program
from pirls.text.lines.boundaries import Bounds, following, is_titled_brace
from pirls.text.lines.splitting import OP_START, syntax_error_of
from pirls.text.linking.building import build_op, loop_input_types, typed_attributes
from pirls.text.parsing.statements import NO_DETAILS, NO_ENTRIES, Statement, WrittenArgument

ARGUMENT_KINDS = ("arguments", "keywords", "keyword")


class Unit:
    """A program, and what ties it to its text."""

    def __init__(self, program: Program, table: OpTable, run: Sequence[Statement], bounds: Bounds) -> None:
        self.program = program
        self.table = table
        self.first, self.last = run[0], run[-1]
        self.header = bounds.header
        program.origin = "exact" if bounds.header else "print"
        self.fits: Sequence[Release] = ()  # the releases that fit best, if nothing stated one
        unusual = [
            statement for statement in run if statement.details is not NO_DETAILS or not statement.name
        ]
        self.is_pre_3_0 = any(statement.details.is_pre_3_0 for statement in unusual)
        # A line whose meaning hangs on others, which an edit elsewhere may therefore change.
        self.has_loose_line = any(self.may_end_at(found) for found in unusual if found is not self.first)
        self.well_nested = bounds.balanced
        self.statements: dict[Operation | Argument, Statement] = {program.module: run[0]}
        self.syntax_errors: dict[Statement, BadSyntax] = {}
        self.blamed: set[Statement] = set()  # for a fault of nesting
        self.bounds = bounds
        # Without both braces, nothing says where the program ends and other text begins.
        self.enclosed = bounds.opened and not bounds.cut_short
        self._is_bare = bounds.balanced and not (self.first.prefix or self.last.prefix)
        # A region's braces are not its program's.
        is_region = bounds.executed and len(run) > 2 and run[-2].name == "cf.yield"
        self._is_partial = not self.enclosed or is_region or self.is_pre_3_0
        self._elisions = 0
        self.count_elisions(sum(statement.details.elided for statement in unusual))

    def count_elisions(self, more: int) -> None:
        self._elisions += more
        self.program.fragment = self._is_partial or self._elisions > 0

    def may_end_at(self, statement: Statement) -> bool:
        """Whether the lines after this one decide if it opens the next program."""
        return is_titled_brace(statement) and statement.margin <= self.first.margin

    def check_prefix(self, statement: Statement) -> None:
        """Reports what looks like a log's prefix on a line, if the program's braces have none."""
        if self._is_bare and statement.kind not in ("elision", "prose"):
            message = "expected an op or `//`; the program's other lines have no such prefix"
            self.syntax_errors[statement] = BadSyntax(message, 0, statement.prefix)

    def check_last_brace(self) -> None:
        """Reports an op on the line of the last brace, where it would be lost. Other text there is fine."""
        if self.last.details.syntax_error and OP_START.search(self.last.text):
            self.syntax_errors[self.last] = self.last.details.syntax_error

    def substitute(self, old: Statement, new: Statement) -> None:
        """Puts a new statement in the place of a brace or the header."""
        new.block = old.block
        self.syntax_errors.pop(old, None)
        if old is self.first:
            self.first = self.statements[self.program.module] = new
            # Its margin may differ. Each loose line is prose, and so has an error.
            self.has_loose_line |= any(map(self.may_end_at, self.syntax_errors))
        elif old is self.last:
            self.last = new
        elif old is self.header:
            self.header, self.bounds = new, self.bounds._replace(header=new)

    def add_op(self, statement: Statement, block: Block) -> Operation:
        """Makes the statement's op, which is not yet among the block's."""
        if syntax_error := build_op(statement, self.table, self.is_pre_3_0, self.program.trainable):
            self.syntax_errors[statement] = syntax_error
        op = statement.op
        assert op
        op.block = block
        self.statements[op] = statement
        return op

    def is_short(self, statement: Statement) -> bool:
        """Whether a statement is a short op to expand. In a log or a file that is cut short, it is damage."""
        is_whole = self.bounds.balanced or (self.bounds.alone and not self.bounds.opened)
        is_read = self.syntax_errors.get(statement) is statement.details.syntax_error
        return statement.details.is_short and is_whole and is_read and not statement.prefix

    def short_ops(self) -> list[Statement]:
        return sorted(filter(self.is_short, self.syntax_errors), key=lambda statement: statement.line)

    def line_of(self, value: Value) -> int:
        return self.statements[value if isinstance(value, Argument) else value.op].line


class Linker:
    """Fills a unit's program from its statements."""

    def __init__(self, unit: Unit, statements: Sequence[Statement], bounds: Bounds) -> None:
        self._unit = unit
        self._statements = statements
        self._bounds = bounds
        self._scope = unit.program.scope
        self._open = [unit.program.block]
        self._too_deep = 0  # regions that were opened past the limit, whose ops join the deepest block
        self._previous = bounds.start  # the last statement that says something
        self._closed = False
        self._regrouped: list[Operation] = []  # the ops that say how their blocks make regions

    def run(self) -> None:
        start, stop, opened, balanced, *_ = self._bounds
        self._statements[start].block = self._open[0]
        for index in range(start + opened, stop - balanced):
            statement = self._statements[index]
            if not balanced and statement.kind in ("op", "close", "else"):
                self._close_by_indentation(statement)
            if statement.kind == "op":
                self._op(statement, index)
            elif statement.kind not in ("blank", "header", "symbolic"):
                self._structure(statement)
            if statement.prefix:
                self._unit.check_prefix(statement)
            statement.block = self._open[-1]
            if statement.kind not in ("blank", "header"):
                self._previous = index
        last = self._statements[stop - 1]
        if balanced:
            self._unit.check_last_brace()
        if self._bounds.cut_short:
            self._blame(last, "this dump is cut short: it has no closing `}`")
        elif opened and not balanced and not self._closed:
            self._missing_brace("the program" if len(self._open) == 1 else self._holder())
        while len(self._open) > 1:
            self._close()
        for op in self._regrouped:
            self._regroup(op, self._unit.statements[op])

    def _holder(self) -> str:
        return f"the region of `{self._open[-1].op.name}`"

    def _blame(self, statement: Statement, message: str) -> None:
        self._unit.well_nested = False
        self._unit.blamed.add(statement)
        whole = BadSyntax(message, min(statement.indent, len(statement.text)), len(statement.text))
        self._unit.syntax_errors.setdefault(statement, whole)

    def _missing_brace(self, what: str) -> None:
        if not self._unit.program.fragment:
            where = self._statements[min(self._previous + 1, len(self._statements) - 1)]
            self._blame(where, f"expected `}}` to close {what}")

    def _close_by_indentation(self, statement: Statement) -> None:
        """Closes the regions that the indentation shows to have ended, where some brace is missing."""
        while len(self._open) > 1:
            block = self._open[-1]
            margin = self._unit.statements[block.op].margin
            indented = not block.ops or self._unit.statements[block.ops[0]].margin > margin
            ended = statement.margin < margin or (statement.kind == "op" and statement.margin == margin)
            yielded = statement.kind == "op" and block.ops and block.ops[-1].name == "cf.yield"
            if not (ended and (indented or yielded)):
                return
            self._missing_brace(self._holder())
            self._close()

    def _op(self, statement: Statement, index: int) -> None:
        block = self._open[-1]
        op = self._unit.add_op(statement, block)
        block.ops.append(op)
        self._scope.bind(op, statement.operands)
        for value in op.results:
            self._scope.define(value)
        details = statement.details
        if details is NO_DETAILS:
            return
        if details.blocks is not None:
            self._regrouped.append(op)
        if details.form == "generic":
            return
        if details.form == "loop" and not op.types_are_stated:
            for value, type in zip(op.results, loop_input_types(op), strict=False):
                value.type = type
        after = next(following(self._statements, index + 1), None)
        if not details.opens and (after is None or after.kind != "open"):
            end = len(statement.text.rstrip())
            syntax_error = BadSyntax(f"expected `{{` to open the region of `{op.name}`", end - 1, end)
            self._unit.syntax_errors.setdefault(statement, syntax_error)
            self._unit.well_nested = False
        self._open_region(op, statement)

    def _open_region(self, op: Operation, statement: Statement) -> None:
        if len(self._open) > MAX_NESTING:
            if not self._too_deep:
                self._blame(statement, f"regions are nested more than {MAX_NESTING} deep")
            self._too_deep += 1
            return
        self._open.append(Block(op))
        op.regions = (*op.regions, Region([self._open[-1]]))

    def _close(self) -> None:
        if self._too_deep:
            self._too_deep -= 1
            return
        op = self._open.pop().op
        if (
            op.name == "pd_op.if"
            and len(op.regions) == 1
            and self._unit.statements[op].details.form == "branch"
        ):
            op.regions = (*op.regions, Region([Block(op)]))

    def _structure(self, statement: Statement) -> None:
        block, previous = self._open[-1], self._statements[self._previous]
        if statement.details.syntax_error or statement.kind == "prose":
            self._unit.syntax_errors[statement] = syntax_error_of(statement)
        match statement.kind:
            case "open" if previous.details.form != "generic" and not previous.details.opens:
                pass
            case "open" if block.ops and previous.kind in ("op", "close", "symbolic"):
                self._open_region(block.ops[-1], statement)
            case "open":
                self._blame(statement, "this `{` follows no op")
                self._open_region(Operation(""), statement)
                self._unit.statements[self._open[-1].op] = statement
            case "close" if len(self._open) > 1:
                self._close()
            case "close":
                self._outer_close(statement)
            case "else" if len(self._open) > 1 and not self._too_deep:
                has_two = block.op.name == "pd_op.if" or (
                    block.op.name == "pd_op.while" and self._unit.is_pre_3_0
                )
                if (not has_two and not block.op.broken) or len(block.op.regions) > 1:
                    self._blame(statement, "`else` can only follow the first region of a `pd_op.if`")
                self._open.pop()
                self._open_region(block.op, statement)
            case "else":
                self._unit.has_loose_line = True
                if not self._unit.program.fragment and not self._too_deep:
                    self._blame(statement, "this `else` follows no `pd_op.if`")
            case "elision" if "ops" not in block.op.elided:
                block.op.elided += ("ops",)
            case kind if kind in ARGUMENT_KINDS:
                self._arguments(statement, block)

    def _outer_close(self, statement: Statement) -> None:
        first = self._unit.first
        is_last = statement is self._unit.last
        if self._bounds.opened and is_last:
            self._closed = True
        elif self._bounds.opened:
            self._blame(statement, "this `}` closes nothing")
        elif (
            is_last
            and self._bounds.alone
            and statement.margin < first.margin + (self._unit.header is not None)
            and (self._unit.header or "%0" in first.results)
        ):
            # A whole program that lost its first brace, rather than the end of one that was cut.
            self._unit.enclosed = True
            before = self._statements[max(self._bounds.start - 1, 0)]
            self._blame(first if before.text.strip() else before, "expected `{` to open the program")

    def _arguments(self, statement: Statement, block: Block) -> None:
        if block.ops:
            if statement.kind == "keyword":
                self._blame(statement, "expected an op; its results go in parentheses, as in `(%1) = …`")
                return
            self._blame(statement, "a block's arguments go before its first op")
        is_loop = self._unit.statements[block.op].details.form == "loop" and statement.kind == "arguments"
        inputs = iter(loop_input_types(block.op)[len(block.arguments) :] if is_loop else ())
        salvaged = (WrittenArgument(name, NO_ENTRIES, None, None) for name in statement.results)
        for written in (*statement.details.arguments, *salvaged):
            argument = Argument(written.name, written.type, block, written.keyword)
            assumed = next(inputs, None)
            argument.type = written.type or assumed
            argument.attributes = typed_attributes(
                self._unit.table, "", written.entries, self._unit.is_pre_3_0
            )
            block.arguments.append(argument)
            self._unit.statements[argument] = statement
            self._scope.define(argument)
        if statement.details.elided:
            block.op.elided += ("regions",)
        if statement.details.syntax_error:
            block.op.broken = True

    def _regroup(self, op: Operation, statement: Statement) -> None:
        sizes = statement.details.blocks or ()
        blocks = op.blocks()
        if sum(sizes) != len(blocks) or any(size < 0 for size in sizes):
            self._blame(statement, f"`blocks` must add up to the op's {counted(len(blocks), 'block')}")
        else:
            remaining = iter(blocks)
            op.regions = tuple(Region(list(islice(remaining, size))) for size in sizes)
