import json
import os
import shutil

import pytest

from dev import ROOT

PAIRS = ROOT / "tests/data/pairs"


def test_json_comes_back_through_files(pirls, tmp_path):
    assert pirls("convert", "model.json", "-o", "out.pir") == (0, "", "")
    lack = "warning: out.pdiparams is missing, so the result has no weights\n"
    assert pirls("convert", "out.pir", "-o", "out.json") == (0, "", lack)
    assert (tmp_path / "out.json").read_bytes() == (tmp_path / "model.json").read_bytes()


def test_json_comes_back_through_pipes_in_any_locale(pirls):
    original = (PAIRS / "3.3.1/strings.json").read_bytes()
    assert not original.isascii()
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    _, text, _ = pirls("convert", "-", input=original, env=env)
    assert pirls("convert", "-", input=text.encode(), env=env) == (0, original.decode(), "")


def test_paddle_style(pirls, tmp_path):
    expected = (tmp_path / "model.pir").read_bytes().decode()
    assert pirls("convert", "model.json", "--style", "paddle") == (0, expected, "")


def test_indent(pirls):
    path = PAIRS / "3.3.1/arrays_untrainable_indented.json"
    assert pirls("convert", path, "--to", "json", "--indent") == (0, path.read_bytes().decode(), "")


@pytest.mark.parametrize(
    ("args", "start"),
    [
        (["-o", "out.JSON"], '{"base_code"'),
        (["-o", "out.model"], "// pir version="),
        (["-o", "out.json", "--to", "text"], "// pir version="),
    ],
)
def test_output_form(pirls, tmp_path, args, start):
    assert pirls("convert", "model.json", *args)[0] == 0
    assert (tmp_path / args[1]).read_text().startswith(start)


@pytest.mark.parametrize("flag", ["--from-paddle", "--paddle"])
def test_the_release_of_a_print_can_be_named(pirls, flag):
    status, out, _ = pirls("convert", PAIRS / "3.1.1/lenet.pir", flag, "3.1")
    assert (status, json.loads(out)["base_code"]["version"]) == (0, 2)


@pytest.mark.parametrize("output", ["old.json", "old/", "net/inference.json"])
def test_a_model_for_another_release_gets_its_weights(pirls, tmp_path, output):
    shutil.copytree(ROOT / "examples/classifier", tmp_path / "net")
    assert pirls("convert", "net", "--paddle", "3.0", "-o", output)[0] == 0
    written = tmp_path / output.replace("old/", "old/inference.json")
    assert json.loads(written.read_bytes())["base_code"]["version"] == 1
    weights = ROOT / "examples/classifier/inference.pdiparams"
    assert written.with_suffix(".pdiparams").read_bytes() == weights.read_bytes()


def test_a_target_does_not_change_the_default_form(pirls):
    status, out, _ = pirls("convert", PAIRS / "3.3.1/lenet.json", "--paddle", "3.0")
    assert (status, out.splitlines()[0]) == (0, "// pir version=1 trainable=true")


@pytest.mark.parametrize(
    ("args", "hinted"),
    [([], True), (["-o", "old"], True), (["-o", "old.pir"], False), (["--to", "text"], False)],
)
def test_text_that_was_not_asked_for_is_said_not_to_load(pirls, args, hinted):
    status, _, err = pirls("convert", "model.json", "--paddle", "3.0", *args)
    assert (status, "Paddle cannot load" in err) == (0, hinted)


def test_assumptions_are_warnings_beside_the_output(pirls):
    status, out, err = pirls("convert", PAIRS / "3.3.1/lenet.pir")
    assert (status, json.loads(out)["base_code"]["version"]) == (0, 4)
    assert "warning[" in err
    assert "3.3" in err


@pytest.mark.parametrize(
    ("name", "rule"), [("broken.pir", "syntax-error"), ("undefined.pir", "undefined-value")]
)
def test_a_failed_conversion_writes_nothing(pirls, tmp_path, name, rule):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for output in ("model.json", "new.json", "-"):
        status, out, err = pirls("convert", name, "-o", output)
        assert (status, out) == (1, "")
        assert err.startswith(f"{name}:2:")
        assert f"error[{rule}]" in err
        assert "^" in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_broken_model_can_be_converted_to_text_for_a_look(pirls, tmp_path):
    text = (tmp_path / "model.json").read_bytes().replace(b'"I":[{"%":', b'"I":[{"%":777', 1)
    assert pirls("check", "-", input=text)[0] == 1
    assert pirls("convert", "-", input=text)[0] == 0


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdout")
def test_dev_stdout_is_written_to_and_not_replaced(pirls, tmp_path):
    _, expected, _ = pirls("convert", "model.json")
    assert pirls("convert", "model.json", "-o", "/dev/stdout") == (0, expected, "")
    (tmp_path / "log").write_text("earlier\n")
    with open(tmp_path / "log", "ab") as log:
        pirls("convert", "model.json", "-o", "/dev/stdout", stdout=log)
    assert (tmp_path / "log").read_text() == "earlier\n" + expected


@pytest.mark.parametrize("output", ["-", "new.json"])
def test_json_without_weights_says_when_the_old_ones_no_longer_fit(pirls, tmp_path, output):
    text = pirls("convert", "model.json")[1]
    for name, is_told in (("linear_0.b_0", False), ("linear_0.c_0", False), ("z", True)):
        (tmp_path / "edited.pir").write_text(text.replace("linear_0.b_0", name), "utf-8")
        status, _, messages = pirls("convert", "edited.pir", "-o", output)
        assert (status, "old weights no longer fit" in messages) == (0, is_told)


def test_nothing_is_written_under_another_formats_extension(pirls):
    status, _, err = pirls("convert", "model.json", "-o", "m.engine")
    assert (status, (pirls.folder / "m.engine").exists()) == (2, False)
    assert "write NAME.onnx" in err
