"""Writes a document's program as text or JSON. The command line, the server and the API all come here."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from pirls.base.collector import collection_paused
from pirls.base.findings import Diagnostic, Error, Finding, in_file
from pirls.base.spans import START
from pirls.base.wording import EMPTY, counted
from pirls.dialects.releases import Release
from pirls.dialects.roles import PARAMETER
from pirls.documents.document import Document, Form
from pirls.documents.weights_record import RECORD_START, Record, find_record, record_of, spelled
from pirls.ir.problems import NAME, Problem, Refusal
from pirls.ir.program import Program

Style = Literal["exact", "paddle", "brief"]


class Converted(NamedTuple):
    text: str
    warnings: list[Finding]


def failure(path: str, errors: Iterable[Diagnostic]) -> Error:
    """The exception for errors in a file. Its message is the first of them."""
    findings = [in_file(path, error) for error in sorted(errors)]
    rest = f" (and {counted(len(findings) - 1, 'more error')})" if len(findings) > 1 else ""
    return Error(f"{findings[0]}{rest}", findings)


def no_program(document: Document) -> Diagnostic:
    cause = "holds no PIR program" if any(map(str.strip, document.source.lines)) else EMPTY
    return Diagnostic(START, "error", "program-count", f"the input {cause}")


def all_programs(document: Document, path: str) -> Sequence[Program]:
    """The document's programs, provided that there is one and that all could be read."""
    if errors := [error for error in document.source.errors() if error.severity == "error"]:
        raise failure(path, errors)
    programs = document.source.programs
    if not programs:
        raise failure(path, [no_program(document)])
    return programs


def sole_program(document: Document, path: str) -> Program:
    """The document's program, provided that all of it could be read and that there is no other."""
    programs = all_programs(document, path)
    if len(programs) > 1:
        span = document.source.locate(programs[1].module, NAME)
        message = f"expected one program, but found {len(programs):,}"
        advice = "; copy the one that you want to a file of its own"
        raise failure(path, [Diagnostic(span, "error", "program-count", message + advice)])
    return programs[0]


def convert(
    document: Document,
    path: str,
    *,
    to: Form,
    paddle: Release | None = None,
    style: Style = "exact",
    indent: bool = False,
    witness: Record | None = None,
) -> Converted:
    """`path` only names the document in findings. Lint findings never stop a conversion.

    `witness` tells the order of a text's weights file, if its own record does not.
    """
    source = document.source
    program = sole_program(document, path)
    warnings = source.errors()
    refuse_unread_ops(document, program, warnings, path)
    # Paddle's print leaves out whatever reading a print had to assume.
    if (source.form, to, style) != ("text", "text", "paddle") and style != "brief":
        warnings = [*warnings, *document.assumptions(program)]
    try:
        with collection_paused():
            text, problems = _written_for(document, program, paddle, _Output(to, style, indent))
    except Refusal as refusal:
        raise failure(path, map(document.place, refusal.problems)) from None
    warnings = document.adjusted([*warnings, *map(document.place, problems)])
    if errors := [warning for warning in warnings if warning.severity == "error"]:
        raise failure(path, errors)
    if (to, style) == ("text", "exact"):
        text += _record_line(document, program, witness)
    return Converted(text, [in_file(path, warning) for warning in sorted(warnings)])


def _record_line(document: Document, program: Program, witness: Record | None) -> str:
    from pirls.documents.tracing import record_in, relabelled
    from pirls.text.printer import printed_names

    if program.fragment or not any(op.name == PARAMETER for op in program.walk()):
        return ""
    label = printed_names(program, document.table(program)).__getitem__
    then = witness or record_in(document)
    if not then and document.source.form == "text" and (damaged := find_record(document.source.lines)):
        return f"{RECORD_START}{damaged[1][0]}\n"
    record = relabelled(then, document, program, label) if then else record_of(program, label)
    return f"{RECORD_START}{spelled(record)}\n" if record.marks else ""


def refuse_unread_ops(document: Document, program: Program, found: list[Diagnostic], path: str) -> None:
    """In a fragment such a line is only a hint, but writing the program would lose it."""
    if found and (broken := next((op for op in program.walk() if op.broken), None)):
        line = document.source.locate(broken, NAME).line
        if first := next((syntax_error for syntax_error in found if syntax_error.span.line >= line), None):
            raise failure(path, [first._replace(severity="error")])


class _Output(NamedTuple):
    form: Form
    style: Style
    indent: bool


def _written_for(
    document: Document, program: Program, target: Release | None, output: _Output
) -> tuple[str, list[Problem]]:
    if target is None:
        return _written(document, program, output)
    from pirls.transform.migration import migrate, refuse_obstacles

    if target.version == program.version:
        refuse_obstacles(program, target)  # a file can hold ops that are newer than its version
        return _written(document, program, output)
    migrated = migrate(program, target)
    try:
        text, warnings = _written(document, migrated.program, output)
    except Refusal as refusal:
        raise Refusal([*map(migrated.in_source, refusal.problems)]) from None
    return text, [*migrated.warnings, *map(migrated.in_source, warnings)]


def _written(document: Document, program: Program, output: _Output) -> tuple[str, list[Problem]]:
    table = document.table(program)
    # The writers are imported late because a run needs only one.
    if output.style == "brief":
        from pirls.documents.shapes import shapes_in
        from pirls.graph.brief import print_brief

        return print_brief(program, table, shapes_in(document, program)), []
    if output.form == "text":
        from pirls.text.printer import print_program

        text = print_program(program, table, exact=output.style == "exact")
        # In today's spelling and with braces, a fragment would be checked as a whole program.
        if program.fragment and any(found.severity == "error" for found in Document(text).diagnostics()):
            text = print_program(program, table, exact=output.style == "exact", elided=True)
        return text, []
    from pirls.serial.omissions import writing_warnings
    from pirls.serial.writer import write_json

    return write_json(program, table, indent=output.indent), [*writing_warnings(program, table)]
