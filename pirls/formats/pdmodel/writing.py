"""A program as a `.pdmodel`."""

from functools import partial

from pirls.formats.pdmodel.biases import flatten_biases
from pirls.formats.pdmodel.conventions import Conventions
from pirls.formats.pdmodel.lowering import Lowering
from pirls.formats.pdmodel.tidying import tidy
from pirls.formats.written import Written
from pirls.ir.program import Program


def as_pdmodel(conventions: Conventions, program: Program) -> Written:
    lowering = Lowering(program, conventions)
    return Written(program, partial(_encoded, lowering), lowering.refused)


def _encoded(lowering: Lowering) -> bytes:
    from pirls.formats.pdmodel.encoding import encode  # a verdict needs no protobuf

    for block in lowering.blocks:
        flatten_biases(block)
    tidy(lowering.blocks)
    return encode(lowering.blocks)
