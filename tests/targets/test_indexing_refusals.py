import pytest

import pirls
from tests.targets.building import EMPTY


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
def test_what_a_reader_would_get_wrong_is_refused(tmp_path, target, dtype, name, operands, attributes, cause):
    program = pirls.loads(EMPTY)
    x = program.insert("data", [], {"name": "x", "shape": [2, 3], "dtype": dtype, "place": "undefined"})
    [out] = program.insert(name, [*x.results, *operands], attributes).results
    out = program.insert("builtin.split", [out]).results[0] if name == "split" else out
    program.insert("fetch", [out], {"name": "out"})
    with pytest.raises(pirls.Error, match=cause):
        pirls.save(program, tmp_path / "model.pdmodel", target=target)
    assert not [*tmp_path.iterdir()]
