"""Moves a program to another Paddle release."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pirls.base.wording import counted, shortened
from pirls.dialects.compat.behavior import changed_behaviors
from pirls.dialects.compat.changes import change_of
from pirls.dialects.compat.fit import release_of_op
from pirls.dialects.compat.interpolation import LARGEST_SIZE, rescaled
from pirls.dialects.compat.porting import Obstacle, obstacles, ported_attributes
from pirls.dialects.op_table import op_table
from pirls.dialects.releases import Release, release_of_version
from pirls.ir.cloning import Blueprint, Clone
from pirls.ir.operations import Argument, Operation
from pirls.ir.problems import Part, Problem, Refusal
from pirls.ir.program import Program
from pirls.lint.rules.attributes import lists_all_attributes, unknown_attributes
from pirls.lint.rules.migration import CANNOT_MIGRATE, CHANGED_BEHAVIOR, NARROWED_FLOAT
from pirls.lint.rules.saved_models import check_output_names


class Migrated(NamedTuple):
    program: Program
    warnings: list[Problem]
    origins: dict[object, Operation | Argument]  # of the new program's ops and arguments

    def in_source(self, problem: Problem) -> Problem:
        """A problem of the new program, pointing at the old one."""
        op = self.origins[problem.op]
        assert isinstance(op, Operation)
        return problem._replace(
            op=op, part=problem.part._replace(key=self.origins.get(problem.part.key, problem.part.key))
        )


def migrate(program: Program, target: Release) -> Migrated:
    """A new program, which leaves the given one as it is. Raises `Refusal`."""
    refuse_obstacles(program, target)
    source = release_of_version(program.version)
    moved = _Ported(program, source, target)
    clashes = [p._replace(severity="warning") for p in check_output_names(program.block.ops, source, target)]
    return Migrated(moved.program, grouped([*moved.warnings, *clashes]), moved.origins)


def refuse_obstacles(program: Program, target: Release) -> None:
    source = release_of_version(program.version)
    refused = [
        CANNOT_MIGRATE.at(op, f"`{op.name}` {obstacle.reason}", obstacle.part)
        for op in program.walk()
        for obstacle in (*obstacles(op, source, target), *_doubtful_defaults(op, source, target))
    ]
    if refused:
        raise Refusal(grouped(refused))


def _doubtful_defaults(op: Operation, source: Release, target: Release) -> Iterator[Obstacle]:
    """An attribute that neither release knows may be meant as one that the target adds."""
    source = release_of_op(op, source)
    change = change_of(op.name, source, target)
    if change is None or not lists_all_attributes(op.name, change.before):
        return
    if added := [spec.name for spec in change.added if spec.name not in op.attributes]:
        unknown = unknown_attributes(op.name, op.attributes, op_table(source))
        for name in unknown_attributes(change.after.name, unknown, op_table(target)):
            reason = (
                f"needs `{'`, `'.join(added)}` in Paddle {target.name}, and a default may be wrong, "
                f"since the op has the unknown `{shortened(name)}`; rename or remove that"
            )
            yield Obstacle(reason, Part("attribute_name", name))


def grouped(problems: Iterable[Problem]) -> list[Problem]:
    """The first problem of each cause, with a count."""
    groups: dict[str, list[Problem]] = {}
    for problem in problems:
        groups.setdefault(problem.message, []).append(problem)
    return [
        first._replace(message=f"{message} ({counted(len(rest) + 1, 'op')}; the first is here)")
        if rest
        else first
        for message, (first, *rest) in groups.items()
    ]


def _inexact_scale(op: Operation, difference: str) -> Problem:
    message = f"`{op.name}` {difference}; no scale keeps the result for every size up to {LARGEST_SIZE:,}"
    return CHANGED_BEHAVIOR.at(op, message, Part("attribute", "scale"))


class _Ported(Clone):
    def __init__(self, original: Program, source: Release, target: Release) -> None:
        self.warnings: list[Problem] = []
        self._source = source
        self._target = target
        super().__init__(original)
        self.program.version = target.version

    def blueprint(self, original: Operation) -> Blueprint:
        name, attributes, operands, results = super().blueprint(original)
        source = release_of_op(original, self._source)
        if change := change_of(original.name, source, self._target):
            name = change.after.name
            attributes, narrowed = ported_attributes(original, change, op_table(self._target))
            operands = [None if at is None else original.operands[at] for at in change.operands.sources]
            results = [None if at is None else original.results[at] for at in change.results.sources]
            if scaling := rescaled(original, source, self._target):
                attributes = {**attributes, "scale": scaling.scale}
                narrowed = [name for name in narrowed if name != "scale"]
                if scaling.difference:
                    self.warnings.append(_inexact_scale(original, scaling.difference))
            self.warnings.extend(self._narrowing(original, name) for name in narrowed)
        for difference in changed_behaviors(original, source, self._target):
            self.warnings.append(CHANGED_BEHAVIOR.at(original, f"`{original.name}` {difference}"))
        return Blueprint(name, attributes, operands, results)

    def _narrowing(self, op: Operation, name: str) -> Problem:
        message = (
            f"`{name}` of `{op.name}` is rounded to the 32-bit float that Paddle {self._target.name} takes"
        )
        return NARROWED_FLOAT.at(op, message, Part("attribute", name))
