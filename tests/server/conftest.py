import asyncio
import sys

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig, LanguageClient

SERVE = [sys.executable, "-c", "from pirls.cli.main import main; raise SystemExit(main())", "serve"]


class Editor:
    """Drives a real server through pytest-lsp's client, and keeps all that it publishes."""

    def __init__(self, client):
        self.client = client
        self.published = []
        self._versions = {}
        self._news = asyncio.Event()
        client.protocol.fm.features[lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self._receive

    def _receive(self, params):
        self.published.append(params)
        self._news.set()

    def open(self, text, name=None, language="pir", uri=None):
        uri = uri or f"file:///{len(self._versions)}/{name or 'model.' + language}"
        self._versions[uri] = 1
        item = lsp.TextDocumentItem(uri, language, 1, text)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        return uri

    def edit(self, uri, start, end, text):
        range = lsp.Range(lsp.Position(*start), lsp.Position(*end))
        self.change(uri, lsp.TextDocumentContentChangePartial(range, text))

    def change(self, uri, *changes):
        self._versions[uri] += 1
        document = lsp.VersionedTextDocumentIdentifier(self._versions[uri], uri)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, changes))

    def close(self, uri):
        self._versions[uri] = None
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri)))

    def history(self, uri):
        return [params for params in self.published if params.uri == uri]

    async def diagnostics(self, uri):
        """Those of the latest version."""
        while not (found := [p for p in self.history(uri) if p.version == self._versions[uri]]):
            self._news.clear()
            await asyncio.wait_for(self._news.wait(), 60)
        return list(found[0].diagnostics)

    async def hover(self, uri, position):
        params = lsp.HoverParams(lsp.TextDocumentIdentifier(uri), lsp.Position(*position))
        return await self.client.text_document_hover_async(params)

    async def execute(self, command, *arguments):
        return await self.client.workspace_execute_command_async(lsp.ExecuteCommandParams(command, arguments))


@pytest_lsp.fixture(config=ClientServerConfig(SERVE), scope="module", loop_scope="module")
async def client(lsp_client: LanguageClient):
    lsp_client.registrations = []

    @lsp_client.feature(lsp.CLIENT_REGISTER_CAPABILITY)
    def register(params):
        lsp_client.registrations += params.registrations

    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities))
    yield
    await lsp_client.shutdown_session()


@pytest.fixture(scope="module")
def editor(client):
    """One server for a module, since it takes seconds to start. Each `open` makes a new file."""
    return Editor(client)
