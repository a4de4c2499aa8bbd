"""Turns the fixes that rules propose into edits, for `--fix` and for the editor alike."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from pirls.base.spans import Edit, apply_edits
from pirls.base.wording import shortened
from pirls.dialects.spelling import spell_entries
from pirls.ir.problems import AddAttributes, Problem, Rename, Retype, SetAttributes
from pirls.ir.program import Program
from pirls.ir.rewriting import Rewriter
from pirls.lint.propagation import corrected_types
from pirls.project.document import Document, Options

if TYPE_CHECKING:
    from pirls.serial.source import JsonSource
    from pirls.text.source import TextSource

# An op's name, then its attributes' names, then those that it lacks, then its types: each uncovers the next.
_MOST_ROUNDS = 6


def _rewriter(document: Document, program: Program) -> Rewriter:
    if document.source.form == "json":
        from pirls.serial.rewriting import JsonRewriter

        return JsonRewriter(cast("JsonSource", document.source), document.table(program))
    from pirls.text.edits.rewriting import TextRewriter

    return TextRewriter(cast("TextSource", document.source))


def edits_for(document: Document, program: Program, problems: Sequence[Problem]) -> list[Edit]:
    rewriter = _rewriter(document, program)
    edits = []
    for problem in problems:
        if isinstance(problem.fix, Rename):
            edits += rewriter.rename(problem.op, problem.part, problem.fix.name)
        elif isinstance(problem.fix, AddAttributes):
            edits += rewriter.add_attributes(problem.op, dict(problem.fix.attributes))
        elif isinstance(problem.fix, SetAttributes):
            edits += (rewriter.set_attribute(problem.op, *entry) for entry in problem.fix.attributes)
    if stale := dict.fromkeys(problem.op for problem in problems if isinstance(problem.fix, Retype)):
        edits += rewriter.retype(corrected_types(program, document.table(program), stale), [*stale])
    return edits


class Fixed(NamedTuple):
    text: str
    document: Document
    problem_count: int
    notes: list[tuple[int, str]]  # by line from 1: each choice that a person should look over


def _note(problem: Problem) -> str | None:
    op = problem.op
    match problem.fix, problem.offers:
        case Rename(name), _:
            old = op.name if problem.part.kind == "name" else str(problem.part.key)
            return f"renamed `{shortened(old)}` to `{name}`"
        case Retype(type), (SetAttributes(other),):
            followed = " and ".join(f"`{name}`" for name, _ in other)
            return (
                f"followed the input's {followed}, and changed its type from {op.results[0].type} to {type}. "
                f"For the other, write {spell_entries(other)} and run --fix again"
            )
    return None


def fixed(text: str, options: Options) -> Fixed:
    """The text with all that can be fixed safely."""
    document, count, notes = Document(text, options), 0, []
    for _ in range(_MOST_ROUNDS):
        edits = []
        for program in document.source.programs:
            fixable = [] if program.fragment else [p for p in document.problems(program) if p.fix]
            # Types wait for names: an op that cannot be understood would stop them half way.
            fixable = [problem for problem in fixable if not isinstance(problem.fix, Retype)] or fixable
            if found := edits_for(document, program, fixable):
                edits += found
                count += len(fixable)
                notes += [(document.place(p).span.line + 1, note) for p in fixable if (note := _note(p))]
        if not edits:
            break
        text = apply_edits(text, edits)
        document = Document(text, options)
    return Fixed(text, document, count, sorted(notes))
