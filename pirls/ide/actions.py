"""Edits that the editor offers for a range."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

from pirls.analysis.liveness import is_removable
from pirls.base.findings import Diagnostic
from pirls.base.spans import Edit, Span
from pirls.base.wording import shortened
from pirls.dialects.spelling import spell_entries
from pirls.documents.document import Document
from pirls.documents.fixing import edits_for
from pirls.documents.tracing import record_in, relabelled
from pirls.documents.weights_record import find_record, spelled
from pirls.ir.operations import Block, Operation
from pirls.ir.problems import AddAttributes, Part, Problem, Rename, Retype, SetAttributes
from pirls.ir.program import Program
from pirls.text.edits.renumbering import renumbering

if TYPE_CHECKING:
    from pirls.text.parsing.statements import Statement
    from pirls.text.source import TextSource

_MOST_STATEMENTS = 200  # of a selection, since the editor asks whenever it changes
_MOST_FIXES = 12  # of one op, since each may edit all of it


class Action(NamedTuple):
    title: str
    kind: Literal["quickfix", "refactor.rewrite"]
    edits: list[Edit]
    cures: Diagnostic | None = None
    is_safe: bool = False  # `--fix` would do it too


def actions_in(document: Document, span: Span, *, asked: bool = True) -> list[Action]:
    """The actions for a range. Those that read the whole program come only if the user `asked`."""
    if document.source.form != "text":
        pointed = document.source.part_at(span.line, span.column)
        return [*_fixes(document, pointed[:1], span)] if pointed else []
    source = document.source
    first = source.index_at(span.line)
    last = source.index_at(span.end_line - (span.end_column == 0 and span.end_line > span.line))
    statements = source.statements[first : min(last + 1, first + _MOST_STATEMENTS)]
    ops = [statement.op for statement in statements if statement.op]
    actions = [*_expansions(document, statements), *_fixes(document, ops, span)]
    if len(ops) == 1 and is_removable(ops[0], source.unit_of(ops[0]).table):
        title = f"Delete the unused {shortened(ops[0].name)}"
        actions.append(Action(title, "quickfix", [Edit(_whole_lines(source, ops[0]), "")]))
    block = next((statement.block for statement in statements if statement.block), None)
    if asked and block and (edits := _renumbering(document, source.unit_of(block.op).program)):
        actions.append(Action("Renumber values", "refactor.rewrite", edits))
    return actions


def _expansions(document: Document, statements: Sequence["Statement"]) -> Iterator[Action]:
    if not any(statement.details.is_short for statement in statements):
        return
    found = document.expansions()
    errors = {error.span.line: error for error in document.source.errors()}
    chosen = [statement for statement in statements if statement in found.edits]
    for statement in chosen[:_MOST_FIXES]:
        title = f"Expand {shortened(statement.name)}"
        yield Action(title, "quickfix", [found.edits[statement]], errors.get(statement.line), True)
    if chosen and len(found.edits) > 1:
        title = f"Expand all {len(found.edits):,} short ops"
        yield Action(title, "quickfix", found.all_edits(), errors.get(chosen[0].line))


def _renumbering(document: Document, program: Program) -> list[Edit]:
    """The weights record goes by the values' numbers, so it is renumbered too."""
    source = document.source
    edits, names = renumbering(source, program)
    then, found = record_in(document), find_record(source.lines)
    if edits and then and found and len(source.programs) == 1:
        record = relabelled(then, document, program, lambda value: names.get(value, value.label))
        line, spelling = found
        edits.append(Edit(Span(line, spelling.start(), line, spelling.end()), spelled(record)))
    return edits


def _fixes(document: Document, ops: Iterable[Operation], span: Span) -> Iterator[Action]:
    chosen = set(ops)
    for program in document.source.programs:
        fixable = (p for p in document.problems(program) if p.op in chosen and (p.fix or p.offers))
        for _, problems in groupby(fixable, lambda problem: problem.op):
            for problem in _nearest(document, [*problems], span):
                for fix in filter(None, (problem.fix, *problem.offers)):
                    choice = problem._replace(fix=fix)
                    if edits := edits_for(document, program, [choice]):
                        is_safe = fix is problem.fix
                        yield Action(_title(choice), "quickfix", edits, document.place(problem), is_safe)


def _nearest(document: Document, problems: list[Problem], span: Span) -> list[Problem]:
    def distance(problem: Problem) -> tuple[int, int]:
        place = document.place(problem).span
        return abs(place.line - span.line), max(place.column - span.column, span.column - place.end_column, 0)

    return problems if len(problems) <= _MOST_FIXES else nsmallest(_MOST_FIXES, problems, key=distance)


def _title(problem: Problem) -> str:
    match problem.fix, problem.part:
        case Rename(name), _:
            return f"Change to {name}"
        case AddAttributes(attributes), _:
            return f"Add {spell_entries(attributes)}"
        case SetAttributes(attributes), _:
            return f"Keep the type, and set {spell_entries(attributes)}"
        case Retype(type), Part("operand_type", int(index)) if value := problem.op.operands[index]:
            return f"Use {value.label} as {type}"
        case Retype(type), _:
            return f"Change the type to {shortened(str(type))}, and update what follows from it"
    return ""


def _whole_lines(source: "TextSource", op: Operation) -> Span:
    """The op's lines, with those of its regions."""
    first = last = source.unit_of(op).statements[op]
    for index in range(source.index_at(first.line) + 1, len(source.statements) if op.regions else 0):
        statement = source.statements[index]
        if _is_inside(statement.block, op) or (statement.kind == "close" and _is_inside(last.block, op)):
            last = statement
        elif statement.kind not in ("blank", "symbolic"):
            break
    return Span(first.line, 0, last.end_line, 0)


def _is_inside(block: Block | None, op: Operation) -> bool:
    while block and block.op is not op:
        block = block.op.block
    return block is not None
