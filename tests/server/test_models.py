import asyncio
import gzip
import math
import struct
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

import pirls

pytestmark = pytest.mark.asyncio(loop_scope="module")

EXAMPLES = Path(__file__).parents[2] / "examples"
JSON, TEXT = ((EXAMPLES / name).read_text() for name in ("model.json", "model.pir"))
LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1234\n"
HTML = "<!DOCTYPE html><html><title>Not Found</title></html>"


def stored(*dims):
    descriptor = bytes([8, 5, *(byte for dim in dims for byte in (16, dim))])
    return bytes(16) + struct.pack("<i", len(descriptor)) + descriptor + bytes(4 * math.prod(dims))


WEIGHTS = stored(3) + stored(4, 3)


def said(diagnostics):
    return [(found.code, found.message) for found in diagnostics]


def checked(path):
    return [(found.rule, found.message) for found in pirls.check(path)]


def open_model(editor, path, text=JSON):
    path.write_text(text)
    return editor.open(text, language="json", uri=path.as_uri())


def open_text(editor, model, text=TEXT):
    return editor.open(text, uri=model.with_suffix(".pir").as_uri().replace("file://", "pirls-text:"))


def ask(editor, method, uri, **params):
    return editor.client.protocol.send_request_async(method, {"textDocument": {"uri": uri}, **params})


@pytest.mark.parametrize("weights", [stored(3) + stored(5, 3), WEIGHTS[:-1], b"", LFS.encode(), None])
async def test_bad_weights_are_reported_as_check_does(editor, tmp_path, weights):
    model = tmp_path / "模型 #1" / "inference.json"
    model.parent.mkdir()
    if weights is not None:
        model.with_suffix(".pdiparams").write_bytes(weights)
    for uri in open_model(editor, model), open_text(editor, model):
        assert said(await editor.diagnostics(uri)) == checked(model) != []


async def test_weights_are_followed_on_disk(editor, tmp_path):
    model, blob = tmp_path / "net.json", tmp_path / "blob"
    blob.write_bytes(WEIGHTS)
    model.with_suffix(".pdiparams").symlink_to(blob)
    uris = open_model(editor, model), open_text(editor, model)

    async def become(rules):
        while any([found.code for found in editor.history(uri)[-1].diagnostics] != rules for uri in uris):
            await asyncio.sleep(0.05)

    assert [await editor.diagnostics(uri) for uri in uris] == [[], []]
    blob.write_bytes(WEIGHTS[:-1])
    await asyncio.wait_for(become(["damaged-weights"]), 60)
    blob.write_bytes(WEIGHTS)
    await asyncio.wait_for(become([]), 60)


@pytest.mark.parametrize("content", ["", LFS, HTML, '{"error": "denied"}', '{"base_co'])
@pytest.mark.parametrize("name", ["inference.json", "net.json"])
async def test_a_damaged_model_gets_the_words_of_check(editor, tmp_path, name, content):
    (tmp_path / "net.pdiparams").write_bytes(WEIGHTS)
    uri = open_model(editor, tmp_path / name, content)
    [(_, message)] = expected = checked(tmp_path / name)
    assert said(await editor.diagnostics(uri)) == expected
    with pytest.raises(JsonRpcException) as conversion:
        await editor.execute("pirls.convertToText", {"uri": uri})
    assert message in conversion.value.message


async def test_a_binary_model_is_judged_by_its_bytes(editor, tmp_path):
    model, data = tmp_path / "inference.json", gzip.compress(b"{}", mtime=0)
    model.write_bytes(data)
    uri = editor.open(data.decode(errors="replace"), language="json", uri=model.as_uri())
    [found] = await editor.diagnostics(uri)
    assert "a gzip archive" in found.message


async def test_other_json_is_left_alone(editor, tmp_path):
    for name, content in ("inference.json", '{"batch": 2}'), ("empty.json", ""):
        uri = open_model(editor, tmp_path / name, content)
        assert (await ask(editor, "pirls/status", uri)).unchecked
        assert editor.history(uri) == []


async def test_an_encoding_that_only_the_editor_reads(editor, tmp_path):
    model = tmp_path / "net.json"
    model.write_text(JSON, encoding="utf-16")
    uri = editor.open(JSON, language="json", uri=model.as_uri())
    assert said(await editor.diagnostics(uri)) == checked(model) != []


@pytest.mark.parametrize(
    ("configuration", "status"),
    [
        ('paddle = "3.1"', {"releases": ["3.1"]}),
        ('exclude = ["net.json"]', {"unchecked": "the configuration excludes this file"}),
    ],
)
async def test_status(editor, tmp_path, configuration, status):
    (tmp_path / "pirls.toml").write_text(configuration)
    uri = open_model(editor, tmp_path / "net.json")
    assert (await ask(editor, "pirls/status", uri))._asdict() == status
    assert editor.history(uri)


async def test_an_op_of_the_json_is_found_in_an_edited_text(editor, tmp_path):
    model, text = tmp_path / "net.json", "// a note\n" + TEXT
    position = {"line": 0, "character": JSON.index('"1.scale"', JSON.index('"1.scale"') + 1)}
    op = await ask(editor, "pirls/opAt", open_model(editor, model), position=position)
    uri = open_text(editor, model, text)
    found = await ask(editor, "pirls/opRange", uri, **op._asdict())
    assert '(%20) = "pd_op.scale"' in text.splitlines()[found.start.line]
    assert await ask(editor, "pirls/opRange", uri, name=op.name, nth=3) is None
    with pytest.raises(JsonRpcException) as refusal:
        await ask(editor, "pirls/opRange", uri, name=op.name)
    assert refusal.value.code == lsp.ErrorCodes.InvalidParams
