"""What `insert` works out, as Paddle's Python API does."""

from pathlib import Path

import pytest

import pirls


@pytest.fixture
def program():
    return pirls.load(Path(__file__).parents[1] / "data" / "pairs" / "3.3.1" / "branches.json")


@pytest.mark.parametrize(
    ("name", "operands", "attributes", "shape"),
    [
        ("slice", [[0, 2], [1, 5]], {"axes": [1, 2]}, (-1, 1, 3, 8)),
        ("slice", [], {"axes": [1], "starts": [0], "ends": [1], "decrease_axis": [1]}, (-1, 8, 8)),
        ("argmax", [1], {}, (-1, 8, 8)),
        ("cumsum", [1], {}, (-1, 3, 8, 8)),
        ("bilinear_interp", [], {"out_h": 4, "out_w": 5}, (-1, 3, 4, 5)),
        ("nearest_interp", [[4, 5]], {}, (-1, 3, 4, 5)),
        ("scale", [], {"bias": 1}, (-1, 3, 8, 8)),
        ("mean", [], {}, ()),
        ("pad", [], {"paddings": [0, 0, 0, 0, 1, 1, 0, 0]}, (-1, 3, 10, 8)),
    ],
)
def test_arguments_that_can_be_left_out(program, name, operands, attributes, shape):
    assert program.insert(name, [program.inputs["x0"], *operands], attributes).results[0].shape == shape
    assert [finding for finding in pirls.check(program) if finding.severity == "error"] == []


def test_a_slice_marks_computed_bounds(program):
    x = program.inputs["x0"]
    end = program.insert("slice", [program.insert("shape64", [x]).results[0], [0], [1]], {"axes": [0]})
    sliced = program.insert("slice", [x, [0], end.results[0]], {"axes": [2]})
    assert (end.attributes["infer_flags"], sliced.attributes["infer_flags"]) == ((1,), (-1,))


def test_an_input_needs_no_place(program):
    added = program.insert("data", [], {"name": "y", "shape": [2], "dtype": "int64"})
    assert added.attributes["place"] == program.inputs["x0"].op.attributes["place"]


@pytest.mark.parametrize(
    ("name", "operands", "message"),
    [("cf.yield", [], "has its own"), ("concat", [[]], "at least one"), ("concat", [[1, None]], "no `None`")],
)
def test_wrong_insertions(program, name, operands, message):
    before = pirls.dumps(program)
    with pytest.raises(pirls.Error, match=message):
        program.insert(name, operands)
    assert pirls.dumps(program) == before
