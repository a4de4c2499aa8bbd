"""Messages that a well-behaved client would not send, so they are written by hand."""

import json
import re
import subprocess
from enum import EnumMeta
from typing import get_args, get_origin

import attrs
from lsprotocol import converters
from lsprotocol import types as lsp

from tests.server.conftest import SERVE

OPEN = {"textDocument": {"uri": "file:///a.pir", "languageId": "pir", "version": 1, "text": "{"}}
HOVER = {"textDocument": {"uri": "file:///a.pir"}, "position": {"line": 0, "character": 0}}


def exchange(*messages):
    """The exit code, and all that the server sent."""
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    sent = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    ended = subprocess.run(SERVE, input=sent, capture_output=True, timeout=120, check=False)
    assert b"Traceback" not in ended.stderr
    received = re.split(rb"Content-Length: (?:.+\r\n)+\r\n", ended.stdout)[1:]
    return ended.returncode, list(map(json.loads, received))


def initialize(id, capabilities, **others):
    return {"id": id, "method": "initialize", "params": {"capabilities": capabilities, **others}}


def test_only_what_comes_between_initialize_and_shutdown_is_served():
    code, received = exchange(
        {"id": 0, "method": "textDocument/hover", "params": HOVER},
        {"id": 1, "method": "shutdown"},
        {"method": "textDocument/didOpen", "params": OPEN},
        {"method": "textDocument/didOpen", "params": {}},
        initialize(2, {}),
        initialize(3, {}),
        {"id": 4, "method": "$/unknown"},
        {"id": 5, "method": "shutdown", "params": {}},
        {"id": 6, "method": "textDocument/hover", "params": HOVER},
        {"id": 7, "method": "shutdown"},
        {"method": "textDocument/didOpen", "params": OPEN},
        {"method": "exit", "params": []},
    )
    errors = lsp.ErrorCodes
    assert [(message.get("id"), message.get("error", {}).get("code")) for message in received] == [
        (0, errors.ServerNotInitialized),
        (1, errors.ServerNotInitialized),
        (2, None),
        (3, errors.InvalidRequest),
        (4, errors.MethodNotFound),
        (5, None),
        (6, errors.InvalidRequest),
        (7, errors.InvalidRequest),
    ]
    assert received[5]["result"] is None
    assert code == 0


def test_exit_before_initialize_is_a_failure():
    assert exchange({"method": "exit"}) == (1, [])


def from_the_future(kind):
    """JSON of an LSP type, with every field filled and an unknown value for every enum."""
    if isinstance(kind, EnumMeta):
        return "future" if issubclass(kind, str) else 999
    if attrs.has(kind):
        return {
            re.sub("_(.?)", lambda found: found[1].upper(), field.name): from_the_future(field.type)
            for field in attrs.fields(kind)
        }
    if arguments := get_args(kind):
        first = from_the_future(arguments[0])
        return [first] if getattr(get_origin(kind), "__name__", "") == "Sequence" else first
    return {bool: True, int: 1, str: "text"}.get(kind)


def test_unknown_enum_values_are_ignored_and_exit_without_shutdown_is_a_failure():
    converters.get_converter()  # resolves the types of the fields
    capabilities = from_the_future(lsp.ClientCapabilities)
    assert capabilities["textDocument"]["hover"]["contentFormat"] == ["future"]
    assert capabilities["workspace"]["symbol"]["symbolKind"]["valueSet"] == [999]
    code, [answer] = exchange(initialize(1, capabilities, trace="future"), {"method": "exit"})
    assert answer["result"]["capabilities"]["positionEncoding"] == "utf-16"
    assert code == 1
