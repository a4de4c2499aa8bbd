"""Runs the rules over a program, and again over only what an edit touched."""

from collections.abc import Collection, Iterable, Iterator

from pirls.analysis.even_sizes import keeps_sizes_even
from pirls.analysis.facts import FactFinder, Facts
from pirls.analysis.misdeclared import (
    as_misread,
    follows_misdeclared_dims,
    may_be_misdeclared,
    may_have_another_rank,
    may_not_be_float32,
)
from pirls.analysis.sharing import origins_of
from pirls.analysis.values import LITERAL_OPS
from pirls.base.caches import content_cache
from pirls.base.pacing import paced
from pirls.dialects.op_table import OpTable
from pirls.dialects.placement import is_kernel, original_name
from pirls.dialects.releases import NEWEST, Release
from pirls.ir.editing import values_of
from pirls.ir.operations import Elidable, Operation
from pirls.ir.problems import Problem
from pirls.ir.program import Program
from pirls.ir.source import Change
from pirls.lint.deployment import Deployment, Medium
from pirls.lint.placed import check_kernel, check_shapes
from pirls.lint.rule import FactProblem
from pirls.lint.rules.gradients import GRADIENT_MISMATCH
from pirls.lint.rules.known_failures import fusions_affected_by
from pirls.lint.rules.regions import PLACEHOLDER_OPS, YIELD_MISMATCH, check_regions
from pirls.lint.rules.result_types import RESULT_TYPE_MISMATCH, SHAPE_CONFLICT
from pirls.lint.rules.signatures import check_signature
from pirls.lint.rules.stacks import pops_affected_by
from pirls.lint.rules.traits import check_traits
from pirls.lint.rules.usage import Usage
from pirls.lint.rules.values import OPERAND_TYPE_MISMATCH, check_values

_OF_SHAPES = (RESULT_TYPE_MISMATCH.name, SHAPE_CONFLICT.name, GRADIENT_MISMATCH.name)
# These say that an op does not go with the types of its operands, which is no news if one of those is wrong.
_FOLLOW_ON = {*_OF_SHAPES, OPERAND_TYPE_MISMATCH.name, YIELD_MISMATCH.name}
_ABOUT_COUNTS = ("region-mismatch", "stack-mismatch", "vector-mismatch", "wrong-kind", "yield-mismatch")
# The rules that cannot judge an op without the whole of a part, and so are silent where `...` stands.
_NEEDED_BY: dict[Elidable, tuple[str, ...]] = {
    "results": (*_ABOUT_COUNTS, "result-count", "result-type-mismatch"),
    "operands": (
        *_ABOUT_COUNTS,
        "gradient-mismatch",
        "operand-count",
        "result-type-mismatch",
        "shape-conflict",
        "bad-condition",
    ),
    "attributes": ("missing-attribute",),
    "regions": ("region-mismatch",),
    "ops": ("bad-terminator",),
}


def _has_error(found: Collection[FactProblem | Problem]) -> bool:
    return bool(found) and any(each.severity == "error" for each in found)


@content_cache(1 << 14)
def fact_problems(facts: Facts, table: OpTable) -> tuple[FactProblem, ...]:
    """The problems of any op with these facts. An error ends the stages, so one fault is reported once."""
    signature = table.signature(facts.name)
    found = [*check_signature(facts, table)]
    if signature and not _has_error(found):
        found += check_traits(facts, signature)
        if not _has_error(found) and signature.described:
            found += check_shapes(facts, signature, table)
    elif not found and "_kernel" in facts.name:
        found += check_kernel(facts, table)
    return tuple(found)


