"""Two broken lines give two diagnostics, and every feature still answers on the other lines."""

import pytest
from lsprotocol import types as lsp

from tests.ide.marked import marked

pytestmark = pytest.mark.asyncio(loop_scope="module")

TEXT, CURSOR, SPANS = marked("""
{
    (%c) = "pd_op.data" () {dtype:bool,name:"条件😀",place:Place(cpu),shape:[]} : () -> tensor<b>
     ^^
    (%a) = "pd_op.logical_not" (%c {} : (tensor<b>) -> tensor<b>
                                ^^
    (%r) = "pd_op.if" (%a) {} -> tensor<b> {
        (%b) = "pd_op.logical_not" (%a) {struct_name:"层😀
        (%unused) = "pd_op.logical_and" (%b, %$0c) {} : (tensor<b>, tensor<b>) -> tensor<b>
                                             ^^^^
        () = "cf.yield" (%b) {} : (tensor<b>) ->
    } else {
        () = "cf.yield" (%a) {} : (tensor<b>) ->
    }
    () = "builtin.shadow_output" (%r) {output_name:"结果"} : (tensor<b>) ->
}
""")
LINES = TEXT.split("\n")
BROKEN = [number for number, line in enumerate(LINES) if "logical_not" in line]
MENTIONS = [lsp.Range(lsp.Position(*span[:2]), lsp.Position(*span[2:])) for span in SPANS]
HERE, USE = lsp.Position(*CURSOR), MENTIONS[-1]


@pytest.fixture(params=["\n", "\r\n"], ids=["LF", "CRLF"])
def text(request):
    return request.param.join(LINES)


async def test_each_broken_line_has_one_diagnostic(editor, text):
    *errors, unused = await editor.diagnostics(editor.open(text))
    assert [(found.range.start.line, found.tags) for found in errors] == [(line, None) for line in BROKEN]
    assert (unused.code, list(unused.tags)) == ("dead-op", [lsp.DiagnosticTag.Unnecessary])


async def test_navigation_answers(editor, text):
    file, client = lsp.TextDocumentIdentifier(editor.open(text)), editor.client
    assert "pd_op.data" in (await editor.hover(file.uri, CURSOR)).contents.value
    assert (await client.text_document_definition_async(lsp.DefinitionParams(file, HERE))).range == MENTIONS[
        0
    ]
    context = lsp.ReferenceContext(True)
    for found in (
        await client.text_document_references_async(lsp.ReferenceParams(context, file, HERE)),
        await client.text_document_document_highlight_async(lsp.DocumentHighlightParams(file, HERE)),
        (await client.text_document_rename_async(lsp.RenameParams(file, HERE, "条件"))).changes[file.uri],
    ):
        assert [each.range for each in found] == MENTIONS


async def test_aids_to_writing_answer(editor, text):
    file, client = lsp.TextDocumentIdentifier(editor.open(text)), editor.client
    offered = await client.text_document_completion_async(lsp.CompletionParams(file, HERE))
    assert {item.label for item in offered.items} == {"%a", "%b", "%c"}
    help = await client.text_document_signature_help_async(lsp.SignatureHelpParams(file, HERE))
    assert help.signatures[0].parameters[help.active_parameter].label == "y: tensor"
    actions = await client.text_document_code_action_async(
        lsp.CodeActionParams(file, USE, lsp.CodeActionContext([]))
    )
    assert "Delete the unused pd_op.logical_and" in [action.title for action in actions]
    formatting = lsp.DocumentFormattingParams(file, lsp.FormattingOptions(4, True))
    assert not await client.text_document_formatting_async(formatting)


async def test_aids_to_reading_answer(editor, text):
    file, client = lsp.TextDocumentIdentifier(editor.open(text)), editor.client
    hints = await client.text_document_inlay_hint_async(lsp.InlayHintParams(file, USE))
    assert (USE.start, "y:") in [(hint.position, hint.label) for hint in hints]
    symbols = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(file))
    assert {symbol.name for symbol in symbols} == {"Inputs", "Outputs", "pd_op.if"}
    folds = await client.text_document_folding_range_async(lsp.FoldingRangeParams(file))
    assert [LINES[fold.end_line + 1].strip() for fold in folds] == ["}", "} else {", "}"]
    tokens = await client.text_document_semantic_tokens_range_async(lsp.SemanticTokensRangeParams(file, USE))
    assert list(tokens.data[:3]) == [HERE.line, LINES[HERE.line].index("%unused"), len("%unused")]
