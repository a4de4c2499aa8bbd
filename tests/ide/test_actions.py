import pytest

from pirls.base.spans import Span, apply_edits
from pirls.documents.document import Document
from pirls.ide.actions import actions_in
from tests.ide.marked import marked


def offered(fixture, **how):
    """Each action's title, with the text after it."""
    text, cursor, _ = marked(fixture)
    actions = actions_in(Document(text), Span(*cursor, *cursor), **how)
    return {action.title: apply_edits(text, action.edits) for action in actions}


def test_an_operand_type_follows_its_definition():
    fixture = """
    {
        (%0) = "my.input" () {name:"猫😀"} : () -> tensor<2xf32>
        () = "my.output" (%0) {name:"猫😀"} : (tensor<$03xf32>) ->
        () = "my.broken" (%0
    }"""
    assert offered(fixture) == {"Use %0 as tensor<2xf32>": marked(fixture.replace("3xf32", "2xf32")).text}


def test_renumbering_keeps_chosen_names_and_avoids_undefined_ones():
    fixture = """
    {
        (%7, %mine) = "my.input"$0 () {name:"%7"} : () -> b, f32  // was %7
        (%3) = "pd_op.while" (cond=%7, inputs=%mine) {
        ^%arg_5 {}
            () = "cf.yield" (%7, %arg_5) {} : (b, f32) ->
        }
        () = "my.broken" (%3, %1
    }"""
    expected = marked(fixture).text.replace("(%7", "(%0").replace("=%7", "=%0")
    assert offered(fixture)["Renumber values"] == expected.replace("%3", "%2").replace("arg_5", "arg_0")
    assert "Renumber values" not in offered(fixture, asked=False)


def test_an_unused_op_goes_with_its_regions():
    fixture = """
    {
        (%0) = "my.input" () {} : () -> b
        (%1) = "pd_op.if"$0 (%0) {} -> b {
            () = "cf.yield" (%0) {} : (b) ->
        } else {
            () = "cf.yield" (%0) {} : (b) ->
        }
        // stays
    }"""
    lines = marked(fixture).text.split("\n")
    assert offered(fixture) == {"Delete the unused pd_op.if": "\n".join(lines[:2] + lines[-2:])}


@pytest.mark.parametrize(
    "line",
    [
        '(%1) = "builtin.parameter"$0 () {parameter_name:"w"} : () -> f32',
        '(%1) = "builtin.constant"$0 () {value:"w"} : () -> f32',
        '(%1) = "pd_op.fetch"$0 (%0) {col:0,name:"out"} : (f32) -> f32',
        '(%1) = "pd_op.relu_"$0 (%0) {} : (f32) -> f32',
        '(%1) = "pd_op.relu"$0 (%0) {} : (f32) -> f32\n() = "my.output" (%1',
    ],
)
def test_an_op_that_matters_cannot_be_deleted(line):
    assert offered(f'{{\n(%0) = "my.input" () {{}} : () -> f32\n{line}\n}}') == {}
