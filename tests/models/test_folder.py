"""The YAML beside a model is held against it."""

import shutil
from pathlib import Path

import pytest

import pirls
from dev import ROOT
from pirls.cli.main import main

NAMED = "Global: {model_name: m}\n"
CTC = NAMED + "PostProcess:\n  name: CTCLabelDecode\n  character_dict: "
TENSORRT = NAMED + "Hpi:\n  backend_configs:\n    paddle_infer:\n      trt_dynamic_shapes: &a\n        %s\n"
TENSORRT += "    tensorrt:\n      dynamic_shapes: *a\n"
STEPS = NAMED + "PreProcess:\n  transform_ops:\n  - "
DETECTING = NAMED + "Preprocess:\n- {type: Resize, keep_ratio: %s, target_size: [%s]}\n- {type: %s}"


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    """It takes [N, 3, 4, W] with a W of at least 5, and gives 6 scores."""
    monkeypatch.chdir(tmp_path)
    Path("m.pir").write_text(
        """{
    %x = data(name="x", shape=[-1, 3, 4, -1])
    %k = full(shape=[6, 3, 4, 5], value=1.0, dtype="float32")
    %c = conv2d(%x, %k)
    %y = mean(%c, [2, 3], keepdim=false)
    %f = fetch(%y, name="y")
}
"""
    )
    assert main(["check", "--fix", "m.pir"]) == 0
    assert main(["convert", "m.pir", "-o", "net/"]) == 0


def found(text, name="inference.yml"):
    Path("net", name).write_bytes(text if isinstance(text, bytes) else text.encode())
    findings = [each for each in pirls.check("net") if each.path.endswith(name)]
    assert all(each.severity == "warning" for each in findings)
    return [(each.rule, each.line) for each in findings]


@pytest.mark.parametrize(
    "text",
    [
        "mine: [1]",
        CTC + "[\u3000, =, <<, ~]",
        "\ufeff" + (CTC + "[a, b, c, d, e]").replace("\n", "\r\n"),
        CTC + "{tokenizer: x}",
        NAMED + "PostProcess: {Topk: {label_list: [a, b, c, d, e, f]}}",
        NAMED + "label_list: [a]\nHpi: 3\nPreProcess: [x]\nrun: !!python/object/apply:os.abort []",
        "base: &b {model_name: m}\nGlobal: {<<: *b}\nHpi: &h {<<: *h}",
        TENSORRT % "x: [[1, 3, 4, 5], [8, 3, 4, 99]]",
        STEPS + "ResizeImage: {size: [9, 4]}\n  - ToCHWImage:",
        STEPS + "ResizeImage: {size: 256}\n  - CropImage: {size: [9, 4]}",
        STEPS + "ResizeImage: {size: 256}\n  - Mine:",
        DETECTING % ("false", "3, 5", "PadStride, stride: 4"),
        DETECTING % ("true", "9, 9", "Permute"),
    ],
)
def test_what_fits_or_is_unknown_is_no_finding(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "rule", "line"),
    [
        (CTC + "[a, b, c]", "labels-mismatch", 4),
        (CTC + "[a, b, c, d, e, f]", "labels-mismatch", 4),
        (NAMED + "PostProcess:\n  Topk: {label_list: [a]}", "labels-mismatch", 3),
        (TENSORRT % "image: []", "input-mismatch", 6),
        (TENSORRT % "x: [[1, 3, 4, 2], [1, 3, 4, 9]]", "input-mismatch", 6),
        (TENSORRT % "x: [[1, 3, 4]]", "input-mismatch", 6),
        (STEPS + "ResizeImage: {size: [4, 9]}\n  - NormalizeImage:", "input-mismatch", 4),
        (STEPS + "RecResizeImg: {image_shape: [1, 4, 9]}", "input-mismatch", 4),
        (DETECTING % ("false", "9, 4", "Permute"), "input-mismatch", 3),
        ("", "missing-model-name", 1),
        (NAMED + "PostProcess:\xa0{}", "invalid-yaml", 2),
        ("PostProcess: {}", "missing-model-name", 1),
        ("PostProcess: {}\nGlobal:\n  model_name: null", "missing-model-name", 2),
        (NAMED + "a: b: c", "invalid-yaml", 2),
        (NAMED + "a: \x01", "invalid-yaml", 2),
        ((NAMED + "a: 字").encode("gbk"), "invalid-yaml", 2),
    ],
)
def test_a_misfit_is_reported_once_on_its_line(text, rule, line):
    assert found(text) == [(rule, line)]


