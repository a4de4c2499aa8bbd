import json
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
    assert (status, "translate_to_pir" in out) == (1, True)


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
    status, out, _ = pirls("check", "net.pir", "--target", "paddle2onnx", "--output-format", "json")
    found = [(each["line"], each["rule"], each["message"].split("`")[1]) for each in json.loads(out)]
    assert (status, found) == (
        1,
        [(6, "unsupported-op", "pd_op.lgamma"), (8, "unsupported-op", "pd_op.digamma")],
    )
    status, _, err = pirls("convert", "net.pir", "--target", "paddle2onnx", "-o", "out")
    assert (status, "net.pir:6:" in err, "net.pir:8:" in err) == (1, True, True)
    assert files(tmp_path) == before
    assert not (tmp_path / "out").exists()
    assert "paddle2onnx  blocked by pd_op.lgamma, pd_op.digamma" in pirls("info", "net.pir")[1]


def test_the_configuration_names_a_target_and_an_argument_overrides_it(tmp_path):
    save(tmp_path / "net.json", "lgamma")
    (tmp_path / "pirls.toml").write_text('target = "paddle2onnx"')
    assert [finding.rule for finding in api.check(tmp_path / "net.json")] == ["unsupported-op"]
    assert api.check(tmp_path / "net.json", target="onednn") == []
    (tmp_path / "pirls.toml").write_text('target = "onnx"')
    with pytest.raises(api.Error, match="onnx"):
        api.check(tmp_path / "net.json")


def statuses(model):
    return {name: verdict["status"] for name, verdict in api.info(model)["targets"].items()}


def test_a_converted_model_works_as_it_is(tmp_path):
    save(tmp_path / "net.json", "leaky_relu", negative_slope=0.5)
    assert statuses(tmp_path / "net.json")["paddle2onnx"] == "converts"
    api.save(api.load(tmp_path / "net.json"), tmp_path / "new.json", target="paddle2onnx")
    assert statuses(tmp_path / "new.json")["paddle2onnx"] == "works"


def test_a_reader_of_pdmodel_always_needs_a_conversion(tmp_path):
    save(tmp_path / "net.json", "relu")
    expected = dict.fromkeys(TARGETS, "converts") | {"paddle2onnx": "works", "onednn": "works"}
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
