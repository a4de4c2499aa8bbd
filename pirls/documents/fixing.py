"""Turns the fixes that rules propose into edits, for `--fix` and for the editor alike."""

from collections.abc import Sequence
from typing import NamedTuple

from pirls.analysis.dynamism import unknown_dims
from pirls.analysis.propagation import corrected_types
from pirls.base.spans import Edit, apply_edits
from pirls.base.wording import shortened
from pirls.dialects.effects import SHAPE_OPS
from pirls.dialects.roles import role_of
from pirls.dialects.spelling import spell_entries
from pirls.documents.document import Document, Options
from pirls.ir.problems import AddAttributes, Problem, Rename, Retype, SetAttributes
from pirls.ir.program import Program
from pirls.ir.rewriting import Rewriter
from pirls.ir.types import DenseTensor

# An op's name, then its attributes' names, then those that it lacks, then its types: each uncovers the next.
_MOST_ROUNDS = 6


def _rewriter(document: Document, program: Program) -> Rewriter:
    if document.source.form == "json":
        from pirls.serial.rewriting import JsonRewriter

        return JsonRewriter(document.source, document.table(program))
    from pirls.text.edits.rewriting import TextRewriter

    return TextRewriter(document.source)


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


def _computed_shapes(document: Document, program: Program) -> list[Edit]:
    """Makes static what is computed from the shapes of static inputs."""
    inputs = [op.results[0].type for op in program.block.ops if role_of(op) == "input" and op.results]
    if not all(isinstance(type, DenseTensor) and min(type.dims, default=0) >= 0 for type in inputs):
        return []
    measuring = [op for op in program.walk() if op.name in SHAPE_OPS]
    if not measuring or any(problem.severity == "error" for problem in document.problems(program)):
        return []
    types = corrected_types(program, document.table(program), measuring)
    if not types or any(unknown_dims(new) >= unknown_dims(value.type) for value, new in types.items()):
        return []
    return _rewriter(document, program).retype(types, [])


class Fixed(NamedTuple):
    text: str
    document: Document
    problem_count: int
    notes: list[tuple[int, str]]  # by line from 1: each choice that a person should look over
    made_static: bool = False  # computed shapes, which were no problem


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


def expanded(document: Document, text: str) -> Fixed:
    """The text with its short ops written out. Those in a loop wait a round for its inputs' types."""
    count = 0
    while document.has_short_ops and (found := document.expansions()).edits:
        text = apply_edits(text, found.all_edits())
        document, count = Document(text, document.options), count + len(found.edits)
    return Fixed(text, document, count, [])


def fixed(text: str, options: Options) -> Fixed:
    """The text with all that can be fixed safely."""
    text, document, count, notes, made_static = expanded(Document(text, options), text)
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
            elif not program.fragment and (found := _computed_shapes(document, program)):
                edits += found
                made_static = True
        if not edits:
            break
        text = apply_edits(text, edits)
        document = Document(text, options)
    return Fixed(text, document, count, sorted(notes), made_static)
