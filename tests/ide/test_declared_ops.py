import re

import pytest

from dev import ROOT
from pirls.dialects.op_table import op_table
from pirls.dialects.releases import NEWEST
from pirls.documents.config.configuration import options_for
from pirls.documents.document import Document
from pirls.ide.completion import completions_at
from pirls.ide.op_lines import as_plain
from pirls.ide.ops import describe_op

CLIP = (
    '(%1, %2) = "custom_op.soft_clip" (%0, <<NULL VALUE>>, %v) {dims:[1],limit:6,seed:7}'
    " : (tensor<2xf32>, <<NULL TYPE>>, vec[tensor<2xf32>]) -> tensor<2xf32>, tensor<1xi64>"
)
BUMP = '(%1) = "custom_op.bump_" (%0) {} : (tensor<2xf32>) -> tensor<2xf32>'
PYTHON = '(%1) = "py_op.scaled_add_{}" (%0) {{fn_ptr:0x1}} : (tensor<2xf32>) -> tensor<2xf32>'
START = """{
(%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2]} : () -> tensor<2xf32>
(%v) = "builtin.combine" (%0) {} : (tensor<2xf32>) -> vec[tensor<2xf32>]
"""


@pytest.fixture
def options(tmp_path):
    """Those of the manual's examples."""
    manual = (ROOT / "docs/reference/configuration.md").read_text(encoding="utf-8")
    (tmp_path / "pirls.toml").write_text("".join(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)))
    return options_for(str(tmp_path / "model.pir"))


def errors(line, options=None):
    found = Document(f"{START}{line}\n}}\n", options).diagnostics()
    return [each.rule for each in found if each.severity == "error"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (CLIP, []),
        (CLIP.replace(",seed:7", ""), ["missing-attribute"]),
        (CLIP.replace("seed:7", 'seed:"7"'), ["attribute-type"]),
        (CLIP.replace("%v", "%0").replace("vec[tensor<2xf32>]", "tensor<2xf32>"), ["wrong-kind"]),
        (BUMP, []),
        (BUMP.replace("-> tensor<2x", "-> tensor<3x"), ["inplace-mismatch"]),
        *((PYTHON.format(hash), ["operand-count"]) for hash in (7, -2167187356888659538)),
    ],
)
def test_only_declared_ops_are_checked(options, line, expected):
    assert errors(line) == []
    assert errors(line, options) == expected


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("custom_op.other", "A user's C++ op"),
        ("py_op.other_-123456789", "A user's Python op"),
        ("custom_engine.other", "hardware plug-in"),
        ("pd_op.tensorrt_engine", "TensorRT compiled"),
        ("custom_op.soft_clip", "bias: tensor (optional)"),
        ("custom_op.bump_", "overwrites"),
        ("py_op.scaled_add_123456789", "configuration declares"),
    ],
)
def test_hover_explains(options, name, words):
    assert words in str(describe_op(name, op_table(NEWEST, options.declarations)))


def test_a_completed_op_checks_clean(options):
    items = completions_at(Document(f"{START}\n}}\n", options), 3, 0).items
    [line] = [as_plain(item.text) for item in items if item.label == "custom_op.soft_clip"]
    blanks = "{dims:<#AttrNull>,limit:<#AttrNull>,seed:<#AttrNull>}"
    assert blanks in line
    line = line.replace(blanks, "{dims:[],limit:0,seed:0}")
    assert errors(line, options) == []


@pytest.mark.parametrize("value", ["1", '"a"', "[]", "[1.5]"])
def test_any_accepts_every_type(tmp_path, value):
    (tmp_path / "pirls.toml").write_text('ops."custom_op.f".attributes.a = "any"')
    options = options_for(str(tmp_path / "model.pir"))
    assert errors(f'() = "custom_op.f" () {{a:{value}}} : () ->', options) == []
