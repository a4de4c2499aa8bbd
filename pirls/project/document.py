"""One file's content, in either form, with its diagnostics kept up to date."""

import re
from typing import Literal, NamedTuple

from pirls.dialects.op_table import Declarations, OpTable, op_table
from pirls.dialects.releases import Release, release_of_version
from pirls.ir.findings import Diagnostic, Problem, Span
from pirls.ir.program import Program
from pirls.ir.source import Source, collection_paused
from pirls.lint.checker import Checker

Form = Literal["text", "json"]
# A program's text opens with a brace too, but no quote follows it.
_JSON_START = re.compile(r'\s*\{\s*"')


class Options(NamedTuple):
    """What reading and checking need to know beyond the content."""

    from_paddle: Release | None = None  # the release that printed the text
    paddle: Release | None = None  # the target
    declarations: Declarations = ()


def form_of(text: str) -> Form:
    return "json" if _JSON_START.match(text) else "text"


def _read(text: str, form: Form, options: Options) -> Source:
    # Imported here, since each form's reader is slow to import and few runs need both.
    if form == "json":
        from pirls.serial.source import JsonSource

        return JsonSource(text)
    from pirls.text.source import TextSource

    return TextSource(text, options.from_paddle, options.paddle, options.declarations)


class Document:
    def __init__(self, text: str, options: Options | None = None, form: Form | None = None) -> None:
        self.options = options or Options()
        with collection_paused():
            self.source = _read(text, form or form_of(text), self.options)
        self._checkers: dict[Program, Checker] = {}

    def table(self, program: Program) -> OpTable:
        """The ops that a program of this document may use."""
        return op_table(release_of_version(program.version), self.options.declarations)

    def edit(self, span: Span, text: str) -> None:
        with collection_paused():
            change = self.source.edit(span, text)
            if change is None:
                self._checkers.clear()
            elif change.program in self._checkers:
                self._checkers[change.program].update(change)

    def problems(self, program: Program) -> list[Problem]:
        if program not in self._checkers:
            with collection_paused():
                self._checkers[program] = Checker(program, self.table(program))
        return list(self._checkers[program].problems())

    def place(self, problem: Problem) -> Diagnostic:
        span = self.source.locate(problem.op, problem.part)
        return Diagnostic(span, problem.severity, problem.rule, problem.message)

    def diagnostics(self) -> list[Diagnostic]:
        """Everything that is wrong, in source order."""
        found = [
            self.place(problem) for program in self.source.programs for problem in self.problems(program)
        ]
        return sorted([*self.source.errors(), *found])
