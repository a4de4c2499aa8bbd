"""What needs a server of its own: other clients' capabilities, and faults inside pirls."""

import asyncio
import sys
from contextlib import asynccontextmanager
from enum import Enum
from urllib.parse import urlsplit

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.server.conftest import SERVE, Editor

LINE = '() = "custom_op.a" (%0) {name:"猫😀"} : (tensor<f32>) -> '
TEXT = "{\n" + LINE + "\n}"
FAULTY = """
from pirls.documents.document import Document
from pirls.server import hover, main

def fail(*_):
    raise RuntimeError("planted")

checks = Document.diagnostics
Document.diagnostics = lambda self, **_: fail() if "// fail" in self.source.lines else checks(self)
Document.edit_lazily = hover.hover_at = fail
main.serve()
"""


@asynccontextmanager
async def session(command, capabilities, **others):
    client = await pytest_lsp.ClientServerConfig(command).start()
    try:
        result = await client.initialize_session(lsp.InitializeParams(capabilities, **others))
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
            "pirls.convertForTarget",
            "pirls.export",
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


class Future(Enum):
    HTML = "html"


def hovering_in(*formats):
    hover = lsp.HoverClientCapabilities(content_format=formats or None)
    return lsp.ClientCapabilities(text_document=lsp.TextDocumentClientCapabilities(hover=hover))


@pytest.mark.parametrize(
    ("formats", "kind"),
    [((), "plaintext"), (("plaintext", "markdown"), "plaintext"), (("html", "markdown"), "markdown")],
)
async def test_hover_comes_in_the_first_format_that_both_know(formats, kind):
    known = [next((known for known in lsp.MarkupKind if known == name), Future.HTML) for name in formats]
    async with session(SERVE, hovering_in(*known)) as (editor, _):
        contents = (await editor.hover(editor.open(TEXT), (1, LINE.index("f32") - 3))).contents
        assert contents.kind == kind
        assert ("`" in contents.value, "**" in contents.value) == (kind == "markdown",) * 2


MISSPELLED = """{
(%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2]} : () -> tensor<2xf32>
(%1) = "pd_op.sigmiod" (%0) {} : (tensor<2xf32>) -> tensor<2xf32>
}"""


async def actions_on_the_typo(editor, uri):
    range = lsp.Range(lsp.Position(2, 9), lsp.Position(2, 9))
    params = lsp.CodeActionParams(lsp.TextDocumentIdentifier(uri), range, lsp.CodeActionContext([]))
    return await editor.client.text_document_code_action_async(params)


async def test_a_client_without_literals_gets_commands():
    capabilities = lsp.ClientCapabilities(lsp.WorkspaceClientCapabilities(apply_edit=True))
    async with session(SERVE, capabilities) as (editor, offered):
        applied = asyncio.Queue()

        @editor.client.feature(lsp.WORKSPACE_APPLY_EDIT)
        def apply(params):
            applied.put_nowait(params.edit)
            return lsp.ApplyWorkspaceEditResult(True)

        assert offered.code_action_provider is True
        uri = editor.open(MISSPELLED)
        found = await actions_on_the_typo(editor, uri)
        assert {type(action) for action in found} == {lsp.Command}
        assert found[0].command in offered.execute_command_provider.commands
        await editor.execute(found[0].command, *found[0].arguments)
        [edit] = (await asyncio.wait_for(applied.get(), 60)).changes[uri]
        assert edit == lsp.TextEdit(lsp.Range(lsp.Position(2, 7), lsp.Position(2, 22)), '"pd_op.sigmoid"')
        editor.change(uri, lsp.TextDocumentContentChangePartial(edit.range, edit.new_text))
        with pytest.raises(JsonRpcException, match="the file has changed"):
            await editor.execute(found[0].command, *found[0].arguments)


async def test_a_client_that_could_not_apply_an_action_gets_none():
    async with session(SERVE, lsp.ClientCapabilities()) as (editor, _):
        assert not await actions_on_the_typo(editor, editor.open(MISSPELLED))


async def test_every_scheme_gets_the_configuration_of_its_folder(tmp_path):
    for name, severity in (("workspace", "hint"), ("workspace/my models", "warning")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "pirls.toml").write_text(f'[severity]\nunknown-op = "{severity}"\n')
    path = urlsplit((tmp_path / "workspace/my models").as_uri()).path
    severities = lsp.DiagnosticSeverity
    expected = {
        f"git:{path}/a.pir?%7B%22ref%22%3A%22HEAD%22%7D": severities.Warning,
        f"git:{path}/deleted/a.pir": severities.Warning,
        f"vscode-remote://wsl%2Bdebian{path}/a.pir": severities.Warning,
        f"untitled:{path}/a.pir": severities.Warning,
        f"git:{urlsplit(tmp_path.as_uri()).path}/a.pir": severities.Error,
        "untitled:Untitled-1": severities.Hint,
        "memory:/a.pir": severities.Hint,
    }
    folders = [lsp.WorkspaceFolder((tmp_path / "workspace").as_uri(), "workspace")]
    async with session(SERVE, lsp.ClientCapabilities(), workspace_folders=folders) as (editor, _):
        for uri, severity in expected.items():
            found = await editor.diagnostics(editor.open(MISSPELLED, uri=uri))
            assert [one.severity for one in found if one.code == "unknown-op"] == [severity], uri
