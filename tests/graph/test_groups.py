"""The picture by layer holds every op once, however the program is made."""

from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import pirls
from dev import ROOT
from pirls.dialects.op_table import table_of
from pirls.documents.document import Document
from pirls.graph.inlining import Inlining
from pirls.graph.picture import picture_of
from pirls.graph.shapes import Shapes
from tests.targets.building import EMPTY

CLASSIFIER = ROOT / "examples" / "classifier" / "inference.json"
SAVED = sorted((Path(__file__).parents[1] / "data" / "pairs").glob("*/*.json"))


def drawn(text):
    program = Document(text).source.programs[0]
    return program, picture_of(program, table_of(program), {}, Shapes())


def titles_in(picture, parent):
    return [node.title for node in picture.nodes if node.parent == parent]


def chain(length):
    program = pirls.loads(EMPTY)
    [value] = program.insert(
        "data", [], {"name": "x", "shape": [2], "dtype": "float32", "place": "cpu"}
    ).results
    for _ in range(length):
        [value] = program.insert("tanh", [value]).results
    program.insert("fetch", [value], {"name": "y"})
    return pirls.dumps(program)


def test_layers_nest_and_hold_their_parameters():
    _, picture = drawn(CLASSIFIER.read_text())
    assert titles_in(picture, None) == ["image", "Stem", "Residual", "Residual_1", "Head", "fetch_name_0"]
    assert titles_in(picture, 1) == ["conv2d", "batch_norm_", "hardswish"]
    assert picture.nodes[2].lines == ["conv2d_0.w_0  [8, 3, 3, 3]"]
    assert (0, 2, "[?, 3, ?, ?]") in picture.edges


@pytest.mark.parametrize("path", [CLASSIFIER, *SAVED], ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_each_op_is_drawn_once_or_sits_in_its_users(path):
    program, picture = drawn(path.read_text(encoding="utf-8"))
    shown = [node.op for node in picture.nodes if node.op]
    assert len(shown) == len({*shown})
    assert {*shown} == {op for op in program.walk() if not Inlining().takes(op)}
    assert len({node.key for node in picture.nodes}) == len(picture.nodes)

    def outermost(place):
        return place if picture.nodes[place].parent is None else outermost(picture.nodes[place].parent)

    closed = TopologicalSorter()
    for source, target in ((outermost(edge.source), outermost(edge.target)) for edge in picture.edges):
        closed.add(target, *{source} - {target})
    closed.prepare()  # raises if closing the layers made a cycle


def test_a_program_without_layers_is_cut_into_runs_that_fit():
    _, picture = drawn(chain(1500))
    assert len(titles_in(picture, None)) <= 16
    assert (
        max(len(titles_in(picture, place)) for place, node in enumerate(picture.nodes) if not node.op) <= 40
    )


def test_a_loop_that_fills_an_array_leads_to_its_reader():
    _, picture = drawn(next(path for path in SAVED if path.stem == "decode_loop").read_text(encoding="utf-8"))
    flows = {(picture.nodes[edge.source].title, picture.nodes[edge.target].title) for edge in picture.edges}
    assert ("array_write_", "array_to_tensor") in flows
