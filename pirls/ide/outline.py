"""The outline of a text file, and the ranges that fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, groupby
from typing import Literal, NamedTuple

from pirls.analysis.training import phases_of
from pirls.base.pacing import paced
from pirls.base.spans import Span
from pirls.base.wording import counted, shortened
from pirls.dialects.placement import original_name
from pirls.dialects.roles import NAMED_OPS
from pirls.documents.logs.contents import Run, dumps_of
from pirls.documents.logs.dump import Dump
from pirls.ir.operations import Block, Operation, Value, best_type
from pirls.ir.problems import NAME
from pirls.text.linking.linker import Unit
from pirls.text.parsing.statements import Statement
from pirls.text.source import TextSource

Kind = Literal["program", "change", "group", "input", "output", "parameter", "control", "layer"]

# The kind of symbol that an op is, and the attribute that names it.
_NAMED_OPS: dict[str, tuple[Kind, str]] = {**NAMED_OPS, "builtin.constant": ("parameter", "value")}
_GROUPS = {"input": "Inputs", "output": "Outputs", "parameter": "Parameters"}
_FEWEST_HIDDEN = 8  # an editor may close a fold of parameters unasked, and a few are not in the way
_LONGEST_NAME = 120
_DEEPEST_LAYER = 32


@dataclass
class Symbol:
    name: str
    kind: Kind
    span: Span
    selection: Span
    detail: str = ""
    children: list["Symbol"] = field(default_factory=list)


class Fold(NamedTuple):
    line: int
    last_line: int
    kind: Literal["region", "comment", "parameters"]


def outline(source: TextSource, changing_runs: Sequence[Run] = ()) -> list[Symbol]:
    marked = {dump.number for run in changing_runs if (dump := _own_dump(run))}
    dumps = zip(source.units, dumps_of(source), strict=True)
    programs = [_Outliner(source, unit).program(dump, dump.number in marked) for unit, dump in dumps]
    return programs[0].children if len(programs) == 1 else programs


def _own_dump(run: Run) -> Dump | None:
    """Where a log has only the dumps before passes, the one after a pass bears the next one's name."""
    return run.after if run.ended else run.before


def _dump_name(dump: Dump, is_changed: bool) -> str:
    if (heading := dump.heading) is None:
        return f"Program {dump.number}" + (f": {dump.title}" if dump.title else "")
    name = shortened(heading.name + (f" on {heading.anchor}" if heading.anchor else ""), _LONGEST_NAME)
    return f"{name} ({heading.moment}{' its change' if is_changed else ''})"


def folds(source: TextSource) -> list[Fold]:
    """A closing brace stays in view, so that `} else {` can start a fold of its own."""
    found = [Fold(unit.first.line, _last_inner_line(unit.last), "region") for unit in source.units]
    for unit in source.units:
        for block, (first, last) in _block_bounds(source, unit).items():
            if block is not unit.program.block:
                found.append(Fold(first.end_line - 1, _last_inner_line(last), "region"))
    for kind, grouped in groupby(paced(source.statements), _run_kind):
        if kind:
            run = list(grouped)
            is_few = kind == "parameters" and len(run) < _FEWEST_HIDDEN
            found.append(Fold(run[0].line, run[-1].end_line - 1, "region" if is_few else kind))
    # An editor keeps one fold for a line.
    longest = {fold.line: fold for fold in sorted(found) if fold.last_line > fold.line}
    return list(longest.values())


def _run_kind(statement: Statement) -> Literal["comment", "parameters"] | None:
    if statement.name in ("builtin.parameter", "builtin.constant"):
        return "parameters"
    return "comment" if statement.kind != "op" and statement.text.lstrip().startswith("//") else None


def _last_inner_line(last: Statement) -> int:
    return last.line - 1 if last.kind in ("close", "else") else last.end_line - 1


def _block_bounds(source: TextSource, unit: Unit) -> dict[Block, tuple[Statement, Statement]]:
    """The statements that open and close each block. One that is never closed ends with its last."""
    bounds: dict[Block, tuple[Statement, Statement]] = {}
    opened: list[tuple[Block, Statement]] = []
    previous = unit.first
    for statement in paced(
        source.statements[source.index_at(unit.first.line) : source.index_at(unit.last.line) + 1]
    ):
        block = statement.block
        if block and not (opened and opened[-1][0] is block):
            while opened and opened[-1][0] not in (block, block.op.block):
                ended, first = opened.pop()
                bounds[ended] = first, statement if statement.kind in ("close", "else") else previous
            if not opened or opened[-1][0] is not block:
                opened.append((block, statement))
        previous = statement
    return bounds | {block: (first, previous) for block, first in opened}


def _text_of(op: Operation, attribute: str) -> str:
    found = op.attributes.get(attribute)
    return found.value.strip() if found and isinstance(found.value, str) else ""


