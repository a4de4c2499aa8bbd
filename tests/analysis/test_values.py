"""Types and contents that follow from computed shapes."""

from pathlib import Path

import pytest

import pirls
from pirls.analysis.propagation import analyse, corrected_types
from pirls.dialects.op_table import table_of
from pirls.documents.document import Options
from pirls.documents.fixing import fixed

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


def measured(shape):
    """A program, and the shape of its input as a value."""
    program = pirls.loads(case("computed_shape"))
    (x,) = program.inputs.values()
    x.op.set_attribute("shape", shape)
    return program, program.insert("shape64", [x]).results[0]


@pytest.mark.parametrize(
    ("name", "other", "dims"),
    [
        ("add", 1, (-1, 13, 8)),
        ("subtract", [0, 2, 3], (-1, 10, 4)),
        ("multiply", 2, (-1, 24, 14)),
        ("floor_divide", 2, (-1, 6, 3)),
        ("floor_divide", 0, (-1, -1, -1)),
        ("remainder", 5, (-1, 2, 2)),
        ("maximum", 9, (-1, 12, 9)),
        ("scale", 3, (-1, 36, 21)),
        ("scale", 0.5, (-1, -1, -1)),  # kernels differ in how they round
    ],
)
def test_arithmetic_on_a_shape(name, other, dims):
    program, shape = measured([-1, 12, 7])
    computed = program.insert(name, [shape, other]).results[0]
    assert program.insert("full_with_tensor", [0.0, computed], {"dtype": "float32"}).results[0].shape == dims


def test_a_shape_that_is_overwritten_is_not_followed():
    program, shape = measured([2, 12, 7])
    program.insert("add_", [shape, 1])
    filled = program.insert("full_with_tensor", [0.0, shape], {"dtype": "float32"})
    assert filled.results[0].shape == (-1, -1, -1)


def branches():
    """An `if` whose result a loop doubles."""
    program = pirls.load(CASES.parent / "pairs" / "3.3.1" / "branches.json")
    program.inputs["x0"].op.set_attribute("shape", [2, 3, 10, 12])
    holders = {op.name: op for op in program.walk() if op.regions}
    return program, holders["pd_op.if"], holders["pd_op.while"]


def test_a_shape_is_carried_through_a_branch_and_a_loop():
    program, branch, loop = branches()
    assert branch.results[0].shape == (-1, 4, 8, 10)  # one branch doubles the batch
    then, otherwise = (ops[-1] for ops in branch.regions)
    then.set_operand(0, program.inputs["x0"])
    otherwise.set_operand(0, program.inputs["x0"])
    assert loop.results[1].shape == (2, 3, 10, 12)
    assert program.outputs["fetch_name_0"].shape == (2, 10, 12, 3)


def test_a_dim_that_grows_in_a_loop_is_unknown():
    program, _, loop = branches()
    end = loop.regions[0][-1]
    grown = program.insert("concat", [[end.operands[2]] * 2, 3], before=end)
    end.set_operand(2, grown.results[0])
    assert loop.results[1].shape == loop.regions[0][1].operands[0].shape == (-1, 4, 8, -1)


def test_a_loop_counter_is_no_constant():
    program, _, loop = branches()
    end = loop.regions[0][-1]
    size = program.insert("cast", [end.operands[1]], {"dtype": "int64"}, before=end).results[0]
    filled = program.insert("full_with_tensor", [0.0, size], {"dtype": "float32"}, before=end)
    assert filled.results[0].shape == (-1,)


@pytest.mark.parametrize(("flag", "fails"), [(-1, False), (1, True)])
def test_a_slice_from_minus_one_to_zero_needs_its_flag(flag, fails):
    """As Paddle 3.0 and 3.3 run it."""
    program = pirls.loads(case("computed_shape"))
    attributes = {"axes": [0], "infer_flags": [-1], "decrease_axis": [0]}
    assert program.insert("slice", [*program.inputs.values(), [-1], [0]], attributes).results[0].shape == (
        40,
        120,
    )
    edited = program_of(pirls.dumps(program, to="text").replace("infer_flags:[-1]", f"infer_flags:[{flag}]"))
    assert bool(analyse(edited, table_of(edited)).conflicts) == fails
