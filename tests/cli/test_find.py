"""`pirls find`."""

import json

from dev import ROOT

LAYER = "add(matmul($x, _), $bias)"


def line_of(path, text):
    return next(number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)


def test_a_match_comes_with_its_line_and_captures(pirls):
    status, out, err = pirls("find", LAYER, "model.pir")
    assert (status, err) == (0, "1 match\n")
    place, x, bias = out.splitlines()
    assert place.startswith(f"model.pir:{line_of(pirls.folder / 'model.pir', 'pd_op.add')}:")
    assert (x, bias) == ("    $x = x", "    $bias = linear_0.b_0")


def test_json_has_one_object_for_each_match(pirls):
    status, out, _ = pirls("find", "matmul | add", "model.json", "--output-format", "json")
    assert status == 0
    assert [each["op"] for each in json.loads(out)] == ["pd_op.matmul", "pd_op.add"]


def test_the_count_decides_the_status(pirls):
    assert pirls("find", LAYER, "model.pir", "--count", "1")[0] == 0
    assert pirls("find", "conv2d", "model.pir", "--count", "0")[0] == 0
    assert pirls("find", "conv2d", "model.pir")[0] == 1
    status, _, err = pirls("find", LAYER, "model.pir", "--count", "2")
    assert status == 1
    assert "1 match, but --count is 2" in err


def test_the_nearest_miss_says_why(pirls):
    status, out, err = pirls("find", "add(matmul(transpose(_), _), _)", "model.pir")
    assert (status, out) == (1, "")
    assert f"nearest miss: model.pir:{line_of(pirls.folder / 'model.pir', 'pd_op.add')}:" in err
    assert "operand 1 of `pd_op.matmul` comes from `pd_op.data`, but the pattern wants `transpose`" in err


def test_each_program_of_a_log_is_searched(pirls):
    log = ROOT / "examples" / "passes.log"
    status, out, _ = pirls("find", "matmul{transpose_y=true}", str(log), "--output-format", "json")
    lines = [
        number for number, line in enumerate(log.read_text().splitlines(), 1) if "transpose_y:true" in line
    ]
    assert status == 0
    assert [each["line"] for each in json.loads(out)] == lines
