import math

import pytest

import pirls
from pirls.targets.verdicts import verdicts
from tests.targets.building import EMPTY, Builder


@pytest.mark.parametrize(
    ("target", "dtype", "name", "operands", "attributes", "cause"),
    [
        ("paddle2", "float32", "split", [[1, 2], -1], {}, "`axis` must be at least 0"),
        ("openvino", "float32", "take_along_axis", [[[0], [1]]], {"axis": -1}, "`axis` must be at least 0"),
        ("lite", "float32", "slice", [[2], [1]], {"axes": [1]}, "without elements"),
        ("lite", "float64", "roll", [[1]], {"axis": [0]}, "works on float64"),
        ("lite", "float64", "transpose", [], {"perm": [1, 0]}, "works on float64"),
    ],
)
def test_what_a_runtime_would_get_wrong_is_refused(
    tmp_path, target, dtype, name, operands, attributes, cause
):
    program = pirls.loads(EMPTY)
    x = program.insert("data", [], {"name": "x", "shape": [2, 3], "dtype": dtype, "place": "undefined"})
    [out] = program.insert(name, [*x.results, *operands], attributes).results
    out = program.insert("builtin.split", [out]).results[0] if name == "split" else out
    program.insert("fetch", [out], {"name": "out"})
    with pytest.raises(pirls.Error, match=cause):
        pirls.save(program, tmp_path / "model.pdmodel", target=target)
    assert not [*tmp_path.iterdir()]


def refusal(tmp_path, build):
    with pytest.raises(pirls.Error) as raised:
        pirls.save(Builder("refused", ("", build, 0)).program, tmp_path / "model.pdmodel", target="lite")
    return str(raised.value)


def test_a_cut_is_offered_only_where_it_leaves_a_model(tmp_path):
    assert "edit --inputs" in refusal(tmp_path, lambda b: b.op("lgamma", b.input([3])))
    assert "edit --outputs" in refusal(tmp_path, lambda b: b.op("lgamma", b.op("exp", b.input([3]))))
    assert "edit --outputs" in refusal(tmp_path, lambda b: b.op("lgamma", b.parameter([3])))


def test_a_pool_is_refused_for_its_mask(tmp_path):
    window = {"kernel_size": [2, 2], "strides": [2, 2], "paddings": [0, 0]}
    message = refusal(tmp_path, lambda b: b.results("max_pool2d_with_index", b.input([1, 2, 4, 4]), **window))
    assert "gives its `mask` to other ops" in message


def test_an_infinite_number_is_not_called_computed():
    model = Builder("clipped", ("", lambda b: b.op("clip", b.input([2, 3]), 0.0, math.inf), 0))
    assert "`pd_op.clip` has the `max` inf;" in verdicts(model.ir)["onednn"]["reasons"][0]
