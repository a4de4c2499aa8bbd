"""A shape function that raises fails a test, but gives a user no traceback."""

from pathlib import Path

import pytest

import pirls
from pirls.analysis.shapes.inference import all_functions

CASE = (Path(__file__).parents[1] / "data" / "cases" / "computed_shape.pir").read_text(encoding="utf-8")


@pytest.fixture
def program(monkeypatch):
    monkeypatch.setitem(all_functions(), "pd_op.tanh", lambda x: x.dims[99])
    return pirls.loads(CASE)


def test_a_bug_surfaces(program, strict_shape_functions):
    with pytest.raises(IndexError):
        program.insert("tanh", [*program.inputs.values()])


def test_a_user_gets_unknown_dims(program):
    assert program.insert("tanh", [*program.inputs.values()]).results[0].shape == (-1, -1, -1)


def test_a_concat_of_numbers_is_not_indexed(program):
    number = program.insert("full", [], {"shape": [], "value": 1, "dtype": "float32"}).results[0]
    assert program.insert("concat", [[number, number], 0]).results[0].dtype == "float32"
