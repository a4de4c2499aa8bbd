"""A real server whose long jobs never end of their own accord, and clients that misbehave."""

import asyncio
import json
import subprocess
import sys

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.server.conftest import SERVE
from tests.server.test_sessions import TEXT, session

ENDLESS = """
import gc, itertools, threading
from pirls.base.pacing import paced
from pirls.documents.document import Document
from pirls.server import commands, hover, main, memory, reading

def endless(*_):
    for _ in paced(itertools.count()):
        pass

def convert(*arguments, real=commands.convert, **options):
    assert converting.wait(20)
    return real(*arguments, **options)

def census(document, line, column, real=hover.hover_at):
    if line == 2:
        converting.set()
    if line == 0:
        # Of the files that the test of memory opens
        count = sum(type(each).__name__ == "Operation" and each.name == "my.op" for each in gc.get_objects())
        return real(document, 1, 8)._replace(description=[str(count)])
    return real(document, line, column)

converting = threading.Event()
reading.tokens_in, commands.convert, hover.hover_at, memory._REST = endless, convert, census, 0.01
main.serve()
"""


def endless_session():
    return session([sys.executable, "-c", ENDLESS], lsp.ClientCapabilities())


def ask_tokens(editor, uri, id):
    params = lsp.SemanticTokensParams(lsp.TextDocumentIdentifier(uri))
    method = lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL
    return asyncio.wrap_future(editor.client.protocol.send_request(method, params, msg_id=id))


async def code_of(request):
    with pytest.raises(JsonRpcException) as refusal:
        await asyncio.wait_for(request, 60)
    return refusal.value.code


async def test_long_jobs_hold_nothing_up():
    async with endless_session() as (editor, _):
        uri = editor.open(TEXT.replace("%0", "").replace("tensor<f32>", ""))
        tokens = ask_tokens(editor, uri, "first")
        assert await editor.diagnostics(uri) is not None
        assert await editor.hover(uri, (1, 8))
        editor.client.protocol.notify(lsp.CANCEL_REQUEST, lsp.CancelParams("first"))
        assert await code_of(tokens) == lsp.LSPErrorCodes.RequestCancelled
        folds = lsp.FoldingRangeParams(lsp.TextDocumentIdentifier(uri))
        assert await asyncio.wait_for(editor.client.text_document_folding_range_async(folds), 60)

        tokens = ask_tokens(editor, uri, "second")
        conversion = asyncio.ensure_future(editor.execute("pirls.convertToText", {"uri": uri}))
        assert await editor.hover(uri, (1, 8))
        assert await editor.hover(uri, (1, 8))
        editor.edit(uri, (1, 0), (1, 0), "oops\n")
        assert "syntax-error" in [diagnostic.code for diagnostic in await editor.diagnostics(uri)]
        assert await code_of(tokens) == lsp.LSPErrorCodes.ContentModified
        assert not conversion.done()
        await editor.hover(uri, (2, 0))  # lets the conversion go on
        assert "oops" not in str(await conversion)


SLOW_READER = """
import threading
from pirls.server import buffer, files, hover, main

def read(text, *arguments, real=buffer.Document):
    assert "my.op" not in text or go_on.wait(20)
    return real(text, *arguments)

def hover_in_line(lines, options, line, column, real=hover.hover_in_line):
    if line == 0:
        go_on.set()
    return real(lines, options, line, column)

go_on = threading.Event()
buffer.Document, hover.hover_in_line, files._SLOW_TO_READ = read, hover_in_line, 0
main.serve()
"""


async def test_hover_answers_from_its_line_while_the_file_is_read():
    lines = ["{", '(%0) = "my.op" () {} : () -> f32', '() = "my.op" (%0) {s:"😀",n:1} : (f32) -> ', "}"]
    async with session([sys.executable, "-c", SLOW_READER], lsp.ClientCapabilities()) as (editor, _):
        uri = editor.open("\n".join([lines[0], *lines[2:]]))
        editor.edit(uri, (1, 0), (1, 0), lines[1] + "\n")
        early = await editor.hover(uri, (2, 15))
        assert "f32" in early.contents.value and "is being read" in early.contents.value
        number = await editor.hover(uri, (2, 28))
        assert number.range == lsp.Range(lsp.Position(2, 28), lsp.Position(2, 29))
        assert not editor.history(uri)
        assert await editor.hover(uri, (0, 0)) is None  # lets the reading go on, and waits for it
        late = await editor.hover(uri, (2, 15))
        assert "1 use" in late.contents.value and "is being read" not in late.contents.value
        assert late.range == early.range


async def test_a_closed_file_is_released():
    async with endless_session() as (editor, _):
        probe = editor.open(TEXT)
        uri = editor.open("{\n" + '() = "my.op" () {} : () -> \n' * 50 + "}")
        await editor.diagnostics(uri)

        async def census():
            return int((await editor.hover(probe, (0, 0))).contents.value)

        async def emptied():
            while await census():
                await asyncio.sleep(0.05)

        assert await census() == 50
        editor.close(uri)
        await asyncio.wait_for(emptied(), 20)


def test_malformed_requests_are_refused_and_the_server_goes_on():
    document = {"uri": "file:///a.pir"}
    bad = [
        ("textDocument/hover", {"textDocument": document}),
        ("textDocument/hover", {"textDocument": document, "position": {"line": -1, "character": 0}}),
        ("textDocument/completion", None),
        ("textDocument/rename", [1]),
        ("pirls/viewNodeAt", {}),
        ("pirls/viewNodeAt", {"textDocument": document, "position": "here"}),
        ("pirls/passDiff", None),
    ]
    item = {**document, "languageId": "pir", "version": 1, "text": TEXT}
    good = {"textDocument": document, "position": {"line": 1, "character": 8}}
    messages = [
        {"id": "start", "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": item}},
        {"method": "textDocument/didChange", "params": {"textDocument": document}},
        *({"id": id, "method": method, "params": params} for id, (method, params) in enumerate(bad)),
        {"id": "good", "method": "textDocument/hover", "params": good},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    bodies[2:2] = [b"{", b"[]", b"\xff"]
    answers = {}
    with subprocess.Popen(SERVE, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies))
        server.stdin.flush()
        while not answers.keys() >= {"good", *range(len(bad))}:
            header = b"".join(iter(server.stdout.readline, b"\r\n"))
            answer = json.loads(server.stdout.read(int(header.split()[1])))
            answers[answer.get("id")] = answer
        server.stdin.close()
    assert {answers[id]["error"]["code"] for id in range(len(bad))} == {lsp.ErrorCodes.InvalidParams}
    assert "custom_op.a" in answers["good"]["result"]["contents"]["value"]
