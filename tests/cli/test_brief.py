"""`--style brief` and `graph --layers`."""

import re
import shutil

import pytest

from dev import ROOT

CLASSIFIER = ROOT / "examples" / "classifier" / "inference.json"


@pytest.fixture
def text(pirls):
    """The classifier's exact text, which is also in `net.pir`."""
    shutil.copy(CLASSIFIER, pirls.folder / "net.json")
    pirls("convert", "net.json", "-o", "net.pir")
    return (pirls.folder / "net.pir").read_text()


def test_an_op_is_one_short_line_under_its_layer(pirls, text):
    status, out, _ = pirls("convert", "net.json", "--style", "brief")
    assert status == 0
    assert out.startswith(
        "image = input : [N, 3, H, W]\n\n// Stem\n"
        "%28 = conv2d(image, conv2d_0.w_0, strides=[2,2], paddings=[1,1]) : [N, 8, ⌈H/2⌉, ⌈W/2⌉]\n"
    )
    assert "%71 = mean(%69, axis=[2,3]) : [N, 8]\n" in out
    for number, name in re.findall(r"^(%\d+) = (\w+)", out, re.MULTILINE):
        assert re.search(rf'\({number}\b[^=]*= "pd_op.{name}"', text), "the full text has the same numbers"
    assert pirls("convert", "net.pir", "--style", "brief")[1] == out


@pytest.mark.parametrize("output", ["out.pir", "out.JSON"])
def test_it_is_refused_for_a_file_that_is_read_back(pirls, output):
    status, _, err = pirls("convert", "model.json", "--style", "brief", "-o", output)
    assert status == 2
    assert "cannot be read back" in err
    assert not (pirls.folder / output).exists()


def test_another_dialect_is_one_changed_op(pirls, text):
    (pirls.folder / "new.pir").write_text(text.replace('"pd_op.hardswish"', '"onednn_op.hardswish"'))
    status, out, _ = pirls("diff", "net.pir", "new.pir", "--style", "brief")
    assert status == 1
    assert "1 changed" in out
    assert not re.search(r"[1-9] (added|removed)", out)
    assert "1 added" in pirls("diff", "net.pir", "new.pir")[1]


def test_a_changed_constant_shows_in_its_user(pirls, text):
    (pirls.folder / "new.pir").write_text(text.replace("value:[2,3]", "value:[3,2]"))
    out = pirls("diff", "net.pir", "new.pir", "--style", "brief")[1]
    assert re.search(r"mean\(.*\[2,3\] .* \[3,2\]", out, re.DOTALL)
    assert "full_int_array" not in out


def test_layers_are_closed_below_the_depth(pirls):
    closed, opened = (pirls("graph", str(CLASSIFIER), "--layers", "--depth", depth)[1] for depth in "13")
    assert r'label="Residual\n7 ops"' in closed
    assert "conv2d" not in closed
    assert 'label="Residual"' in opened
    assert opened.count(r'label="conv2d\n') == 5
