"""The requests of the model view."""

import shutil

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
