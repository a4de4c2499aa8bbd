import json
import re
from pathlib import Path

import numpy as np
import pytest

import pirls as api
from pirls.targets.known import TARGETS


def save(path, *names, **attributes):
    """An input and a parameter, added up and then put through these ops."""
    program = api.loads("// pir version=4 trainable=true\n{\n}\n")
    data = {"name": "x", "shape": [-1, 2], "dtype": "float32", "place": "undefined"}
    [value] = program.insert("data", [], data).results
    [value] = program.insert("add", [value, program.add_parameter("w", np.ones(2, "float32"))]).results
    for name in names:
        [value] = program.insert(name, [value], attributes).results
    program.insert("fetch", [value], {"name": "y"})
    api.save(program, path)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_pdmodel_alone_means_paddle2_and_shares_the_weights(pirls, tmp_path):
    save(tmp_path / "net.json", "relu")
    before = files(tmp_path)
    status, out, err = pirls("convert", "net.json", "-o", "net.pdmodel")
    assert (status, out) == (0, "")
    assert "`pirls compare net.json net.pdmodel --python" in err
    assert pirls("convert", "net.json", "--target", "paddle2", "-o", "out")[:2] == (0, "")
    after = files(tmp_path)
    assert before.items() < after.items()
    assert after[tmp_path / "out/inference.pdmodel"] == after[tmp_path / "net.pdmodel"]
    assert after[tmp_path / "out/inference.pdiparams"] == before[tmp_path / "net.pdiparams"]
    status, out, _ = pirls("check", "net.pdmodel")
    assert (status, "pirls convert NAME.pdmodel -o NAME.json" in out) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o new.pdmodel --paddle 3.0", "conflicts with Paddle 3.0"),
        ("-o new.pdmodel --to json", "--to json conflicts"),
        ("--target lite", "needs -o NAME.pdmodel"),
        ("--target lite -o new.json", "name a .pdmodel file"),
        ("--target onednn -o new.pdmodel", "one of the targets paddle2, lite, openvino"),
        ("--target lite -o other.pdmodel", "other.json uses too"),
    ],
)
def test_wrong_usage_writes_nothing(pirls, tmp_path, arguments, cause):
    save(tmp_path / "net.json", "relu")
    (tmp_path / "other.json").write_bytes((tmp_path / "model.json").read_bytes())
    (tmp_path / "other.pdiparams").write_bytes(b"other weights")
    before = files(tmp_path)
    status, _, err = pirls("convert", "net.json", *arguments.split())
    assert (status, cause in err) == (2, True), err
    assert files(tmp_path) == before


def test_every_op_in_the_way_is_named_with_its_place(pirls, tmp_path):
    save(tmp_path / "net.pir", "lgamma", "relu", "digamma")
    before = files(tmp_path)
    status, out, _ = pirls("check", "net.pir", "--target", "onnx", "--output-format", "json")
    found = [(each["line"], each["rule"], each["message"].split("`")[1]) for each in json.loads(out)]
    assert (status, found) == (
        1,
        [(6, "unsupported-op", "pd_op.lgamma"), (8, "unsupported-op", "pd_op.digamma")],
    )
    status, _, err = pirls("convert", "net.pir", "--target", "onnx", "-o", "out")
    assert (status, "net.pir:6:" in err, "net.pir:8:" in err) == (1, True, True)
    assert files(tmp_path) == before
    assert not (tmp_path / "out").exists()
    assert re.search("onnx +blocked by pd_op.lgamma, pd_op.digamma", pirls("info", "net.pir")[1])


@pytest.mark.parametrize("name", ["onnx", "paddle2onnx"])
def test_the_configuration_names_a_target_and_an_argument_overrides_it(tmp_path, name):
    save(tmp_path / "net.json", "lgamma")
    (tmp_path / "pirls.toml").write_text(f'target = "{name}"')
    [finding] = api.check(tmp_path / "net.json")
    assert (finding.rule, finding.message.startswith("for ONNX:")) == ("unsupported-op", True)
    assert [each.rule for each in api.check(tmp_path / "net.json", target="onednn")] == ["needs-conversion"]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [('target = "tflite"', "tflite"), ("opset = 20", "from 11 to 19, not 20"), ('opset = "17"', "not '17'")],
)
def test_a_bad_setting_is_named(tmp_path, setting, cause):
    save(tmp_path / "net.json", "relu")
    (tmp_path / "pirls.toml").write_text(setting)
    with pytest.raises(api.Error, match=cause):
        api.check(tmp_path / "net.json")


