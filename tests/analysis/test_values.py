"""Types and contents that follow from computed shapes."""

from pathlib import Path

import pytest

import pirls
from pirls.analysis.propagation import analyse, corrected_types
from pirls.dialects.op_table import table_of
from pirls.project.document import Options
from pirls.project.fixing import fixed

CASES = Path(__file__).parents[1] / "data" / "cases"


def program_of(text):
    return pirls.loads(text)._model.program


def case(name):
    return (CASES / f"{name}.pir").read_text(encoding="utf-8")


@pytest.mark.parametrize(("name", "dims"), [("computed_shape", (2, 40, 120)), ("computed_range", (6,))])
def test_fix_works_out_computed_shapes(name, dims):
    text = fixed(case(name), Options()).text
    assert program_of(text).block.ops[-1].results[0].type.dims == dims
    assert fixed(text, Options()).text == text


def test_known_elements_outlive_unknown_ones():
    program = program_of(case("computed_shape"))
    x, shape, reshaped, _ = (op.results[0] for op in program.block.ops)
    values = analyse(program, table_of(program), {x: x.type._replace(dims=(-1, 7, 5))})
    assert values.contents_of(shape) == (None, 7, 5)
    assert values.type_of(reshaped).dims == (-1, 7, 5)
    assert not values.conflicts


def test_a_dim_that_can_no_longer_be_known_becomes_unknown():
    program = program_of(fixed(case("computed_range"), Options()).text.replace("[6,9]", "[-1,9]"))
    types = corrected_types(program, table_of(program), program.block.ops[:1])
    assert types[program.block.ops[-1].results[0]].dims == (-1,)
