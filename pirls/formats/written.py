"""What a format makes of a program, and the simplest format: another release's JSON."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from pirls.dialects.op_table import table_of
from pirls.dialects.releases import Release
from pirls.formats.refusal import Unfaithful
from pirls.ir.operations import Operation
from pirls.ir.problems import Problem
from pirls.ir.program import Program
from pirls.serial.writer import write_json
from pirls.transform.migration import migrate


class Packed(NamedTuple):
    """A model that holds its weights, as it streams. Each part can be read once."""

    model: Iterable[bytes]
    data: Iterable[bytes] | None  # the file of weights that it names, if it cannot hold them all


class Written(NamedTuple):
    program: Program  # with the weights
    content: Callable[[], bytes]  # not yet made, since a verdict has no use for it
    refused: Mapping[Operation, Unfaithful] = MappingProxyType({})
    warnings: Sequence[Problem] = ()
    pack: Callable[[str], Packed] | None = (
        None  # for a format that holds the weights; takes a data file's name
    )


def as_json(release: Release, program: Program) -> Written:
    warnings: list[Problem] = []
    if program.version != release.version:
        program, warnings, _ = migrate(program, release)
    return Written(
        program,
        lambda: write_json(program, table_of(program)).encode(errors="backslashreplace"),
        {},
        warnings,
    )
