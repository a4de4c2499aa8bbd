import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from pirls.server.buffer import Buffer
from pirls.server.positions import Encoding
from pirls.server.reading import symbols

pytestmark = pytest.mark.asyncio(loop_scope="module")

LINES = [
    "{",
    '    (%0) = "pd_op.data" () {name:"图😀"} : () -> tensor<4xf32>',
    '    (%1) = "pd_op.relu" (%0) {} : (tensor<4xf32>) -> tensor<4xf32>',
    "}",
]
DEFINITION, USE = (lsp.Position(line, LINES[line].index("%0")) for line in (1, 2))


async def test_navigation_and_rename(editor):
    file, client = lsp.TextDocumentIdentifier(editor.open("\n".join(LINES))), editor.client
    found = await client.text_document_definition_async(lsp.DefinitionParams(file, USE))
    assert found.range.start == DEFINITION
    uses = await client.text_document_references_async(
        lsp.ReferenceParams(lsp.ReferenceContext(False), file, USE)
    )
    assert [use.range.start for use in uses] == [USE]
    lit = await client.text_document_document_highlight_async(lsp.DocumentHighlightParams(file, USE))
    assert [each.kind for each in lit] == [lsp.DocumentHighlightKind.Write, lsp.DocumentHighlightKind.Read]
    assert (await client.text_document_prepare_rename_async(lsp.PrepareRenameParams(file, USE))).start == USE
    edit = await client.text_document_rename_async(lsp.RenameParams(file, USE, "x"))
    assert [each.new_text for each in edit.changes[file.uri]] == ["%x", "%x"]
    with pytest.raises(JsonRpcException, match="already defined"):
        await client.text_document_rename_async(lsp.RenameParams(file, USE, "%1"))


async def test_aids_to_reading(editor):
    file, client = lsp.TextDocumentIdentifier(editor.open("\n".join(LINES))), editor.client
    hints = await client.text_document_inlay_hint_async(lsp.InlayHintParams(file, lsp.Range(DEFINITION, USE)))
    assert [hint.label for hint in hints] == [": f32[4]", ": f32[4]", "x:"]
    assert hints[-1].position == USE
    (inputs,) = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(file))
    assert [child.name for child in inputs.children] == ["图😀"]
    (fold,) = await client.text_document_folding_range_async(lsp.FoldingRangeParams(file))
    assert LINES[fold.end_line + 1] == "}"
    full = await client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(file))
    some = await client.text_document_semantic_tokens_range_async(
        lsp.SemanticTokensRangeParams(file, lsp.Range(DEFINITION, DEFINITION))
    )
    words = ["%0", '"pd_op.data"', "name", '"图😀"', "tensor<4xf32>"]
    assert list(some.data[2::5]) == [len(word.encode("utf-16-le")) // 2 for word in words]
    assert full.data[: len(some.data)] == some.data != full.data


async def test_symbols_are_flat_for_a_client_without_trees():
    buffer = Buffer("\n".join(LINES), Encoding("utf-16"), is_json=False)
    params = lsp.DocumentSymbolParams(lsp.TextDocumentIdentifier("file:///model.pir"))
    group, input = symbols(buffer, params, lsp.ClientCapabilities())
    assert (group.container_name, input.container_name, input.name) == (None, "Inputs", "图😀")
    assert (input.location.uri, input.location.range.start.line) == ("file:///model.pir", DEFINITION.line)
