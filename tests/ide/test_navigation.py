import re
from pathlib import Path

import pytest

from pirls.base.spans import Span, apply_edits
from pirls.documents.document import Document
from pirls.ide.description import as_markdown
from pirls.ide.hints import hints_in
from pirls.ide.hover import hover_at
from pirls.ide.navigation import definition_at, definition_of, mentions_at
from pirls.ide.outline import folds, outline
from pirls.ide.rename import CannotRename, rename_at
from pirls.ide.tokens import tokens_in
from tests.ide.marked import marked

PAIRS = Path(__file__).parents[1] / "data/pairs/3.1.1"
BRANCHES = """
{
    (%c) = "pd_op.data" () {name:"条件😀"} : () -> tensor<b>
    (%r) = "pd_op.if" (%c) {} -> tensor<b> {
        (%t) = "x.a" (%c, %lost) {struct_name:"/Net/A/"} : (tensor<b>, tensor<b>) -> tensor<b>
         ^^
        (%b) = "x.broken" (%t, %t {{
                           ^^  ^^
        () = "cf.yield" (%t$0) {} : (tensor<b>) ->
                         ^^
    } else {
        (%t) = "x.a" () {} : () -> tensor<b>
        (%other) = "x.a" (%t) {} : (tensor<b>) -> tensor<b>
        () = "cf.yield" (%t) {} : (tensor<b>) ->
    }
}
IR after a pass
{
    (%t) = "x.a" () {} : () -> tensor<b>
}
"""
RESHAPE = """
{
    (%0) = "pd_op.data" () {name:"图😀"} : () -> tensor<4xf32>
    (%1) = "pd_op.full_int_array" () {dtype:int64,place:Place(cpu),value:[1,-1]} : () -> tensor<2xi64>
    (%9) = "x.broken" (
    (%2) = "pd_op.reshape" (%0, $0%1) {} : (tensor<4xf32>, tensor<2xi64>) -> tensor<1x4xf32>
}
"""


def opened(fixture):
    text, cursor, spans = marked(fixture)
    return Document(text), cursor, spans


def shown(document, span):
    return document.source.lines[span.line][span.column : span.end_column]


def test_mentions_keep_to_their_region_and_program():
    document, cursor, spans = opened(BRANCHES)
    assert [mention.span for mention in mentions_at(document, *cursor)] == spans
    assert definition_at(document, *cursor) == spans[0]


@pytest.mark.parametrize("name", ["decode_loop.pir", "decode_loop.json", "branches.pir", "branches.json"])
def test_every_use_leads_to_its_definition(name):
    document = Document((PAIRS / name).read_text())
    for value in {value for op in document.source.programs[0].walk() for value in op.operands if value}:
        definition = definition_of(document, value)
        mentions = mentions_at(document, *definition[:2])
        assert [shown(document, m.span) for m in mentions] == [str(value.name)] * (len(value.uses) + 1)
        assert {definition_at(document, *m.span[:2]) for m in mentions} == {definition}


@pytest.mark.parametrize("name", ["other", "%结果"])
def test_rename_changes_only_the_value(name):
    text, cursor, spans = marked(BRANCHES)
    edits = rename_at(Document(text), *cursor, name)
    assert apply_edits(text, edits) == text.replace("%t", "%" + name.lstrip("%"), len(spans))


@pytest.mark.parametrize(
    ("name", "why"),
    [("a b", "not a valid"), ("", "not a valid"), ("%c", "defined on line 2"), ("lost", "already used")],
)
def test_rename_refuses(name, why):
    document, cursor, _ = opened(BRANCHES)
    with pytest.raises(CannotRename, match=why):
        rename_at(document, *cursor, name)


def test_hover_shows_constant_and_uses():
    document, cursor, _ = opened(RESHAPE)
    said = as_markdown(hover_at(document, *cursor).description)
    assert f"Constant: `[1,-1]`\n\n1 use:\n\n- `pd_op.reshape` on line {cursor[0] + 1}" in said


def test_hints_name_operands_and_show_constants():
    document, cursor, _ = opened(RESHAPE)
    hints = [hint for hint in hints_in(document, Span(0, 0, 99, 0)) if hint.kind != "type"]
    assert [hint.label for hint in hints] == ["x:", "shape:", "= [1,-1]"]
    assert hints[1][:2] == cursor
    assert max(hint.line for hint in hints_in(document, Span(0, 0, cursor[0], 0))) < cursor[0]


def test_outline_of_a_log():
    def names(symbols):
        return " ".join(s.name + (f"({names(s.children)})" if s.children else "") for s in symbols)

    assert names(outline(opened(BRANCHES)[0].source)) == (
        "Program 1(Inputs(条件😀) pd_op.if(then(Net(A)))) a (after)"
    )


def test_folds_leave_closing_braces_in_view():
    source = opened(BRANCHES)[0].source
    ends = [(source.lines[f.line].split()[0], source.lines[f.last_line + 1].strip()) for f in folds(source)]
    assert ends == [("{", "}"), ("(%r)", "} else {"), ("}", "}"), ("{", "}")]


def test_tokens_tell_arguments_from_results():
    document = Document((PAIRS / "decode_loop.pir").read_text())
    found = {(shown(document, t.span), t.kind, t.defines) for t in tokens_in(document.source, 0, 999)}
    assert {entry[1:] for entry in found if re.match("%arg", entry[0])} == {
        ("parameter", True),
        ("parameter", False),
    }
    assert found >= {
        ("%0", "variable", True),
        ('"pd_op.while"', "function", False),
        ("dtype", "property", False),
        ("tensor<2x8xf32>", "type", False),
    }
