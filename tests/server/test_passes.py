import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient

from dev import ROOT
from tests.server.conftest import SERVE, Editor

pytestmark = pytest.mark.asyncio(loop_scope="module")
LOG = (ROOT / "examples" / "passes.log").read_text(encoding="utf-8")


@pytest_lsp.fixture(config=ClientServerConfig(SERVE), scope="module", loop_scope="module")
async def willing(lsp_client: LanguageClient):
    params = lsp.InitializeParams(lsp.ClientCapabilities(), initialization_options={"passDiff": True})
    result = await lsp_client.initialize_session(params)
    assert result.capabilities.code_lens_provider
    yield
    await lsp_client.shutdown_session()


def ask_lenses(client, uri):
    return client.text_document_code_lens_async(lsp.CodeLensParams(lsp.TextDocumentIdentifier(uri)))


def ask_diff(client, uri, number, **options):
    return client.protocol.send_request_async(
        "pirls/passDiff", {"textDocument": {"uri": uri}, "pass": number, **options}
    )


async def test_a_lens_leads_to_aligned_texts(willing):
    uri = Editor(willing).open(LOG)
    lens = (await ask_lenses(willing, uri))[0]
    assert lens.range.start.line == 1
    assert lens.command.title == "Show what matmul_transpose_fuse_pass changed (10 → 9 ops)"
    assert (lens.command.command, list(lens.command.arguments)) == (
        "pirls.showPassDiff",
        [{"uri": uri, "pass": 1}],
    )
    sides = await ask_diff(willing, uri, 1)
    removed = "\n".join(set(sides.before.splitlines()) - set(sides.after.splitlines()))
    assert sides.name == "matmul_transpose_fuse_pass"
    assert "pd_op.transpose" in removed
    assert "pd_op.relu" not in removed


async def test_the_brief_style_is_asked_for(editor):
    sides = await ask_diff(editor.client, editor.open(LOG), 1, style="brief")
    added = set(sides.after.splitlines()) - set(sides.before.splitlines())
    assert added == {"%4 = matmul(q, k, transpose_y=true) : [?, 8, 8]"}


@pytest.mark.parametrize(("number", "message"), [(0, "no pass 0"), (99, "no pass 99"), ("1", "must be")])
async def test_a_wrong_pass_is_refused(editor, number, message):
    with pytest.raises(JsonRpcException, match=message):
        await ask_diff(editor.client, editor.open(LOG), number)


async def test_other_clients_are_offered_no_lenses(editor):
    with pytest.raises(JsonRpcException, match="Method Not Found"):
        await ask_lenses(editor.client, editor.open(LOG))


PREDICTOR = (ROOT / "tests/data/logs/predictor.log").read_text(encoding="utf-8")


async def test_the_passes_that_changed_the_program_are_listed(editor):
    params = {"textDocument": {"uri": editor.open(LOG)}}
    [found] = await editor.client.protocol.send_request_async("pirls/passes", params)
    assert (found["pass"], found["name"], found["ops"]) == (1, "matmul_transpose_fuse_pass", "10 → 9")
    assert found["range"]["start"]["line"] == 1


async def test_a_fused_op_leads_back_to_its_parts(editor):
    uri = editor.open(PREDICTOR)
    params = {"textDocument": {"uri": uri}, "position": {"line": 45, "character": 0}}
    history = await editor.client.protocol.send_request_async("pirls/opHistory", params)
    [fusion], [lowering] = history.earlier, history.later
    assert [(op.name, op.range.start.line) for op in fusion.before] == [
        ("pd_op.matmul", 10),
        ("pd_op.add", 11),
    ]
    assert [op.name for op in lowering.after] == ["fc(phi_kernel)"]
    shown = (await editor.hover(uri, (45, 15))).contents.value.replace("`", "")
    assert "Before this dump:\n\n- 1 matmul_add_act_fuse_pass made fc from matmul and add\n" in shown
