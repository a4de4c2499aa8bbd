"""The ops of a program that Paddle2ONNX lacks or gets wrong."""

from collections.abc import Iterator

from pirls.analysis.values import Values
from pirls.dialects.compat.porting import obstacles
from pirls.dialects.releases import Release, release_of_version
from pirls.dialects.roles import role_of
from pirls.ir.operations import Operation
from pirls.ir.program import Program
from pirls.targets.paddle2onnx.flaws import FLAWS
from pirls.targets.refusal import Unfaithful
from pirls.targets.tables import legacy_types, reader

# Its parser takes these apart itself, so its list of ops leaves them out.
_STRUCTURE = ("pd_op.if", "pd_op.while", "cf.yield")
# Its list has an op's own name, its legacy name, or one of these.
_LISTED_AS = {
    "pd_op.assign_value_": "assign_value",
    "pd_op.batch_norm_": "batch_norm",
}


def refusals(program: Program, release: Release) -> Iterator[tuple[Operation, Unfaithful]]:
    source, values = release_of_version(program.version), Values()
    for op in program.walk():
        if not _is_listed(op):
            yield op, Unfaithful("is not among the ops that it converts")
        elif (flaw := FLAWS.of(op, values)) is not None:
            yield op, Unfaithful(f"is not converted faithfully {flaw}".rstrip())
        elif source > release and (obstacle := next(obstacles(op, source, release), None)):
            yield op, Unfaithful(obstacle.reason)


def _is_listed(op: Operation) -> bool:
    own = op.name.removeprefix("pd_op.").replace(".", "_")
    names = (own, legacy_types().get(op.name), _LISTED_AS.get(op.name))
    return bool(role_of(op)) or op.name in _STRUCTURE or not reader("paddle2onnx").ops.isdisjoint(names)
