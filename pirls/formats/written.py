"""What a format makes of a program, and the simplest format: another release's JSON."""

from collections.abc import Callable, Mapping, Sequence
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


class Written(NamedTuple):
    program: Program  # with the weights
    content: Callable[[], bytes]  # not yet made, since a verdict has no use for it
    refused: Mapping[Operation, Unfaithful] = MappingProxyType({})
    warnings: Sequence[Problem] = ()


def as_json(release: Release, program: Program, *, keeps_older: bool = False) -> Written:
    warnings: list[Problem] = []
    if program.version > release.version or (program.version < release.version and not keeps_older):
        program, warnings, _ = migrate(program, release)
    return Written(
        program,
        lambda: write_json(program, table_of(program)).encode(errors="backslashreplace"),
        {},
        warnings,
    )
