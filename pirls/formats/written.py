"""What a format makes of a program, or why it cannot; and the simplest format, a release's JSON."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from pirls.dialects.op_table import table_of
from pirls.dialects.releases import Release
from pirls.dialects.roles import PARAMETER, given_name
from pirls.ir.operations import Operation
from pirls.ir.problems import Problem
from pirls.ir.program import Program
from pirls.serial.writer import write_json
from pirls.transform.migration import migrate
from pirls.weights.parameters import saved_parameters


class Unfaithful(Exception):
    """A target or a format has no form of an op that computes the same. The message follows the op's name."""

    def __init__(self, message: str, argument: str = "", cure: str = "") -> None:
        super().__init__(message)
        self.argument = argument  # the attribute or the operand at fault
        self.cure = cure
        self.keeps_model = False  # the cure is only an option of the conversion


class Packed(NamedTuple):
    """A model that holds its weights, as it streams. Each part can be read once."""

    model: Iterable[bytes]
    data: Iterable[bytes] | None  # the file of weights that it names, if it cannot hold them all


class Written(NamedTuple):
    program: Program  # with the weights
    content: Callable[[], bytes]  # not yet made, since a verdict has no use for it
    refused: Mapping[Operation, Unfaithful] = MappingProxyType({})
    warnings: Sequence[Problem] = ()
    # A format that holds the weights makes the model from the name of its data file.
    pack: Callable[[str], Packed] | None = None


def unstored_parameters(program: Program) -> Iterator[tuple[Operation, Unfaithful]]:
    stored = {*map(given_name, saved_parameters(program))}
    for op in program.walk():
        if op.name == PARAMETER and op.results[0].uses and given_name(op) not in stored:
            yield (
                op,
                Unfaithful("is not persistable, so the weights file has no tensor for it", "persistable"),
            )


def as_json(release: Release, program: Program) -> Written:
    warnings: list[Problem] = []
    if program.version != release.version:
        program, warnings, _ = migrate(program, release)

    def content() -> bytes:
        return write_json(program, table_of(program)).encode(errors="backslashreplace")

    return Written(program, content, warnings=warnings)
