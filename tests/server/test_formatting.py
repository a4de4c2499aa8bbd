import pytest
from lsprotocol import types as lsp

pytestmark = pytest.mark.asyncio(loop_scope="module")
OPTIONS = lsp.FormattingOptions(2, True)
LINE = '    () = "x.y" () {a:"😀" } : () ->'


async def test_a_document_and_a_range_are_formatted(editor):
    file = lsp.TextDocumentIdentifier(editor.open(f"{{\n{LINE}\n{LINE}\n}}\n"))
    column = LINE.index(" }") + 1  # the emoji is two UTF-16 units
    edits = [
        lsp.TextEdit(lsp.Range(lsp.Position(line, column), lsp.Position(line, column + 1)), "")
        for line in (1, 2)
    ]
    whole = lsp.DocumentFormattingParams(file, OPTIONS)
    assert list(await editor.client.text_document_formatting_async(whole)) == edits
    part = lsp.DocumentRangeFormattingParams(file, lsp.Range(lsp.Position(1, 0), lsp.Position(2, 0)), OPTIONS)
    assert list(await editor.client.text_document_range_formatting_async(part)) == edits[:1]


async def test_a_syntax_error_is_given_as_the_reason_for_doing_nothing(editor):
    file = lsp.TextDocumentIdentifier(editor.open(f'{{\n{LINE}\n    () = "x.y" ( {{}} : () ->\n}}\n'))
    assert not await editor.client.text_document_formatting_async(lsp.DocumentFormattingParams(file, OPTIONS))
    assert editor.client.messages[-1].message == "The file is not formatted, since it has an error on line 3."
