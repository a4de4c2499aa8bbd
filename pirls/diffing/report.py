"""A comparison, for a terminal."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from pirls.analysis.layers import layer_path
from pirls.base.wording import counted, visible
from pirls.dialects.op_table import OpTable
from pirls.dialects.spelling import spell_attribute, spell_name, spell_type
from pirls.diffing.comparison import Changed, Comparison, Difference, aligned_printers
from pirls.diffing.rewrites import rewrites_in
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Operation
from pirls.ir.program import Program
from pirls.ir.types import Type
from pirls.text.printer import Printer

Paint = Callable[[str, str], str]  # (text, role) to text
_SIGNS = {"removed": "-", "added": "+", "changed": "~"}


class _LinePrinter(Printer):
    """Names every value, but spells an op only when its line is asked for, since a report shows few."""

    def __init__(self, program: Program, table: OpTable, exact: bool) -> None:
        super().__init__(program, table, exact)
        self._indents: dict[Operation, str] = {}  # of the ops that are not spelled yet

    def _op(self, op: Operation, indent: str) -> None:
        if op.regions:
            super()._op(op, indent)
            return
        for value in (*op.results, *op.operands):
            self.name(value)
        self.line_of[op], self._indents[op] = len(self.lines), indent
        self.lines.append("")

    def line(self, op: Operation) -> str:
        if op in self._indents:
            place = self.line_of[op]
            super()._op(op, self._indents.pop(op))
            self.lines[place], self.line_of[op] = self.lines.pop(), place
        return super().line(op)


def tally(comparison: Comparison) -> str:
    removed, added, changed = len(comparison.removed), len(comparison.added), len(comparison.changed)
    kernels = "its kernel" if comparison.lowered == 1 else "their kernels"
    paired = f"{counted(comparison.lowered, 'op')} paired with {kernels}; " if comparison.lowered else ""
    return f"{paired}{counted(removed, 'op')} removed, {added:,} added, {changed:,} changed"


def render(
    comparison: Comparison, before_table: OpTable, after_table: OpTable, paint: Paint
) -> Iterator[str]:
    """The report's lines, with their ends. Values are numbered as in `aligned_texts`."""
    if comparison.equal:
        return
    report = _Report(
        comparison, *aligned_printers(comparison, before_table, after_table, _LinePrinter), paint
    )
    yield from (f"{line}\n" for line in report.lines())


def render_brief(
    comparison: Comparison, before_table: OpTable, after_table: OpTable, paint: Paint
) -> Iterator[str]:
    """Like `render`, with its own tally, since it shows fewer ops."""
    from pirls.analysis.sizes.table import Sizes
    from pirls.diffing.briefly import briefly
    from pirls.graph.brief import BriefPrinter
    from pirls.graph.shapes import Shapes

    printers = aligned_printers(comparison, before_table, after_table, BriefPrinter)
    shown = briefly(comparison, *printers)
    for printer, program in zip(printers, (comparison.before, comparison.after), strict=True):
        printer.shapes = Shapes(None if shown.equal else Sizes(program, printer.table))
    yield from (f"{line}\n" for line in _Report(shown, *printers, paint, _forebears(comparison)).lines())
    yield "only what the brief style leaves out differs\n" if shown.equal else f"{tally(shown)}\n"


def _forebears(comparison: Comparison) -> dict[Operation, Operation]:
    """For each new op without a layer, the first op with one that a pass made it from."""
    places = {op: place for place, op in enumerate(comparison.before.walk())}
    found = {}
    for rewrite in rewrites_in(comparison):
        if first := min(filter(layer_path, rewrite.before), key=places.__getitem__, default=None):
            found.update({op: first for op in rewrite.after if not layer_path(op)})
    return found


def _spellings(before: Attribute | Type | None, after: Attribute | Type | None) -> list[str]:
    """Both sides as Paddle prints them, unless that hides the difference."""

    def spell(thing: Attribute | Type | None, exact: bool) -> str:
        if isinstance(thing, Attribute):
            return spell_attribute(thing, exact, thing.kind if same_kind else "")
        return "(absent)" if thing is None else spell_type(thing, exact)

    same_kind = before is not None and after is not None and before.kind == after.kind
    exact = spell(before, False) == spell(after, False)
    return [spell(before, exact), spell(after, exact)]


