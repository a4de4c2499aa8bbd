"""Explains a text that holds no program, and finds what a program would lose without a syntax error."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from pirls.base.findings import Diagnostic
from pirls.base.spans import START, Span
from pirls.base.wording import CUT_SHORT, EMPTY, shortened
from pirls.dialects.compat.failures import explained_failure
from pirls.ir.source import JSON_OPENING, STRAY_BYTE
from pirls.text.lines.boundaries import following, is_fence, is_traced_op
from pirls.text.lines.splitting import SHAPE_TRACE, syntax_error_of
from pirls.text.linking.linker import Unit
from pirls.text.parsing.heads import Extent
from pirls.text.parsing.statements import Statement

_PIECE_OF_AN_OP = re.compile(r'\s*\(?\s*%\w+[\s,)=]|.*(?:\b(?:pd_op|builtin|cf)\.\w+"|->\s*[\w.]+<)')
_NEARLY_AN_OP = re.compile(r'\s*(?:\(\s*)?%[^"]*"\w+\.')


def why_no_program(
    lines: Sequence[str], statements: Sequence[Statement], span_of: Callable[[Statement, Extent], Span]
) -> Diagnostic:
    text = "\n".join(lines)
    if model := JSON_OPENING.search(text):
        is_fenced = re.search("```|~~~", text[: model.start()])
        around = "the Markdown fence" if is_fenced else "what comes before it"
        message = f"a model's JSON starts here, and must be alone in its file; remove {around}"
        return Diagnostic(_span_in(text, model.start(), 1), "error", "syntax-error", message)
    said = list(following(statements, 0))
    traces = {
        "shape_optimization_pass": (each for each in said if SHAPE_TRACE.match(each.text)),
        "the executor": (each for index, each in enumerate(statements) if is_traced_op(statements, index)),
    }
    for tracer, traced in traces.items():
        if first := next(traced, None):
            message = (
                f"nothing to read: this is {tracer}'s trace of single ops, not a program; "
                "Paddle prints whole programs with FLAGS_print_ir=1"
            )
            return Diagnostic(span_of(first, (first.indent, len(first.text))), "error", "no-program", message)
    after_brace = said[1] if [each.kind for each in said[:2]] == ["open", "prose"] else None
    if broken := next((each for each in said if _NEARLY_AN_OP.match(each.text)), after_brace):
        error = syntax_error_of(broken)
        return Diagnostic(span_of(broken, (error.start, error.end)), "error", "syntax-error", error.message)
    if failure := explained_failure(text):
        quote, cause = failure
        message = f'this is no program, but Paddle\'s message "{shortened(quote[0], 80)}": {cause}'
        return Diagnostic(_span_in(text, quote.start(), len(quote[0])), "error", "no-program", message)
    causes = {"": f"it {EMPTY}", "{": f"it ends after its first brace; {CUT_SHORT}"}
    cause = causes.get(text.strip(), "it holds no PIR program")
    return Diagnostic(START, "error", "no-program", f"nothing to read: {cause}")


def _span_in(text: str, offset: int, length: int) -> Span:
    line, column = text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset) - 1
    return Span(line, column, line, column + length)


def stray_bytes(statements: Sequence[Statement]) -> Iterator[tuple[Statement, re.Match[str]]]:
    """The first byte that is not UTF-8 in each line of a program. The text around it may hold any."""
    for statement in statements:
        is_code = (statement.op or statement.block) and statement.kind not in ("blank", "prose")
        if is_code and (stray := STRAY_BYTE.search(statement.text)):
            yield statement, stray


def loose_lines(statements: Sequence[Statement], units: Sequence[Unit]) -> Iterator[Statement]:
    """The lines that belong to a program without braces, but are too broken to have joined it."""
    if all(unit.enclosed for unit in units):
        return
    gaps: list[list[Statement]] = [[] for _ in range(len(units) + 1)]
    passed = 0
    for statement in statements:
        passed += passed < len(units) and statement.line > units[passed].last.line
        is_outside = passed == len(units) or statement.line < units[passed].first.line
        if is_outside and statement.kind in ("prose", "op") and not is_fence(statement):
            gaps[passed].append(statement)
    for gap, (before, after) in zip(gaps, pairwise([None, *units, None]), strict=True):
        if before and after and not (before.bounds.opened or after.bounds.opened):
            yield from gap
        elif any(unit and not unit.enclosed for unit in (before, after)):
            yield from (statement for statement in gap if _PIECE_OF_AN_OP.match(statement.text))
