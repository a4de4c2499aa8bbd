import re
import struct
from pathlib import Path

import pytest
from pygls.exceptions import JsonRpcException

import pirls
from tests.models.chain import numbers_in_order_of_use, save_chain

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.xdist_group("export")]

MODEL = (Path(__file__).parents[2] / "examples" / "model.pir").read_text("utf-8")
PARAMETER = """// pir version=4
{
    (%0) = "builtin.parameter" () {parameter_name:"w",persistable:[true]} : () -> tensor<TYPE>
}
"""
# The versions and levels, the description of float32 [2], and the data.
WEIGHTS = struct.pack("<IQIi", 0, 0, 0, 4) + b"\x08\x05\x10\x02" + bytes(8)


async def export(editor, text, target, **more):
    argument = {"uri": editor.open(text), "replaces": target.as_uri(), **more}
    return await editor.execute("pirls.convertToJson", argument)


@pytest.mark.parametrize("more", [{}, {"paddle": "3.0"}])
async def test_the_errors_of_what_is_written_are_listed(editor, tmp_path, more):
    assert "errors" not in await export(editor, MODEL, tmp_path / "net.json", **more)
    broken = MODEL.replace("transpose_y:false", "transpose_y:true")
    [error] = (await export(editor, broken, tmp_path / "net.json", **more))["errors"]
    assert "matmul" in error


@pytest.mark.parametrize("changed", ["3xf32", "2x1xf32", "2xf64"])
async def test_another_shape_or_dtype_does_not_fit(editor, tmp_path, changed):
    target, fitting = tmp_path / "net.json", PARAMETER.replace("TYPE", "2xf32")
    (tmp_path / "net.pdiparams").write_bytes(WEIGHTS)
    assert "parameterChange" not in await export(editor, fitting, target)
    change = (await export(editor, PARAMETER.replace("TYPE", changed), target))["parameterChange"]
    assert re.search(f"tensor<2xf32>.*tensor<{changed}>", change)


async def test_weights_that_fit_count_for_more_than_the_old_model(editor, tmp_path):
    target = tmp_path / "net.json"
    target.write_text((await export(editor, MODEL, target))["text"], "utf-8")
    (tmp_path / "net.pdiparams").write_bytes(WEIGHTS)
    assert "parameterChange" not in await export(editor, PARAMETER.replace("TYPE", "2xf32"), target)


async def test_no_message_names_a_flag(editor, tmp_path):
    warnings = "\n".join((await export(editor, MODEL, tmp_path / "net.json"))["warnings"])
    assert "Choose with a first line" in warnings
    assert "--" not in warnings
    with pytest.raises(Exception, match=r"write NAME\.onnx with `pirls convert`, and"):
        await export(editor, MODEL, tmp_path / "net.engine")


RELU = """// pir version=4
{
    (%0) = "builtin.parameter" () {parameter_name:"w",persistable:[true]} : () -> tensor<2xf32>
    (%1) = "pd_op.relu" (%0) {} : (tensor<2xf32>) -> tensor<2xf32>
    (%2) = "pd_op.fetch" (%1) {col:0,name:"y"} : (tensor<2xf32>) -> tensor<2xf32>
}
"""


async def test_a_target_gets_the_unsaved_text_and_the_weights_of_its_source(editor, tmp_path):
    (tmp_path / "net.pdiparams").write_bytes(WEIGHTS)
    argument = {"uri": editor.open(RELU), "target": "lite", "source": (tmp_path / "net.json").as_uri()}
    assert (await editor.execute("pirls.convertForTarget", argument))["warnings"] == []
    assert [file.name for file in tmp_path.iterdir()] == ["net.pdiparams"]
    argument["output"] = (tmp_path / "new.pdmodel").as_uri()
    assert (await editor.execute("pirls.convertForTarget", argument))["warnings"] == []
    assert b"relu" in (tmp_path / "new.pdmodel").read_bytes()
    assert (tmp_path / "new.pdiparams").read_bytes() == WEIGHTS
    argument |= {"target": "onnx", "output": (tmp_path / "new.onnx").as_uri()}
    assert (await editor.execute("pirls.convertForTarget", argument))["warnings"] == []
    assert b"Relu" in (tmp_path / "new.onnx").read_bytes()


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({}, "for ONNX: `pd_op.lgamma` has no form"),
        ({"target": "tflite"}, "`target` must be one of onnx, "),
        ({"output": "new.json"}, "`output` must be a file URI"),
        ({"target": None}, "takes one argument"),
    ],
)
async def test_a_refusal_for_a_target_says_why_and_writes_nothing(editor, tmp_path, more, cause):
    uri, output = editor.open(RELU.replace("relu", "lgamma")), (tmp_path / "new.onnx").as_uri()
    argument = {"uri": uri, "target": "onnx", "output": output, **more}
    with pytest.raises(JsonRpcException, match=cause):
        await editor.execute("pirls.convertForTarget", argument)
    assert not any(tmp_path.iterdir())


async def test_a_models_text_is_exported_over_it_again_and_again(editor, tmp_path):
    model = save_chain(tmp_path / "net.json")
    text, numbers = pirls.dumps(pirls.load(model), to="text"), numbers_in_order_of_use(model)
    for old, new in (("w0", "z"), ("w2", "a"), ("z", "b")):
        text = text.replace(f'"{old}"', f'"{new}"')
        uri = editor.open(text, uri=f"pirls-text:{tmp_path / 'net.pir'}")
        assert not [found for found in await editor.diagnostics(uri) if "weights" in found.code]
        assert (await editor.execute("pirls.export", {"uri": uri, "output": model.as_uri()}))[
            "warnings"
        ] == []
        assert numbers_in_order_of_use(model) == numbers
        editor.close(uri)


async def test_a_parameter_renamed_in_unsaved_json_keeps_its_weights(editor, tmp_path):
    model, output = save_chain(tmp_path / "net.json"), tmp_path / "new.json"
    uri = editor.open(model.read_text().replace('"w0"', '"z"'), language="json", uri=model.as_uri())
    await editor.execute("pirls.export", {"uri": uri, "output": output.as_uri(), "paddle": "3.0"})
    assert numbers_in_order_of_use(output) == numbers_in_order_of_use(model)


@pytest.mark.parametrize(("command", "choice"), [("export", {}), ("convertForTarget", {"target": "onnx"})])
async def test_a_trial_refuses_bad_weights(editor, tmp_path, command, choice):
    model = save_chain(tmp_path / "net.json")
    argument = {"uri": editor.open(model.read_text(), language="json", uri=model.as_uri()), **choice}
    assert (await editor.execute(f"pirls.{command}", argument))["warnings"] == []
    weights = model.with_suffix(".pdiparams")
    weights.write_bytes(weights.read_bytes() * 2)
    with pytest.raises(JsonRpcException, match="exported with this model"):
        await editor.execute(f"pirls.{command}", argument)