class _Report:
    def __init__(
        self,
        comparison: Comparison,
        before: Printer,
        after: Printer,
        paint: Paint,
        forebears: Mapping[Operation, Operation] | None = None,
    ) -> None:
        """An op with a forebear in the first program stands under that op's heading."""
        self._comparison, self._forebears = comparison, forebears or {}
        self._before, self._after = before, after
        self._paint = paint

    def lines(self) -> Iterator[str]:
        """The lines, in the first program's order. An added op follows what it replaces or uses."""
        comparison, before = self._comparison, self._before
        places = self._places_of_added()
        ordered: list[tuple[int, int, Printer, Operation, Changed | None]] = [
            *((before.line_of[op], 0, before, op, None) for op in comparison.removed),
            *((before.line_of.get(c.before, 0), 0, self._after, c.after, c) for c in comparison.changed),
            *((places[op], 1, self._after, op, None) for op in comparison.added),
        ]
        heading = ""
        for _, _, printer, op, changed in sorted(ordered, key=lambda entry: entry[:2]):
            own = before.heading(self._forebears[op]) if op in self._forebears else printer.heading(op)
            if own not in ("", heading):
                heading = own
                yield self._paint(heading, "margin")
            if changed:
                yield from self._changed(changed)
            else:
                yield self._line("removed" if printer is before else "added", printer, op)

    def _places_of_added(self) -> dict[Operation, int]:
        comparison, line_of = self._comparison, self._before.line_of
        added, removed = set(comparison.added), set(comparison.removed)
        ends: dict[int, int] = {}  # from an op's line to the last of the removed lines that follow it
        end = 0
        for op in reversed([comparison.before.module, *comparison.before.walk()]):
            line = line_of.get(op, 0)
            ends[line] = end or line
            end = ends[line] if op in removed else 0
        places: dict[Operation, int] = {}
        last = 0
        for op in comparison.after.walk():
            if op in comparison.partners:
                last = line_of[comparison.partners[op]]
            elif op in added:
                replaced = filter(None, map(comparison.namesakes.get, op.results))
                inputs = [places.get(value.op, 0) for value in op.operands if value]
                lines = [line_of.get(value.op, 0) for value in replaced]
                places[op] = last = ends[max([last, *inputs, *lines])]
        return places

    def _line(self, role: str, printer: Printer, op: Operation) -> str:
        text = printer.line(op) if op.block else "the program's block"
        return self._paint(f"{_SIGNS[role]} {visible(text)}", role)

    def _changed(self, changed: Changed) -> Iterator[str]:
        yield self._line("changed", self._after, changed.after)
        for difference in changed.differences:
            subject, old, new = map(visible, self._words(difference))
            yield f"      {subject}: {self._paint(old, 'removed')} -> {self._paint(new, 'added')}"

    def _words(self, difference: Difference) -> tuple[str, ...]:
        kind, key, old, new, argument = difference
        of_argument = f" of {self._before.name(argument)}" if argument else ""
        match kind:
            case "attribute":
                return spell_name(key, True) + of_argument, *_spellings(old, new)
            case "type":
                return f"type of {self._before.name(key)}", *_spellings(old, new)
            case "operand type":
                return f"type of operand {key + 1}", *_spellings(old, new)
            case "operand":
                return f"operand {key + 1}", self._before.name(old), self._after.name(new)
            case "argument":
                names = self._before.name(old), self._after.name(new)
                return (
                    ("block argument", names[0], "(absent)")
                    if old
                    else ("block argument", "(absent)", names[1])
                )
            case "block":
                return f"place{of_argument}", _block(self._before, old), _block(self._after, new)
            case "order":
                return f"in-place writes to {self._before.name(key)} before this op", str(old), str(new)
        return key + of_argument, str(old), str(new)


def _block(printer: Printer, place: tuple[Operation, int] | None) -> str:
    if place is None:
        return "top level"
    op, index = place
    results = f" ({', '.join(map(printer.name, op.results))})" if op.results else ""
    return f"block {index + 1} of {op.name}{results}"