def test_the_opset_decides_every_verdict(pirls, tmp_path):
    program = api.loads("// pir version=4\n{\n}\n")
    image, grid = (
        program.insert(
            "data", [], {"name": name, "shape": [1, 2, 2, 2], "dtype": "float32", "place": "undefined"}
        ).results[0]
        for name in ("image", "grid")
    )
    program.insert("fetch", program.insert("grid_sample", [image, grid]).results, {"name": "y"})
    api.save(program, model := tmp_path / "net.json")
    assert statuses(model)["onnx"] == "converts"
    status, out, _ = pirls("check", "net.json", "--target", "onnx", "--opset", "11")
    assert (status, "`--opset 16`" in out) == (1, True)
    assert "`--opset 16`" in api.check(program, target="onnx", opset=11)[-1].message
    (tmp_path / "pirls.toml").write_text("opset = 11")
    assert statuses(model)["onnx"] == "blocked"
    status, out, _ = pirls("check", "net.json", "--target", "onnx", "--opset", "16")
    assert (status, "--target onnx --opset 16 MODEL" in out) == (0, True)


@pytest.mark.parametrize("command", ["check", "info", "convert", "reduce -o small.json"])
def test_a_command_that_reads_ops_says_that_a_file_is_onnx(pirls, tmp_path, command):
    save(tmp_path / "net.onnx", "relu")
    status, out, err = pirls(*command.split(), "net.onnx")
    assert (status > 0, "an ONNX model" in out + err) == (True, True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run net.onnx --runtime paddle", "need onnxruntime or openvino"),
        ("run net.pdmodel --runtime onnxruntime", ".pdmodel files need paddle"),
        ("compare net.pdmodel net.onnx --runtime lite --runtime lite", "need onnxruntime"),
        ("compare net.onnx net.onnx --runtime lite", "need onnxruntime"),
    ],
)
def test_a_runtime_that_cannot_read_a_file_is_not_started(pirls, command, cause):
    status, _, err = pirls(*command.split())
    assert (status, cause in err) == (2, True)


def statuses(model):
    return {name: verdict["status"] for name, verdict in api.info(model)["targets"].items()}


@pytest.mark.filterwarnings("ignore:.*changed-behavior")
def test_a_converted_model_works_as_it_is(tmp_path):
    save(tmp_path / "net.json", "leaky_relu", negative_slope=0.5)
    api.save(api.load(tmp_path / "net.json"), tmp_path / "old.json", paddle="3.0")
    assert statuses(tmp_path / "old.json")["onednn"] == "converts"
    api.save(api.load(tmp_path / "old.json"), tmp_path / "new.json", target="onednn")
    assert statuses(tmp_path / "new.json")["onednn"] == "works"


def test_a_reader_of_another_format_always_needs_a_conversion(tmp_path):
    save(tmp_path / "net.json", "relu")
    expected = dict.fromkeys(TARGETS, "converts") | {"onednn": "works"}
    assert statuses(tmp_path / "net.json") == expected


def test_a_program_with_errors_is_unknown_and_not_blocked(tmp_path):
    save(tmp_path / "net.pir", "relu")
    text = (tmp_path / "net.pir").read_text().replace("pd_op.relu", "pd_op.rellu")
    assert set(statuses(api.loads(text)).values()) == {"unknown"}


@pytest.mark.parametrize("target", TARGETS)
def test_a_training_program_is_refused(tmp_path, target):
    save(tmp_path / "net.json", "relu")
    program = api.load(tmp_path / "net.json")
    y = program.outputs["y"]
    program.insert("fetch", program.insert("relu_grad", [y, y]).results, {"name": "gradient"})
    with pytest.raises(api.Error, match=r"relu_grad` shows that this is a training program"):
        api.save(program, tmp_path / "out", target=target)


def test_with_weights_writes_a_folder_as_a_target_does(pirls, tmp_path):
    save(tmp_path / "net.json", "relu")
    status, _, err = pirls("convert", "net.json", "--paddle", "3.0", "--with-weights", "-o", "old/")
    assert (status, "`pirls compare net.json old/inference.json --python" in err) == (0, True)
    assert (tmp_path / "old" / "inference.pdiparams").read_bytes() == (
        tmp_path / "net.pdiparams"
    ).read_bytes()
    assert pirls("check", "old", "--paddle", "3.0", "--strict")[0] == 0


def test_a_failure_with_onednn_is_not_held_against_another_runtime(pirls):
    model = str(Path(__file__).parents[2] / "examples" / "classifier")
    assert pirls("check", model, "--strict", "--target", "openvino")[0] == 0
    for options in [(), ("--target", "onednn")]:
        status, out, _ = pirls("check", model, "--strict", *options)
        assert (status, "warning[known-failure]: with oneDNN on" in out) == (1, True)
