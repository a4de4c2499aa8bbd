import asyncio

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.asyncio(loop_scope="module")

UNDEFINED = '{\n    (%0) = "pd_op.relu" (%9) {stop_gradient:[true]} : (tensor<2xf32>) -> tensor<2xf32>\n}\n'


async def until(condition):
    for _ in range(6000):
        if condition():
            return
        await asyncio.sleep(0.01)
    raise TimeoutError


def severities(params):
    return [found.severity for found in params.diagnostics if found.code == "undefined-value"]


async def test_asks_the_client_to_watch(editor):
    await until(lambda: editor.client.registrations)
    [registration] = editor.client.registrations
    assert registration.method == lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES
    patterns = [watcher["globPattern"] for watcher in registration.register_options["watchers"]]
    assert patterns == ["**/pirls.toml", "**/pyproject.toml"]


async def test_open_files_follow_the_configuration(editor, tmp_path):
    client, file = editor.client, tmp_path / "pirls.toml"

    def changed(text):
        file.write_text(text)
        event = lsp.FileEvent(file.as_uri(), lsp.FileChangeType.Changed)
        client.workspace_did_change_watched_files(lsp.DidChangeWatchedFilesParams([event]))

    async def published(count):
        await until(lambda: len(editor.history(uri)) >= count)
        return severities(editor.history(uri)[count - 1])

    file.write_text('severity.undefined-value = "warning"')
    uri, other = (tmp_path / "a.pir").as_uri(), (tmp_path / "b.pir").as_uri()
    for each in (uri, other):
        item = lsp.TextDocumentItem(each, "pir", 1, UNDEFINED)
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    assert await published(1) == [lsp.DiagnosticSeverity.Warning]

    changed('exclude = ["a.pir"]')
    assert await published(2) == []

    changed("exlude = []")
    with pytest.raises(JsonRpcException, match="exlude"):
        await editor.execute("pirls.convertToText", {"uri": uri})
    assert await editor.hover(other, (1, 15))
    [message] = client.messages
    assert "pirls.toml: unknown key `exlude`; did you mean `exclude`?" in message.message

    file.unlink()
    client.text_document_did_save(lsp.DidSaveTextDocumentParams(lsp.TextDocumentIdentifier(other)))
    assert await published(3) == [lsp.DiagnosticSeverity.Error]
