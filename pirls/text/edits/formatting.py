"""Formats programs by editing white space alone, so that whatever else was written stays as it is."""

from bisect import bisect_right
from collections.abc import Iterator

from pirls.base.findings import Diagnostic
from pirls.base.pacing import paced
from pirls.base.spans import Edit
from pirls.ir.operations import Block
from pirls.text.edits.spacing import Gap, gaps_to_change
from pirls.text.lines.boundaries import following
from pirls.text.linking.linker import Unit
from pirls.text.parsing.statements import Statement
from pirls.text.printer import INDENT
from pirls.text.source import TextSource

# Levels of indentation, counted from the ops of the block that is open after the statement.
_LEVELS = {"open": -1, "else": -1, "arguments": -1, "keyword": 1}


def obstacles(source: TextSource) -> list[Diagnostic]:
    """The errors that keep a file from being formatted."""
    return [error for error in source.errors() if error.severity == "error"]


def format_edits(source: TextSource, lines: range | None = None) -> list[Edit]:
    """The edits that format the statements on these lines, or all. A file with obstacles gets none."""
    if obstacles(source):
        return []
    lines = range(len(source.lines)) if lines is None else lines
    edits = []
    alone = _stands_alone(source)
    for statement in paced(
        source.statements[source.index_at(lines.start) : source.index_at(lines.stop - 1) + 1]
    ):
        unit = _unit_of(source, statement)
        # Paddle had another layout before 3.0.
        if unit is None or unit.is_pre_3_0 or statement.details.syntax_error:
            continue
        if statement.kind not in ("prose", "symbolic", "elision") and _is_bare(source, statement):
            gaps = _gaps(statement, _indentation(source, unit, statement, alone))
            edits += [Edit(source.span(statement, gap[:2]), gap[2]) for gap in gaps]
    return edits


def _unit_of(source: TextSource, statement: Statement) -> Unit | None:
    index = bisect_right(source.units, statement.line, key=lambda unit: unit.first.line)
    return source.units[index - 1] if index and statement.line <= source.units[index - 1].last.line else None


def _is_bare(source: TextSource, statement: Statement) -> bool:
    """Whether a log added nothing to the statement's lines, such as a prefix or colours."""
    return statement.text == "\n".join(source.lines[statement.line : statement.end_line])


def _gaps(statement: Statement, indentation: str | None) -> Iterator[Gap]:
    text = statement.text
    if not text.strip():
        if text:
            yield 0, len(text), ""
        return
    if indentation is not None and indentation != text[: statement.indent]:
        yield 0, statement.indent, indentation
    if statement.kind not in ("blank", "header"):
        yield from gaps_to_change(statement)


def _indentation(source: TextSource, unit: Unit, statement: Statement, alone: bool) -> str | None:
    """A statement's right indentation. None if braces do not pair up, since it then tells the nesting."""
    if not unit.well_nested or not _is_bare(source, unit.last):
        return None
    margin = "" if alone else unit.last.text[: unit.last.indent]
    if statement is unit.first or statement is unit.last:
        return margin
    block = statement.op.block if statement.op else statement.block
    return margin + INDENT * (_depth(block) + _LEVELS.get(statement.kind, 0))


def _stands_alone(source: TextSource) -> bool:
    """Whether the file is one bare program. A program among other text keeps its margin."""
    if len(source.units) != 1:
        return False
    first = next(found for found in following(source.statements, 0) if found.kind != "header")
    return first is source.units[0].first and first.kind == "open" and _is_bare(source, first)


def _depth(block: Block | None) -> int:
    return 1 + _depth(block.op.block) if block else 0
