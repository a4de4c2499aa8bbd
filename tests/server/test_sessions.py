"""What needs a server of its own: other clients' capabilities, and faults inside pirls."""

import json
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest_lsp
from lsprotocol import types as lsp

from tests.server.conftest import SERVE, Editor

LINE = '() = "custom_op.a" (%0) {name:"猫😀"} : (tensor<f32>) -> '
TEXT = "{\n" + LINE + "\n}"
FAULTY = """
from pirls.project.document import Document
from pirls.server import hover, main

def fail(*_):
    raise RuntimeError("planted")

checks = Document.diagnostics
Document.diagnostics = lambda self: fail() if "// fail" in self.source.lines else checks(self)
Document.edit_lazily = hover.hover_at = fail
main.serve()
"""


@asynccontextmanager
async def session(command, capabilities):
    client = await pytest_lsp.ClientServerConfig(command).start()
    try:
        result = await client.initialize_session(lsp.InitializeParams(capabilities))
        yield Editor(client), result.capabilities
    finally:
        await client.shutdown_session()
        await client.stop()


async def test_a_client_that_counts_bytes_and_shows_plain_text():
    capabilities = lsp.ClientCapabilities(
        general=lsp.GeneralClientCapabilities(position_encodings=["utf-8"]),
        text_document=lsp.TextDocumentClientCapabilities(
            hover=lsp.HoverClientCapabilities(content_format=[lsp.MarkupKind.PlainText])
        ),
    )
    async with session(SERVE, capabilities) as (editor, offered):
        assert offered.position_encoding == "utf-8"
        assert offered.text_document_sync.change == lsp.TextDocumentSyncKind.Incremental
        assert list(offered.execute_command_provider.commands) == [
            "pirls.convertToJson",
            "pirls.convertToText",
        ]
        assert offered.diagnostic_provider is None
        column = LINE.encode().index(b"tensor")
        hover = await editor.hover(editor.open(TEXT), (1, column))
        assert (hover.range.start.character, hover.range.end.character) == (
            column,
            column + len("tensor<f32>"),
        )
        assert hover.contents.kind == "plaintext"
        assert hover.contents.value.startswith("    tensor<f32>\n")


async def test_a_fault_is_contained_and_logged(capfd):
    async with session([sys.executable, "-c", FAULTY], lsp.ClientCapabilities()) as (editor, _):
        uri = editor.open(TEXT)
        assert await editor.hover(uri, (1, 8)) is None
        editor.edit(uri, (1, 0), (1, 0), "// fail\n")
        [notice] = await editor.diagnostics(uri)
        assert "failed to check this file" in notice.message
        editor.edit(uri, (1, 0), (2, 0), "")
        assert [diagnostic.code for diagnostic in await editor.diagnostics(uri)] == ["undefined-value"]
    log = capfd.readouterr().err
    for entry in ("textDocument/hover failed", "Could not follow an edit", "Could not check", "planted"):
        assert entry in log


def test_the_server_exits_cleanly():
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    sent = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    ended = subprocess.run(SERVE, input=sent, capture_output=True, timeout=60, check=False)
    assert (ended.returncode, ended.stderr) == (0, b"")