class Checker:
    """The problems of one program for one release, kept current across edits."""

    def __init__(
        self, program: Program, table: OpTable, target: Release | None = None, medium: Medium = "text"
    ) -> None:
        self._program = program
        self._table = table
        self._deployment = Deployment(program, table, target, medium)
        self._problems: dict[Operation, list[Problem]] = {}
        self._usage = Usage(program, table, medium != "log")  # the rules that need the whole program
        self._is_even = True
        # Their sizes wait until someone asks, since the server publishes the other findings first.
        self._unsized = self._check(paced([program.module, *program.walk()]))

    @property
    def has_even_sizes(self) -> bool:
        """Whether no rule on sizes can fail. It errs towards False."""
        self._note_sizes(self._unsized)
        self._unsized = []
        return self._is_even

    def update(self, change: Change) -> None:
        for op in change.removed:
            self._forget(op)
        touched = dict.fromkeys(change.touched)
        touched.update(dict.fromkeys(_users_of_literals(touched)))
        touched.update(dict.fromkeys(pops_affected_by(touched)))
        touched.update(dict.fromkeys(fusions_affected_by(touched)))
        for op in list(touched):  # a holder answers for its yields, and is dead only if all inside it is
            while op.block and (op := op.block.op) not in touched:
                touched[op] = None
        for op in touched:
            self._forget(op)
        self._note_sizes(self._check(touched))

    def problems(self) -> Iterator[Problem]:
        for problem in (*self._own_problems(), *self._usage.problems(), *self._deployment.problems()):
            if not self._program.fragment:
                yield problem
            elif not _is_about_elision(problem):
                yield problem._replace(severity="hint")

    def _note_sizes(self, sound: Iterable[Facts]) -> None:
        self._is_even = self._is_even and all(keeps_sizes_even(facts, self._table) for facts in sound)

    def _forget(self, op: Operation) -> None:
        self._problems.pop(op, None)
        self._usage.forget(op)
        self._deployment.forget(op)

    def _own_problems(self) -> Iterator[Problem]:
        """Each op's problems, without those that only follow from a wrong type of an operand."""
        mistyped = {
            op
            for op, problems in self._problems.items()
            for cause in problems
            if cause.rule == RESULT_TYPE_MISMATCH.name and cause.severity == "error"
        }
        for op, problems in self._problems.items():
            if mistyped and any(
                value and value.op is not op and value.op in mistyped for value in op.operands
            ):
                yield from (problem for problem in problems if problem.rule not in _FOLLOW_ON)
            else:
                yield from problems

    def _check(self, ops: Iterable[Operation]) -> list[Facts]:
        """Records the problems of these ops. Returns the distinct facts in which no rule found an error."""
        facts_of = FactFinder().facts_of
        # Only rules that are given nothing but facts may be shared. Those that see the op run on every op.
        shared: dict[Facts, tuple[tuple[FactProblem, ...], tuple[FactProblem, ...]]] = {}
        for op in ops:
            self._usage.note(op)
            problems = check_values(op, self._program)
            if not (op.broken or (problems and _has_error(problems))):
                facts = facts_of(op)
                if (known := shared.get(facts)) is None:
                    known = shared[facts] = (
                        fact_problems(facts, self._deployment.table_for(op)),
                        self._deployment.loading_problems(facts),
                    )
                own, of_loading = known
                is_sound = not own and not any(check_regions(op))  # as nearly every op is
                found = [] if is_sound else self._problems_of(op, facts, own if op.block else ())
                if not (found and _has_error(found)):
                    self._deployment.note(op, of_loading)
                problems += found
            if problems:
                self._problems[op] = problems
        return [facts for facts, (own, _) in shared.items() if not _has_error(own)]

    def _is_paddles_slip(self, problem: FactProblem, op: Operation, facts: Facts) -> bool:
        """Whether the problem comes from a type that Paddle itself is known to declare wrongly."""
        if is_kernel(op):
            return problem.rule in _OF_SHAPES and may_be_misdeclared(op)
        if problem.rule == GRADIENT_MISMATCH.name and may_be_misdeclared(op):
            return True
        if problem.rule in _OF_SHAPES and follows_misdeclared_dims(op):
            return True
        if problem.rule == RESULT_TYPE_MISMATCH.name:
            return not fact_problems(as_misread(op, facts), self._table)
        if problem.rule == SHAPE_CONFLICT.name and "perm has" in problem.message:
            return may_have_another_rank(op)
        return problem.rule == SHAPE_CONFLICT.name and "float32" in problem.message and may_not_be_float32(op)

    def _problems_of(self, op: Operation, facts: Facts, found: tuple[FactProblem, ...]) -> list[Problem]:
        found = tuple(problem for problem in found if not self._is_paddles_slip(problem, op, facts))
        if found and self._program.version > NEWEST.version:  # that Paddle may have changed the op
            return [problem._replace(severity="warning").of(op) for problem in found]
        problems = [problem.of(op) for problem in found]
        if not _has_error(problems):
            problems += check_regions(op)
        return [problem for problem in problems if not _is_about_placeholder(problem)]


def _users_of_literals(touched: Collection[Operation]) -> list[Operation]:
    """The users of each literal that an edit of these ops may have changed, or overwritten through a view."""
    ends = [end for op in touched for end in (op, *op.yields()) if end.name == "cf.yield"]
    values = [*(v for op in touched for v in values_of(op)), *(v for end in ends for v in end.operands)]
    users = [
        user for value in origins_of(values) if original_name(value.op) in LITERAL_OPS for user in value.uses
    ]
    vectors = [value for op in dict.fromkeys(users) if op.name in LITERAL_OPS for value in op.results]
    return [*users, *(user for vector in vectors for user in vector.uses)]


def _is_about_placeholder(problem: Problem) -> bool:
    """Whether the mistyped value feeds a loop, which lets a `full` have any type and widens an input."""
    op = problem.op
    may_differ = original_name(op) in PLACEHOLDER_OPS or problem.severity == "warning"
    is_suspect = may_differ and problem.rule == RESULT_TYPE_MISMATCH.name
    return is_suspect and any(user.name == "pd_op.while" for user in op.results[0].uses)


def _is_about_elision(problem: Problem) -> bool:
    op = problem.op
    if problem.rule == "yield-mismatch" and op.block and {"results", "operands"} & {*op.block.op.elided}:
        return True
    return any(problem.rule in _NEEDED_BY[part] for part in op.elided)
