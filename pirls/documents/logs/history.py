"""Follows an op through the dumps of a log, by chaining their comparisons."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pirls.base.pacing import paced
from pirls.dialects.placement import is_kernel
from pirls.dialects.roles import role_of
from pirls.diffing.comparison import Comparison, Difference, compare
from pirls.diffing.rewrites import Rewrite, rewrites_in
from pirls.documents.document import Document
from pirls.documents.logs.changes import is_repeated
from pirls.documents.logs.contents import Run, dumps_of, may_follow, runs_of
from pirls.documents.logs.dump import Dump
from pirls.documents.logs.lineage import is_scratch
from pirls.ir.operations import Operation, Value
from pirls.ir.program import Program

if TYPE_CHECKING:
    from pirls.text.source import TextSource

_BEFORE, _AFTER = 0, 1  # as the sides of a `Rewrite` are numbered


class Step(NamedTuple):
    """What one pass did to an op, to what it came from, or to what it became."""

    number: int | None  # None if the log does not announce the pass
    name: str | None
    before: list[Operation]
    after: list[Operation]
    differences: list[Difference]


class _Matching(NamedTuple):
    """How two dumps' ops belong together. Each pair has a table for the ops before, then for after."""

    partners: tuple[dict[Operation, Operation], dict[Operation, Operation]]
    rewrites: tuple[dict[Operation, list[Rewrite]], dict[Operation, list[Rewrite]]]
    lowers: bool


class _Link:
    """Two dumps, of which the second may have been made from the first."""

    def __init__(self, source: "TextSource", before: Dump, after: Dump, run: Run | None) -> None:
        self._source, self.dumps, self.run = source, (before, after), run

    @cached_property
    def matching(self) -> _Matching | None:
        """None if the dumps turn out to be of two programs."""
        before, after = (dump.program for dump in self.dumps)
        rewrites: list[Rewrite] = []
        if is_repeated(self._source, *self.dumps):
            earlier = dict(zip(after.walk(), before.walk(), strict=False))
        else:
            if self.run is None and (_anchor(self.dumps[1]) or not may_follow(self._source, *self.dumps)):
                return None
            comparison = compare(before, after, brief=True)
            earlier = comparison.partners
            if self.run is None and not _is_one_program(comparison):
                return None
            rewrites = rewrites_in(comparison)
        lowered = [
            Rewrite([old], [new], []) for new, old in earlier.items() if is_kernel(new) > is_kernel(old)
        ]
        tables: list[dict[Operation, list[Rewrite]]] = [defaultdict(list), defaultdict(list)]
        for rewrite in (*rewrites, *lowered):
            for table, ops in zip(tables, (rewrite.before, rewrite.after), strict=True):
                for op in ops:
                    table[op].append(rewrite)
        later = {old: new for new, old in earlier.items()}
        return _Matching((later, earlier), (tables[0], tables[1]), bool(lowered))


def _is_one_program(comparison: Comparison) -> bool:
    """Whether most ops stayed. Lowering may add any number of copies and changes of layout."""
    kept = len(comparison.partners) - 1  # the modules are always partners
    return kept > len(comparison.removed) and (kept > len(comparison.added) or comparison.lowered > 0)


def _anchor(dump: Dump) -> str:
    return dump.heading.anchor if dump.heading else ""


class History:
    """Two dumps are compared when an op is first followed across them."""

    def __init__(self, source: "TextSource") -> None:
        self._source = source
        self._links: tuple[dict[Program, _Link], dict[Program, _Link]] = {}, {}  # by the program on each side
        self._fed: dict[Program, set[Operation]] = {}
        runs = runs_of(source)
        for run in runs:
            if run.before and run.after:
                self._link(run.before, run.after, run)
        results = {run.after.program for run in runs if run.after}
        latest: dict[str, Dump] = {}
        for dump in dumps_of(source):
            if not (dump.cut_short or is_scratch(dump.program)):
                previous, latest[_anchor(dump)] = latest.get(_anchor(dump)), dump
                if previous and previous.program not in self._links[_BEFORE] and dump.program not in results:
                    self._link(previous, dump, None)

    def _link(self, before: Dump, after: Dump, run: Run | None) -> None:
        link = _Link(self._source, before, after, run)
        self._links[_BEFORE][before.program] = self._links[_AFTER][after.program] = link

    def line_of(self, op: Operation) -> int:
        return self._source.unit_of(op).statements[op].line

    def earlier(self, op: Operation) -> list[Step]:
        """The steps that led to the op, in the log's order."""
        return list(self._steps(op, _AFTER))[::-1]

    def later(self, op: Operation) -> list[Step]:
        return list(self._steps(op, _BEFORE))

    def _steps(self, start: Operation, side: int) -> Iterator[Step]:
        """The steps away from the dump of `start`, which is on this side of the first pass."""
        ops, program = {start}, self._source.unit_of(start).program
        while ops and (link := self._links[side].get(program)) and (matching := link.matching):
            partners, table = matching.partners[side], matching.rewrites[side]
            in_order = paced(self._in_order(ops))
            rewrites = {id(each): each for op in in_order for each in table.get(op, ())}.values()
            before = self._in_order(op for each in rewrites for op in each.before)
            after = self._in_order(op for each in rewrites for op in each.after)
            if rewrites:
                run, differences = link.run, [found for each in rewrites for found in each.differences]
                name = run.name if run else "lowering" if matching.lowers else None
                yield Step(run.number if run else None, name, before, after, differences)
            program = link.dumps[1 - side].program
            ops = {partners[op] for op in ops if op in partners}.union((after, before)[side])
            if len(ops) > 1:  # a fusion may add a dozen ops that only prepare its weights
                ops = ops & self._fed_ops(program) or ops

    def _fed_ops(self, program: Program) -> set[Operation]:
        """The ops that depend on the program's inputs."""
        if program not in self._fed:
            fed: set[Operation] = set()
            for op in paced(program.walk()):
                reads = (type(value) is not Value or value.op in fed for value in op.operands if value)
                if role_of(op) == "input" or op.regions or any(reads):
                    fed.add(op)
            self._fed[program] = fed
        return self._fed[program]

    def _in_order(self, ops: Iterable[Operation]) -> list[Operation]:
        return sorted({*ops}, key=self.line_of)


def history_of(document: Document) -> History | None:
    """The history of a text's dumps, which is kept until the next edit."""
    if document.history is None and document.source.form == "text":
        document.history = History(document.source)
    return document.history


def op_on_line(document: Document, line: int) -> Operation | None:
    source = document.source
    if source.form == "json" or not 0 <= line < len(source.lines):
        return None
    op = source.statements[source.index_at(line)].op
    return op if op and op.block else None
