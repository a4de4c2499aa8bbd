from pathlib import Path

import pytest
from lsprotocol import types as lsp

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.xdist_group("actions")]

EXAMPLES = Path(__file__).parents[2] / "examples"


async def test_a_quick_fix_names_the_diagnostic_that_it_cures(editor):
    uri = editor.open('{\n(%5) = "a.b" () {} : () -> f32\n() = "a.c" (%5) {s:"😀"} : (i64) ->\n}')
    [diagnostic] = await editor.diagnostics(uri)
    context = lsp.CodeActionContext([diagnostic], only=[lsp.CodeActionKind.QuickFix])
    params = lsp.CodeActionParams(lsp.TextDocumentIdentifier(uri), diagnostic.range, context)
    [action] = await editor.client.text_document_code_action_async(params)
    assert list(action.diagnostics) == [diagnostic]
    assert list(action.edit.changes[uri]) == [lsp.TextEdit(diagnostic.range, "f32")]
