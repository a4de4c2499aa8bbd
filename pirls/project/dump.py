"""One program of a file, and where it stands in it."""

from typing import NamedTuple

from pirls.ir.program import Program


class Dump(NamedTuple):
    number: int  # from 1
    program: Program
    title: str
    heading: Heading | None
    lines: range
    cut_short: bool = False