def test_paddledetection_needs_no_name():
    assert found("Preprocess: []", "infer_cfg.yml") == []
    assert found(DETECTING % ("false", "9, 4", "Permute"), "infer_cfg.yml") == [("input-mismatch", 3)]


def test_check_shows_the_line_and_heeds_the_choice_of_rules(capsys):
    found(CTC + "[a]")
    assert main(["check", "--strict", "net/inference.yml"]) == 1
    out = capsys.readouterr().out
    assert "the list has 1 character, but the model's 6 classes need 4 or 5" in out
    assert "4 |   character_dict: [a]" in out
    assert main(["check", "--strict", "net", "--select", "input-mismatch"]) == 0


def test_another_model_in_the_folder_is_not_described():
    found(CTC + "[a]")
    shutil.copy(ROOT / "examples/model.json", "net/other.json")
    assert pirls.check("net/other.json") == []


def test_a_save_warns_of_the_copy(capsys):
    assert found(TENSORRT % "x: [[1, 3, 4, 9]]") == []
    assert main(["edit", "net", "-o", "new", "--shape", "x=1,3,4,8"]) == 0
    assert 'inference.yml:6: TensorRT is given the shape [1, 3, 4, 9], but "x" is' in capsys.readouterr().err


def test_a_detector_has_the_classes_that_reach_its_suppression():
    Path("d.pir").write_text(
        """{
    %b = data(name="b", shape=[1, 9, 4])
    %s = data(name="s", shape=[1, 3, 9])
    %o, %i, %n = multiclass_nms3(%b, %s, score_threshold=0.1, nms_top_k=5, keep_top_k=5, background_label=2)
    %f = fetch(%o, name="y")
}
"""
    )
    assert main(["check", "--fix", "d.pir"]) == main(["convert", "d.pir", "-o", "net/inference.json"]) == 0
    for labels, count in (("a", 1), ("a, b", 0), ("a, b, c", 0), ("a, b, c, d", 1)):
        assert found(f"label_list: [{labels}]", "infer_cfg.yml") == [("labels-mismatch", 1)] * count


def test_a_scalar_declared_as_in_paddle_2_is_a_warning_and_converts():
    Path("s.pir").write_text(
        '{\n%x = data(name="x", shape=[3])\n%y = mean(%x, [0], keepdim=false)\n%f = fetch(%y, name="y")\n}\n'
    )
    assert main(["check", "--fix", "s.pir"]) == 0
    Path("s.pir").write_text(Path("s.pir").read_text().replace("tensor<f32>", "tensor<1xf32>"))
    assert [(each.rule, each.severity) for each in pirls.check("s.pir")] == [
        ("result-type-mismatch", "warning")
    ]
    assert main(["convert", "s.pir", "-o", "s.onnx"]) == 0


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("Global: {model_nmae: m}\nHpi: {a: 1}", "is `model_nmae` meant to be `model_name`?"),
        ("global: {model_name: m}\nHpi: {a: 1}", "is `global` meant to be `Global`?"),
        (TENSORRT % "X: []", 'did you mean "x"?'),
        (CTC + "[a]", "need 4 or 5"),
        (
            TENSORRT % "x: [[1, 3, 9, 9]]" + CTC.removeprefix(NAMED) + "[a]",
            'so it may be for "m" as it was exported, and not for this model',
        ),
    ],
)
def test_the_likely_cause_is_named(text, ending):
    Path("net/inference.yml").write_text(text)
    assert next(each for each in pirls.check("net") if each.path.endswith(".yml")).message.endswith(ending)
