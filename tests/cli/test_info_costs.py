import json
import shutil

import pytest

import pirls as api
from dev import ROOT

RESNET = ROOT / "tests/data/pairs/3.3.1/resnet50.json"
ONE_IMAGE = ("--shape", "x0=1,3,224,224")
WASTEFUL = """// pir version=4
{
(%0) = "builtin.parameter" () {parameter_name:"used"} : () -> tensor<2x2xf32>
(%1) = "builtin.parameter" () {parameter_name:"unread"} : () -> tensor<1024xf32>
(%2) = "builtin.parameter" () {parameter_name:"of_a_dead_op"} : () -> tensor<512xf64>
(%3) = "pd_op.relu" (%2) {struct_name:"/Dead/"} : (tensor<512xf64>) -> tensor<512xf64>
(%4) = "pd_op.matmul" (%0, %0) {struct_name:"/Net/Linear/"} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
(%5) = "pd_op.matmul" (%4, %0) {} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
() = "builtin.shadow_output" (%5) {output_name:"out"} : (tensor<2x2xf32>) ->
}
"""  # noqa: E501


def test_resnet50_has_its_published_multiply_adds(pirls):
    found = json.loads(pirls("info", RESNET, *ONE_IMAGE, "--output-format", "json")[1])
    assert found["macs"] == 4_089_184_256
    assert found["outputs"][0]["shape"] == [1, 1000]
    outermost = [layer for layer in found["layers"] if layer["depth"] == 1]
    assert sum(layer["macs"] for layer in outermost) == found["macs"]
    assert sum(layer["parameters"] for layer in outermost) == found["parameters"]["elements"]
    assert [layer["repeats"] for layer in found["layers"] if layer["depth"] == 2] == [3, 4, 6, 3]
    program = api.load(RESNET)
    assert api.info(program, shape={"x0": [1, 3, 224, 224]}) == found
    assert api.info(program)["macs"] is None


def test_the_manual_shows_the_real_table(pirls):
    head, table = pirls("info", RESNET, *ONE_IMAGE, "--layers")[1].split("\n\n")
    assert "Multiply-adds   4,089,184,256 (4.09 G)" in head
    assert table in (ROOT / "docs/reference/cli.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--shape", "y=1,4"], '"y"'),
        (["--shape", "x=1,5"], "matmul"),
        (["--shape", "x=1,4", "--shape", "x=2,4"], "two shapes"),
        (["--shape", "x"], "x=1,3,224,224"),
        (["--depth", "0"], "from 1 up"),
    ],
)
def test_bad_options_are_explained(pirls, options, said):
    status, out, err = pirls("info", "model.json", *options)
    assert status and not out and said in err


def test_each_parameter_and_product_is_in_one_row(pirls):
    out = pirls("info", "-", "--depth", "1", input=WASTEFUL.encode())[1]
    assert [" ".join(line.split()) for line in out.split("\n\n")[1].splitlines()[1:]] == [
        "Dead [512] 0 0",
        "Net [2, 2] 4 8",
        "(no layer) 0 8",
        "(unused) 1,536 0",
        "Total 1,540 16",
    ]


def test_unused_parameters_come_with_their_cure(pirls):
    (pirls.folder / "a.pir").write_text(WASTEFUL)
    shutil.copy(pirls.folder / "a.pir", pirls.folder / "b.pir")
    assert "2 tensors, 8,192 bytes (8.0 KiB); `pirls edit --prune`" in pirls("info", "a.pir")[1]
    assert "take 16,384 bytes (16.0 KiB). `pirls edit --prune`" in pirls("check", "a.pir", "b.pir")[2]
    assert "prune" not in pirls("check", "a.pir", "--ignore", "unused-parameter")[2]
    assert "prune" not in pirls("check", "model.json")[2] + pirls("info", "model.json")[1]
