import re
import shutil
from xml.etree import ElementTree

import pytest

from dev import ROOT

ODD_NAME = r"<b>&amp;\"];x[\N 猫"


def test_the_graph_has_shapes_clusters_and_folded_constants(pirls):
    status, dot, _ = pirls("graph", "model.pir")
    assert status == 0
    assert r'label="%3 = matmul\nlinear_0.w_0  [4, 3]"' in dot
    assert 'label=" [N, 4]"' in dot
    assert dot.count("subgraph cluster_") == 4
    assert "= parameter" not in dot
    assert dot.count("->") == pirls("graph", "model.json")[1].count("->")


@pytest.mark.parametrize("around", ["%2", "2", "x"])
def test_a_neighbourhood_stops_at_its_depth(pirls, around):
    dot = pirls("graph", "model.pir", "--around", around, "--depth", "1")[1]
    assert [name for name in ("data", "matmul", "sum", "add") if f"= {name}" in dot] == [
        "data",
        "matmul",
        "sum",
    ]


def test_a_value_of_json_goes_by_its_name_in_the_text(pirls):
    model = str(ROOT / "examples/classifier/inference.json")
    definition = re.search(r"(%\d+) = hardswish", pirls("convert", model, "--style", "brief")[1])
    dot = pirls("graph", model, "--around", definition[1], "--depth", "0")[1]
    assert re.findall(r'label="(%\d+ = \w+)', dot) == [definition[0]]


def test_a_parameter_is_shown_in_its_user(pirls):
    dot = pirls("graph", "model.pir", "--around", "linear_0.w_0", "--depth", "0")[1]
    assert re.findall(r'label="%\d+ = (\w+)', dot) == ["matmul"]


def test_an_unknown_value_is_named(pirls):
    status, _, message = pirls("graph", "model.pir", "--around", "%999")
    assert (status, "%999" in message) == (2, True)


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_names_stay_text_in_svg(pirls, tmp_path):
    text = (tmp_path / "model.pir").read_text("utf-8").replace('name:"x"', f'name:"{ODD_NAME}"')
    assert pirls("graph", "-", "-o", "out.svg", input=text.encode())[0] == 0
    shown = [node.text for node in ElementTree.parse(tmp_path / "out.svg").iterfind(".//{*}text")]
    assert "%2 = data " + ODD_NAME.replace(r"\"", '"') in shown


def test_svg_without_graphviz_says_what_to_install(pirls, tmp_path):
    status, _, message = pirls("graph", "model.pir", "-o", "out.svg", env={"PATH": str(tmp_path)})
    assert (status, "install Graphviz" in message, (tmp_path / "out.svg").exists()) == (2, True, False)


def test_a_lowered_op_goes_by_its_op_name(pirls):
    dot = pirls("graph", str(ROOT / "tests/data/cases/lowered.pir"), "--around", "pixels")[1]
    assert r'label="%0 = data pixels\n[2, 9]"' in dot
    dot = pirls("graph", str(ROOT / "tests/data/logs/cond.log"), "--program", "4")[1]
    assert "= fetch out" in dot
    assert "_kernel" not in dot
    assert "= full" not in dot


@pytest.mark.parametrize("name", ["model.json", "model.pir", "model.pdiparams"])
def test_a_graph_replaces_no_part_of_a_model(pirls, tmp_path, name):
    (tmp_path / "model.pdiparams").write_bytes(b"weights")
    before = (tmp_path / name).read_bytes()
    status, _, message = pirls("graph", "model.pir", "-o", name)
    assert (status, (tmp_path / name).read_bytes()) == (2, before)
    assert "it is part of a model" in message
