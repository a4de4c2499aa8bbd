"""The requests of the model view."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from pygls.exceptions import JsonRpcException

import pirls
from dev import ROOT

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(ROOT / "examples" / "classifier", tmp_path / "classifier") / "inference.json"


def opened(editor, path):
    """A function that asks about this file."""
    uri = editor.open(path.read_text(), language=path.suffix[1:], uri=path.as_uri())

    def ask(name, **params):
        return editor.client.protocol.send_request_async(
            f"pirls/view{name}", {"textDocument": {"uri": uri}, **params}
        )

    return ask


async def test_a_problem_and_details_belong_to_a_node_of_the_graph(editor, model):
    ask = opened(editor, model)
    graph, overview = await ask("Graph"), await ask("Overview")
    assert (overview.weights.severity, overview.summary.ops) == ("sound", 51)
    [problem] = overview.problems
    assert [node.title for node in graph.nodes if node.key == problem.node] == ["leaky_relu"]
    assert problem.others == ["pd_op.leaky_relu#1"]
    details = await ask("Details", node="pd_op.conv2d#0")
    assert [weight.name for weight in details.weights] == ["conv2d_0.w_0"]
    assert [link.node for link in details.results[0].links] == ["pd_op.batch_norm_#0"]
    assert {each["name"]: each["status"] for each in await ask("Targets")}["openvino"] == "converts"


async def test_damaged_files_show_their_cause(editor, model):
    model.with_suffix(".pdiparams").write_bytes(b"")
    assert (await opened(editor, model)("Overview")).weights.severity == "error"
    (other := model.parent.parent / "inference.json").write_text("<!DOCTYPE html><html></html>")
    ask = opened(editor, other)
    [problem] = (await ask("Overview")).problems
    assert (problem.severity, "HTML" in problem.message) == ("error", True)
    assert await ask("Graph") is None


async def test_a_line_of_text_leads_to_the_op_that_holds_it(editor, model):
    pirls.save(pirls.load(model), text := model.with_suffix(".pir"))
    line = next(number for number, each in enumerate(text.read_text().splitlines()) if "linear_0.w_0" in each)
    ask = opened(editor, text)
    assert (await ask("NodeAt", position={"line": line, "character": 8})).node == "pd_op.matmul#0"
    assert (await ask("NodeAt", position={"line": 0, "character": 0})).node is None


async def test_an_edit_writes_a_new_model_or_nothing(editor, model, tmp_path):
    ask, output = opened(editor, model), tmp_path / "static.json"
    with pytest.raises(JsonRpcException, match="channels"):
        await ask("Edit", output=output.as_uri(), edits={"shape": [["image", [1, 4, 32, 32]]]})
    assert not output.exists()
    await ask("Edit", output=output.as_uri(), edits={"shape": [["image", [1, 3, 32, 32]]]})
    assert [value.shape for value in pirls.load(output).outputs.values()] == [(1, 10)]
    assert output.with_suffix(".pdiparams").read_bytes() == model.with_suffix(".pdiparams").read_bytes()


async def test_changes_are_tried_without_writing_and_then_converted_in_one_go(editor, model, tmp_path):
    ask, files = opened(editor, model), [*tmp_path.rglob("*")]
    ending = (await ask("Details", node="pd_op.matmul#0")).endBefore
    [added] = ending.added
    assert ending.removed == ["fetch_name_0"]
    edits = {"shape": [["image", [1, 3, 32, 32]]], "outputs": [["features", added.value]]}
    tried = await ask("Edit", edits=edits, target="onnx")
    assert (tried.path, tried.outputs) == (None, [["features", ["float32", [1, 8]]]])
    assert {"pd_op.matmul#0", "pd_op.fetch#0"} <= {*tried.dropped}
    assert added.node not in tried.dropped
    assert [*tmp_path.rglob("*")] == files
    written = await ask("Edit", edits=edits, target="onnx", output=(tmp_path / "new").as_uri())
    pirls.edit(
        model, tmp_path / "expected.onnx", shape={"image": [1, 3, 32, 32]}, outputs={"features": added.value}
    )
    assert Path(written.path) == tmp_path / "new" / "inference.onnx"
    assert Path(written.path).read_bytes() == (tmp_path / "expected.onnx").read_bytes()


async def test_ending_before_an_op_keeps_the_outputs_that_do_not_depend_on_it(editor, model):
    [early] = (await opened(editor, model)("Details", node="pd_op.hardswish#0")).results
    pirls.edit(model, both := model.with_name("both.json"), add_outputs={"early": early.text})
    ask = opened(editor, both)
    assert (await ask("Details", node="pd_op.matmul#0")).endBefore.removed == ["fetch_name_0"]
    assert (await ask("Details", node="pd_op.hardswish#0")).endBefore.removed == ["fetch_name_0", "early"]
    assert (await ask("Details", node="pd_op.conv2d#0")).endBefore is None  # it reads only an input


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
async def test_every_number_of_a_weight_is_looked_at(editor, model, dtype):
    program, numbers = pirls.load(model), np.tile(np.array([-1, 3], dtype), (400_000, 1))
    numbers[-1] = np.nan, -np.inf
    program.weights["conv2d_0.w_0"] = numbers
    program.weights["conv2d_1.w_0"] = np.full([8, 8, 3, 3], -0.0, dtype)
    program.weights["conv2d_2.w_0"] = np.full([8, 8, 3, 3], np.finfo(dtype).max, dtype)
    pirls.save(program, model)
    ask = opened(editor, model)
    found = [(each["node"], each["message"]) for each in await ask("Suspects") if "conv2d" in each["message"]]
    assert sorted(found) == [
        ("pd_op.conv2d#0", "`conv2d_0.w_0` has 1 NaN and 1 infinite among its 800,000 numbers"),
        ("pd_op.conv2d#1", "`conv2d_1.w_0` is all zeros"),
    ]
    [weight] = (await ask("Details", node="pd_op.conv2d#0")).weights
    assert weight.spread[:4] == pytest.approx((-1, 3, 1, 2), abs=0.001)
    assert weight.spread.bars[0] + weight.spread.bars[-1] == pytest.approx(weight.spread.sampled, abs=1)
    [weight] = (await ask("Details", node="pd_op.conv2d#2")).weights
    assert (weight.spread.mean, weight.spread.bars) == (np.finfo(dtype).max, [])
