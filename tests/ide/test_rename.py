from pathlib import Path

import pytest

from pirls.base.spans import apply_edits
from pirls.documents.document import Document
from pirls.ide.navigation import definition_of
from pirls.ide.rename import CannotRename, rename_at
from tests.ide.marked import marked

LOOPS = """
{
    ^kw:%kwarg_w
    (%c) = "x.a" (%kwarg_w) {} : (tensor<b>) -> tensor<b>
    (%r) = "pd_op.while" (cond=%c, inputs=%c) {
    ^%arg_0 {}
        (%inner) = "x.a" (%arg_0, %lost) {} : (tensor<b>, tensor<b>) -> tensor<b>
        () = "cf.yield" (%inner, %arg_0) {} : (tensor<b>, tensor<b>) ->
    }
    (%s) = "pd_op.while" (cond=%c, inputs=%r) {
    ^%arg_0 {}
        () = "cf.yield" (%c, %arg_0) {} : (tensor<b>, tensor<b>) ->
    }
}
"""


def renamed(mark, name):
    text, cursor, _ = marked(LOOPS.replace(mark.replace("$0", ""), mark, 1))
    return text, apply_edits(text, rename_at(Document(text), *cursor, name))


@pytest.mark.parametrize("mark", ["^%arg$0_0", "(%arg$0_0"])
def test_a_block_argument_is_renamed_in_its_own_loop(mark):
    before, after = renamed(mark, "步")
    assert after == before.replace("%arg_0", "%步", 3)


@pytest.mark.parametrize(
    ("mark", "name", "why"),
    [
        ("%$0c", "inner", "already defined"),
        ("%$0inner", "arg_0", "already defined"),
        ("%$0arg_0", "c", "already defined"),
        ("%$0lost", "found", "not defined here"),
        ("(%$0kwarg_w", "v", "keyword"),
        ("%$0c", "end.", "not a valid name"),
    ],
)
def test_refusals(mark, name, why):
    with pytest.raises(CannotRename, match=why):
        renamed(mark, name)


def test_values_in_json_cannot_be_renamed():
    document = Document((Path(__file__).parents[1] / "data/pairs/3.1.1/branches.json").read_text())
    value = next(value for op in document.source.programs[0].walk() for value in op.results)
    with pytest.raises(CannotRename, match="numbers, not names"):
        rename_at(document, *definition_of(document, value)[:2], "x")
