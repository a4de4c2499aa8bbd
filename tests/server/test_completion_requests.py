import pytest
from lsprotocol import types as lsp

from tests.ide.marked import marked

pytestmark = pytest.mark.asyncio(loop_scope="module")


def request(editor, line):
    fixture = marked(f'{{\n    (%0) = "my.op" () {{}} : () -> tensor<f32>\n    {line}\n}}')
    uri = editor.open(fixture.text)
    return {"text_document": lsp.TextDocumentIdentifier(uri), "position": lsp.Position(*fixture.cursor)}


async def test_an_op_is_a_snippet(editor):
    params = lsp.CompletionParams(**request(editor, '"pd_op.re$0"'))
    found = await editor.client.text_document_completion_async(params)
    relu = next(item for item in found.items if item.label == "pd_op.relu")
    assert '"pd_op.relu" (${1:%0})' in relu.text_edit.new_text


async def test_signature_help(editor):
    params = lsp.SignatureHelpParams(**request(editor, '(%1) = "pd_op.add" (%0, $0'))
    found = await editor.client.text_document_signature_help_async(params)
    assert found.signatures[0].parameters[found.active_parameter].label == "y: tensor"


async def test_an_op_of_several_lines_has_the_line_breaks_of_its_file(editor):
    text, cursor, _ = marked("{\n    pd_op.$0\n}")
    file = lsp.TextDocumentIdentifier(editor.open(text.replace("\n", "\r\n")))
    found = await editor.client.text_document_completion_async(
        lsp.CompletionParams(file, lsp.Position(*cursor))
    )
    inserted = next(item.text_edit.new_text for item in found.items if item.label == "pd_op.if")
    assert inserted.count("\r\n") == inserted.count("\n") > 0