def _joined(first: Span, last: Span) -> Span:
    return Span(*first[:2], *max(first[2:], last[2:]))


def _group(name: str, members: list[Symbol], detail: str = "") -> Symbol:
    span = _joined(members[0].span, members[-1].span)
    return Symbol(name, "group", span, members[0].selection, detail, members)


class _Outliner:
    def __init__(self, source: TextSource, unit: Unit) -> None:
        self._source = source
        self._unit = unit
        self._bounds = _block_bounds(source, unit)

    def program(self, dump: Dump, is_changed: bool) -> Symbol:
        program, first = self._unit.program, self._span(self._unit.first)
        ops = list(program.walk())
        named = [self._named(op) for op in paced(ops) if original_name(op) in _NAMED_OPS]
        children = [
            _group(title, members, str(len(members)))
            for kind, title in _GROUPS.items()
            if (members := [symbol for symbol in named if symbol.kind == kind])
        ]
        for group in children:
            # Editors sort by position. A span from here to the members would claim every op between.
            if group.children[0].kind != "parameter":
                group.span = group.selection = Span(*first[:2], *first[:2])
        phases = phases_of(program.block.ops, self._unit.table)
        children += [self._phase(*each) for each in phases.items()] or self._body(program.block.ops, ())
        span = _joined(first, self._span(self._unit.last))
        detail = counted(len(ops), "op") + (f", program {dump.number}" if dump.heading else "")
        kind: Kind = "change" if is_changed else "program"
        return Symbol(_dump_name(dump, is_changed), kind, span, first, detail, children)

    def _phase(self, name: str, ops: Sequence[Operation]) -> Symbol:
        ops = [*dropwhile(lambda op: original_name(op) in _NAMED_OPS, ops)] or ops  # those have their groups
        span, selection = (
            _joined(self._whole(ops[0]), self._whole(ops[-1])),
            self._source.locate(ops[0], NAME),
        )
        return Symbol(name, "group", span, selection, counted(len(ops), "op"), self._body(ops, ()))

    def _span(self, statement: Statement) -> Span:
        return self._source.span(statement, (statement.indent, len(statement.text)))

    def _whole(self, op: Operation) -> Span:
        span = self._span(self._unit.statements[op])
        ends = [self._bounds[b][1] for b in op.blocks() if b in self._bounds]
        return _joined(span, self._span(ends[-1])) if ends else span

    def _named(self, op: Operation) -> Symbol:
        kind, attribute = _NAMED_OPS[original_name(op)]
        values: Sequence[Value | None] = op.operands if kind == "output" else op.results
        value = values[0] if values else None
        name = shortened(_text_of(op, attribute) or (value.label if value else op.name), _LONGEST_NAME)
        detail = str(best_type(value) or "") if value else ""
        return Symbol(name, kind, self._whole(op), self._source.locate(op, NAME), detail)

    def _body(self, ops: Sequence[Operation], outer: Sequence[str]) -> list[Symbol]:
        """Layers and control flow. An op that names no layer does not end the one around it."""
        symbols: list[Symbol] = []
        layers: list[tuple[str, Symbol]] = []
        for op in paced(ops):
            path = [name for name in _text_of(op, "struct_name").split("/") if name.strip()][:_DEEPEST_LAYER]
            if original_name(op) in _NAMED_OPS or not (path or op.regions):
                continue
            if path[: len(outer)] == list(outer):
                path = path[len(outer) :]
            span = self._whole(op)
            for depth, name in enumerate(path):
                if depth == len(layers) or layers[depth][0] != name:
                    del layers[depth:]
                    layer = Symbol(
                        shortened(name, _LONGEST_NAME), "layer", span, self._source.locate(op, NAME)
                    )
                    (layers[-1][1].children if layers else symbols).append(layer)
                    layers.append((name, layer))
                layers[depth][1].span = _joined(layers[depth][1].span, span)
            del layers[len(path) :]
            if op.regions:
                (layers[-1][1].children if layers else symbols).append(self._control(op, [*outer, *path]))
        return symbols

    def _control(self, op: Operation, layer: Sequence[str]) -> Symbol:
        name = shortened(op.name.strip(), _LONGEST_NAME) or "region"
        detail = shortened(", ".join(result.label for result in op.results), _LONGEST_NAME)
        children = list(self._regions(op, layer))
        return Symbol(name, "control", self._whole(op), self._source.locate(op, NAME), detail, children)

    def _regions(self, op: Operation, layer: Sequence[str]) -> Iterator[Symbol]:
        blocks = op.blocks()
        for index, block in enumerate(blocks):
            inner = self._body(block.ops, layer)
            if inner and op.name == "pd_op.if":
                yield _group("else" if index else "then", inner)
            else:
                yield from inner
