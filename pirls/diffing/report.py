"""A comparison, for a terminal."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from pirls.base.wording import counted, visible
from pirls.dialects.op_table import OpTable
from pirls.dialects.spelling import spell_attribute, spell_name, spell_type
from pirls.diffing.comparison import Changed, Comparison, Difference, aligned_printers
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Operation
from pirls.ir.types import Type
from pirls.text.printer import Printer

Paint = Callable[[str, str], str]  # (text, role) to text
_SIGNS = {"removed": "-", "added": "+", "changed": "~"}


def tally(comparison: Comparison) -> str:
    removed, added, changed = len(comparison.removed), len(comparison.added), len(comparison.changed)
    kernels = "its kernel" if comparison.lowered == 1 else "their kernels"
    paired = f"{counted(comparison.lowered, 'op')} paired with {kernels}; " if comparison.lowered else ""
    return f"{paired}{counted(removed, 'op')} removed, {added:,} added, {changed:,} changed"


def render(
    comparison: Comparison, before_table: OpTable, after_table: OpTable, paint: Paint
) -> Iterator[str]:
    """Lines with their ends. Values are numbered as in `aligned_texts`."""
    if comparison.equal:
        return
    report = _Report(comparison, *aligned_printers(comparison, before_table, after_table, Printer), paint)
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
    yield from (f"{line}\n" for line in _Report(shown, *printers, paint).lines())
    yield "only what the brief style leaves out differs\n" if shown.equal else f"{tally(shown)}\n"


def _spellings(before: Attribute | Type | None, after: Attribute | Type | None) -> list[str]:
    """As Paddle prints them, unless that hides the difference."""

    def spell(thing: Attribute | Type | None, exact: bool) -> str:
        if isinstance(thing, Attribute):
            return spell_attribute(thing, exact, thing.kind if same_kind else "")
        return "(absent)" if thing is None else spell_type(thing, exact)

    same_kind = before is not None and after is not None and before.kind == after.kind
    exact = spell(before, False) == spell(after, False)
    return [spell(before, exact), spell(after, exact)]


class _Report:
    def __init__(self, comparison: Comparison, before: Printer, after: Printer, paint: Paint) -> None:
        self._comparison = comparison
        self._before, self._after = before, after
        self._paint = paint

    def lines(self) -> Iterator[str]:
        """In the first program's order. An added op follows what it replaces, or else what it uses."""
        comparison, before = self._comparison, self._before
        places = self._places_of_added()
        ordered: list[tuple[int, int, Printer, Operation, Changed | None]] = [
            *((before.line_of[op], 0, before, op, None) for op in comparison.removed),
            *((before.line_of.get(c.before, 0), 0, self._after, c.after, c) for c in comparison.changed),
            *((places[op], 1, self._after, op, None) for op in comparison.added),
        ]
        heading = ""
        for _, _, printer, op, changed in sorted(ordered, key=lambda entry: entry[:2]):
            if printer.heading(op) not in ("", heading):
                heading = printer.heading(op)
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
