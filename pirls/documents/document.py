"""One file's content, in either form, with its diagnostics kept up to date."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from pirls.base.collector import building_model, collection_paused
from pirls.base.findings import Diagnostic
from pirls.base.pacing import paced
from pirls.base.spans import Span
from pirls.base.wording import counted
from pirls.dialects.op_table import Declarations, OpTable, op_table
from pirls.dialects.releases import NEWEST, Release, release_of_version
from pirls.documents.config.selection import FIXED_RULES, Selection, is_suppressed
from pirls.ir.editing import values_of
from pirls.ir.operations import Argument, Value
from pirls.ir.problems import Found, Problem
from pirls.ir.program import Program
from pirls.ir.source import Source
from pirls.lint.checker import Checker
from pirls.lint.deployment import Medium, once_for_a_log
from pirls.lint.rules.compatibility import INCOMPATIBLE_OP, MISREAD_OP
from pirls.lint.rules.known_failures import is_about_onednn
from pirls.lint.rules.sizes import SIZE_RULES, check_sizes
from pirls.targets.known import Target

if TYPE_CHECKING:
    from pirls.analysis.sizes.table import Sizes
    from pirls.documents.expanding import Expansions
    from pirls.documents.logs.history import History
    from pirls.serial.source import JsonSource
    from pirls.targets.verdicts import Verdict
    from pirls.text.source import TextSource

# A test of `form` tells the type checker which it is, and imports neither reader.
EitherSource: TypeAlias = "TextSource | JsonSource"
Form = Literal["text", "json"]
# A program's text opens with a brace too, but no quote follows it.
_JSON_START = re.compile(r'\s*\{\s*"')
_MOST_ECHOES = 3
_OF_ANOTHER_RELEASE = (INCOMPATIBLE_OP.name, MISREAD_OP.name)


class Options(NamedTuple):
    """What reading and checking need to know beyond the content."""

    from_paddle: Release | None = None  # the release that printed the text
    paddle: Release | None = None  # the target
    declarations: Declarations = ()
    selection: Selection = Selection()
    releases: tuple[Release, ...] = ()  # targets to check for in place of `paddle`; nothing converts to them
    is_pir_file: bool = False  # by its name, so it is no log or paste
    target: Target | None = None  # a runtime to check for; nothing converts to it
    opset: int | None = None  # wherever ONNX is checked for or written

    @property
    def is_for_another_runtime(self) -> bool:
        """Whether nothing that is checked for runs in Paddle 3's predictor."""
        return bool(self.target and not self.target.is_paddle_3 and not (self.paddle or self.releases))

    def targeting(
        self, releases: Sequence[Release], target: Target | None = None, opset: int | None = None
    ) -> "Options":
        """The options with these targets in place of its own, if there are any."""
        if target or opset:
            return self._replace(target=target or self.target, opset=opset or self.opset).targeting(releases)
        distinct = tuple(sorted(set(releases)))
        if len(distinct) == 1:
            return self._replace(paddle=distinct[0], releases=())
        return self._replace(paddle=None, releases=distinct) if distinct else self


def form_of(text: str) -> Form:
    return "json" if _JSON_START.match(text) else "text"


def _read(text: str, form: Form, options: Options) -> EitherSource:
    # Imported here, since each form's reader is slow to import and few runs need both.
    if form == "json":
        from pirls.serial.source import JsonSource

        return JsonSource(text, options.declarations)
    from pirls.text.source import TextSource

    return TextSource(text, options.from_paddle, options.paddle, options.declarations, options.is_pir_file)


def _medium_of(source: Source) -> Medium:
    return "log" if len(source.programs) > 1 else source.form


def without_echoes(diagnostics: list[Found]) -> Iterator[Found]:
    """One missing definition is one fault, however many uses it had."""
    totals = Counter(found.message for found in diagnostics if found.rule == "undefined-value")
    seen: Counter[str] = Counter()
    for found in diagnostics:
        hidden = totals[found.message] - _MOST_ECHOES
        seen[found.message] += hidden > 0
        if seen[found.message] < _MOST_ECHOES:
            yield found
        elif seen[found.message] == _MOST_ECHOES:
            yield found._replace(message=f"{found.message} (and has {counted(hidden, 'more use')})")


