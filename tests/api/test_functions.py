import json
import re
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import pirls
from dev import ROOT

PAIRS = ROOT / "tests/data/pairs"
MODEL = ROOT / "examples/model.json"
UNDEFINED = '{\n    (%0) = "pd_op.relu" (%9) {stop_gradient:[true]} : (tensor<2xf32>) -> tensor<2xf32>\n}\n'


def test_importing_loads_nothing_else():
    script = "import sys, pirls; print([name for name in sys.modules if name.startswith(('pirls.', 'lark'))])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_public_names():
    names = "Error Finding Program check diff dumps edit info load loads passes programs save"
    assert " ".join(dir(pirls)) == names
    program = pirls.load(MODEL)
    op = next(program.walk())
    public = [[name for name in dir(part) if name[0] != "_"] for part in (program, op, op.results[0])]
    assert list(map(" ".join, public)) == [
        "add_parameter find inputs insert outputs parameters walk weights",
        "attributes erase line name operands regions results set_attribute set_operand",
        "dtype name op replace_all_uses shape sizes type users",
    ]


def test_exact_text_comes_back_without_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        text = pirls.dumps(pirls.load(MODEL), to="text")
        assert pirls.dumps(pirls.loads("\ufeff" + text)) == MODEL.read_bytes().decode()


def test_assumptions_are_warned_about_at_the_call():
    program = pirls.load(PAIRS / "3.3.1/lenet.pir")
    with pytest.warns(UserWarning, match=r"lenet\.pir:\d+:\d+: warning") as caught:
        pirls.dumps(program)
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.filterwarnings("ignore")
def test_a_print_that_fits_several_releases_is_the_targets():
    program = pirls.load(PAIRS / "3.1.1/lenet.pir")
    versions = [
        json.loads(pirls.dumps(program, paddle=name))["base_code"]["version"] for name in ("3.1", None)
    ]
    assert versions == [2, 4]


@pytest.mark.parametrize("suffix", ["pir", "json"])
def test_the_model(suffix):
    ops = list(pirls.load(PAIRS / f"3.3.1/lenet.{suffix}").walk())
    data, conv = (next(op for op in ops if op.name == name) for name in ("pd_op.data", "pd_op.conv2d"))
    assert conv.operands[0] == data.results[0] != conv.operands[1]
    assert data.results[0].type == "tensor<-1x1x28x28xf32>"
    assert (data.attributes["shape"], data.attributes["dtype"]) == ((-1, 1, 28, 28), "float32")
    assert (conv.attributes["strides"], conv.attributes["groups"], conv.regions) == ((1, 1), 1, ())
    with pytest.raises(AttributeError):
        conv.name = "pd_op.relu"
    with pytest.raises(TypeError):
        conv.attributes["groups"] = 2


def test_regions_hold_the_ops_that_walk_visits_next():
    ops = list(pirls.load(PAIRS / "3.3.1/branches.json").walk())
    branch = next(op for op in ops if op.name == "pd_op.if")
    assert [region[-1].name for region in branch.regions] == ["cf.yield", "cf.yield"]
    assert branch.regions[0][0] == ops[ops.index(branch) + 1]


def test_check_places_findings_in_a_program_a_file_and_a_folder(tmp_path):
    expected = pirls.Finding("<string>", 2, 26, 2, 28, "error", "undefined-value", "%9 is not defined")
    assert pirls.check(pirls.loads(UNDEFINED)) == [expected]
    path = tmp_path / "a.pir"
    path.write_text(UNDEFINED)
    for subject in (pirls.load(path), path, str(path), tmp_path):
        assert pirls.check(subject) == [expected._replace(path=str(path))]


@pytest.mark.parametrize("content", [b"{\n    (%0) = oops\n}", b'{"base_code":', b"\xff\xfe", b""])
def test_load_raises_what_check_returns(tmp_path, content):
    (tmp_path / "a.pir").write_bytes(content)
    with pytest.raises(pirls.Error) as raised:
        pirls.load(tmp_path / "a.pir")
    assert raised.value.findings == pirls.check(tmp_path / "a.pir") != []


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: pirls.load("missing.pir"), "cannot read missing.pir"),
        (lambda: pirls.check("missing.pir"), "cannot read missing.pir"),
        (lambda: pirls.load("a\0b"), "cannot read"),
        (lambda: pirls.load(None), "expected a path"),
        (lambda: pirls.loads(b"{}"), "expected a str"),
        (lambda: pirls.load(MODEL, from_paddle=3.1), "from_paddle must be one of '3.0'"),
        (lambda: pirls.check(MODEL, paddle="2.6"), "paddle must be one of"),
        (lambda: pirls.dumps("model.json"), "expected a Program"),
        (lambda: pirls.dumps(pirls.load(MODEL), to="yaml"), "to must be one of"),
        (lambda: pirls.dumps(pirls.load(MODEL), style="short"), "style must be one of"),
        (lambda: pirls.dumps(pirls.loads(UNDEFINED)), "undefined-value"),
    ],
)
def test_every_failure_is_an_error(call, cause):
    with pytest.raises(pirls.Error, match=cause):
        call()


def test_the_manuals_example_runs(tmp_path):
    manual = (ROOT / "docs/reference/python.md").read_text("utf-8")
    example = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    shutil.copy(MODEL, tmp_path)
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert '"pd_op.leaky_relu"' in printed and "error" not in printed


def test_a_deployed_model_without_its_weights_gets_a_warning(tmp_path):
    model = Path(__file__).parents[2] / "examples" / "model.json"
    (tmp_path / "inference.json").write_bytes(model.read_bytes())
    assert [(found.rule, found.severity) for found in pirls.check(tmp_path)] == [
        ("missing-weights", "warning")
    ]
