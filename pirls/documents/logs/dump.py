"""One program of a file, and where it stands in it."""

from typing import Literal, NamedTuple

from pirls.base.spans import Span
from pirls.ir.program import Program

Moment = Literal["start", "before", "after"]  # at the start, the predictor only names the pass


class Heading(NamedTuple):
    """A line that names a pass."""

    moment: Moment
    name: str
    anchor: str  # the op that the pass runs on, if that is not the module
    span: Span
    title: str
    is_banner: bool = False  # a pass manager's, which may run a pass twice on one program


class Dump(NamedTuple):
    number: int  # from 1
    program: Program
    title: str
    heading: Heading | None
    lines: range
    cut_short: bool = False