class Document:
    def __init__(self, text: str, options: Options | None = None, form: Form | None = None) -> None:
        options = options or Options()
        with building_model():
            source = _read(text, form or form_of(text), options)
        self._open(source, options)

    def _open(self, source: EitherSource, options: Options) -> None:
        self.source = source
        self.options = options
        self.is_linked = True
        self._medium = _medium_of(self.source)
        self._checkers: dict[Program, dict[Release | None, Checker]] = {}  # one for each target
        self._verdict: Verdict | None = None
        self._sizes: dict[Program, Sizes] = {}
        self.differences: dict[tuple[Program, Program], bool] = {}  # of pairs, until either is edited
        self.history: History | None = None

    @property
    def is_json_as_read(self) -> bool:
        return self.source.form == "json"

    def table(self, program: Program) -> OpTable:
        """The ops that a program of this document may use."""
        return op_table(release_of_version(program.version), self.options.declarations)

    def sizes(self, program: Program) -> "Sizes":
        """The program's sizes, worked out when first asked for and kept until the next edit."""
        if program not in self._sizes:
            from pirls.analysis.sizes.symbolic import adopt_names
            from pirls.analysis.sizes.table import Sizes

            with collection_paused():
                sizes = Sizes(program, self.table(program))
            printed = ((value, dims) for value in sizes.inputs for dims in self.symbolic_shapes(value))
            adopt_names((sizes.dims_of(value) or (), dims) for value, dims in printed)
            self._sizes[program] = sizes
        return self._sizes[program]

    def sizes_at_hand(self, program: Program, most_ops: int) -> "Sizes | None":
        """The sizes, unless they are not ready and the program is too large to wait for them."""
        is_slow = program not in self._sizes and any(islice(program.walk(), most_ops, None))
        return None if is_slow else self.sizes(program)

    def symbolic_shapes(self, value: Value) -> list[list[str]]:
        """The dims that Paddle printed or stored for a result's tensors, if it did."""
        from pirls.analysis.sizes.symbolic import shapes_by_result

        op = value.op
        text = op.plain("sym_shape_str")
        if self.source.form == "text":
            from pirls.text.linking.symbols import symbolic_shapes_of

            text = symbolic_shapes_of(self.source, op) or text
        results = shapes_by_result(text) if isinstance(text, str) else []
        is_paired = len(results) == len(op.results) and value in op.results
        return results[op.results.index(value)] if is_paired else []

    def assumptions(self, program: Program) -> list[Diagnostic]:
        return self.source.assumptions(program)

    def edit(self, span: Span, text: str) -> None:
        self.edit_lazily(span, text)
        self.relink()

    def edit_lazily(self, span: Span, text: str) -> None:
        """Call `relink` before anything but another edit. A burst of edits then shares the slow part."""
        with collection_paused():
            self._verdict, self._sizes = None, {}
            self.history = None
            change = self.source.edit(span, text)
            self.differences = {
                pair: differs
                for pair, differs in self.differences.items()
                if change and change.program not in pair
            }
            if change is None:
                self.is_linked = False
            elif change.program in self._checkers:
                for checker in self._checkers[change.program].values():
                    checker.update(change)
            for op in change.removed if change else ():
                op.results = ()  # without this cycle, the op is freed at once

    def relink(self) -> None:
        if self.is_linked:
            return
        with collection_paused():
            self.source.relink()
        before, self._medium = self._medium, _medium_of(self.source)
        kept = self.source.programs if before == self._medium else ()
        self._checkers = {p: self._checkers[p] for p in kept if p in self._checkers}
        self.is_linked = True

    def problems(self, program: Program, *, with_sizes: bool = False) -> list[Problem]:
        """What the rules find, as the configuration and the comments would have it.

        The rules on sizes take as long as all others, and start afresh after each edit.
        """
        selection, found = self.options.selection, self._unfiltered_problems(program)
        if with_sizes:
            found = chain(found, self.size_problems(program))
        if verdict := self.verdict():
            if self.options.is_for_another_runtime:
                found = filterfalse(is_about_onednn, found)
            found = chain(found, verdict.problems)
        problems = [
            problem
            for problem in paced(found)
            if problem.rule in FIXED_RULES
            or not (problem.rule in selection.off or self._is_suppressed(problem))
        ]
        if program.fragment or not selection.severities:  # a fragment only ever gets hints
            return problems
        return [p._replace(severity=selection.severity(p.rule, p.severity)) for p in problems]

    def size_problems(self, program: Program) -> list[Problem]:
        """What the rules on sizes find, unfiltered. A program that is not whole and sound has none."""
        if (
            program.fragment
            or self._medium == "log"
            or program.version > NEWEST.version
            or all(rule in self.options.selection.off for rule in SIZE_RULES)
            or all(checker.has_even_sizes for checker in self._checkers_of(program).values())
            or any(each.severity == "error" for each in self._unfiltered_problems(program))
            or any(each.severity == "error" for each in self.source.errors())
        ):
            return []
        return [*check_sizes(self.sizes(program))]

    def verdict(self) -> "Verdict | None":
        """The target's verdict, if one is set. A log's dumps are no models to deploy."""
        if self._verdict is None and self.options.target and len(self.source.programs) == 1:
            from pirls.targets.verdicts import verdict

            self._verdict = verdict(self.source.programs[0], self.options.target.at(self.options.opset))
        return self._verdict

    def _checkers_of(self, program: Program) -> dict[Release | None, Checker]:
        if program not in self._checkers:
            with collection_paused():
                self._checkers[program] = {
                    target: Checker(program, self.table(program), target, self._medium)
                    for target in self.options.releases or [self.options.paddle]
                }
        return self._checkers[program]

    def _unfiltered_problems(self, program: Program) -> Iterable[Problem]:
        checkers = self._checkers_of(program)
        if not self.options.releases:
            return checkers[self.options.paddle].problems()
        # Text that fits several releases is the own text of each of them.
        fits = self.source.unit_of(program.module).fits if self.source.form == "text" else ()
        return {
            (problem.rule, problem.message, problem.op, problem.part): problem
            for target, checker in checkers.items()
            for problem in checker.problems()
            if not (target in fits and problem.rule in _OF_ANOTHER_RELEASE)
        }.values()

    def _is_suppressed(self, problem: Problem) -> bool:
        if self.source.form == "json":
            return False
        statements = self.source.unit_of(problem.op).statements
        owner = problem.part.key if isinstance(problem.part.key, Argument) else problem.op
        return is_suppressed(problem.rule, statements[owner].text)

    def place(self, problem: Problem) -> Diagnostic:
        span = self.source.locate(problem.op, problem.part)
        return Diagnostic(span, problem.severity, problem.rule, problem.message)

    def diagnostics(self, *, with_sizes: bool = True) -> list[Diagnostic]:
        """Everything that is wrong, in source order."""
        found = [
            diagnostic
            for program in self.source.programs
            for diagnostic in without_echoes(
                sorted(map(self.place, self.problems(program, with_sizes=with_sizes)))
            )
        ]
        return sorted([*self.adjusted(self.reading_errors()), *once_for_a_log(found)])

    @property
    def has_short_ops(self) -> bool:
        return self.source.form == "text" and any(unit.short_ops() for unit in self.source.units)

    def reading_errors(self) -> list[Diagnostic]:
        """The source's errors. That of a short op says why, if it cannot be expanded."""
        errors = self.source.errors()
        if not self.has_short_ops:
            return errors
        reasons = {statement.line: reason for statement, reason in self.expansions().obstacles.items()}
        return [
            e._replace(message=reasons.get(e.span.line, e.message)) if e.rule == "short-op" else e
            for e in errors
        ]

    def expansions(self) -> "Expansions":
        from pirls.documents.expanding import expansions

        return expansions(self.source)

    def adjusted(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """What reading or writing found, as the configuration and the comments would have it."""
        selection = self.options.selection
        return [
            found._replace(severity=selection.severity(found.rule, found.severity))
            for found in diagnostics
            if found.rule in FIXED_RULES
            or not (found.rule in selection.off or is_suppressed(found.rule, self._statement_at(found.span)))
        ]

    def _statement_at(self, span: Span) -> str:
        if self.source.form == "json":
            return ""
        return self.source.statements[self.source.index_at(span.line)].text


def labels_of(document: Document, program: Program) -> dict[Value, str]:
    """Each value's label in the document's text, or for JSON in the text that `convert` prints."""
    if document.source.form == "text":
        return {value: value.label for op in (program.module, *program.walk()) for value in values_of(op)}
    from pirls.text.printer import printed_names

    return printed_names(program, document.table(program))
