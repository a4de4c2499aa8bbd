"""`pirls.convertToJson` and `pirls.convertToText`."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.uris import to_fs_path

from pirls.base.findings import Error
from pirls.base.wording import shortened
from pirls.dialects.releases import RELEASES, Release, release_named
from pirls.project.conversion import convert
from pirls.project.document import Document, Form
from pirls.project.replacing import parameter_change
from pirls.server.buffer import Buffer
from pirls.server.diagnostics import refuse_damaged
from pirls.server.files import OpenFile
from pirls.server.wording import without_flags

COMMANDS: dict[str, Form] = {"pirls.convertToJson": "json", "pirls.convertToText": "text"}


async def execute(params: lsp.ExecuteCommandParams, files: Mapping[str, OpenFile]) -> dict[str, Any]:
    if params.command not in COMMANDS:
        known = " and ".join(COMMANDS)
        raise JsonRpcInvalidParams(f"there is no command {shortened(params.command)}; pirls has {known}")
    uri, paddle, replaces = _read_arguments(params.command, params.arguments or ())
    if uri not in files:
        raise JsonRpcInvalidParams(f"{uri} is not open in the editor")
    name = unquote(urlsplit(uri).path).rpartition("/")[2]
    to = COMMANDS[params.command]
    return await files[uri].on_a_copy(lambda buffer: _convert(buffer, name, to, paddle, replaces))


def _read_arguments(command: str, arguments: Sequence[Any]) -> tuple[str, Release | None, str | None]:
    match arguments:
        case [{"uri": str(uri), **rest}] if rest.keys() <= {"paddle", "replaces"}:
            if isinstance(replaces := rest.get("replaces"), str | None):
                return uri, _release(rest.get("paddle")), replaces and to_fs_path(replaces)
    example = '{"uri": "file:///model.pir", "paddle": "3.3"}'
    raise JsonRpcInvalidParams(f"{command} takes one argument, such as {example}, where `paddle` is optional")


def _release(name: object) -> Release | None:
    release = release_named(name) if isinstance(name, str) else None
    if release is None and name is not None:
        known = ", ".join(f'"{release.name}"' for release in RELEASES)
        raise JsonRpcInvalidParams(
            f"`paddle` must be one of the strings {known}, not {shortened(repr(name))}"
        )
    return release


def _convert(
    buffer: Buffer, name: str, to: Form, paddle: Release | None, replaces: str | None
) -> dict[str, Any]:
    options, _, complaint = buffer.settings
    if complaint:  # without its declarations, an op's attributes would be written with other types
        raise JsonRpcException(complaint, lsp.LSPErrorCodes.RequestFailed)
    paddle = paddle or options.paddle
    # The open document chose its release when it opened; edits and the target may now choose another.
    options = options._replace(paddle=paddle)
    document = buffer.read(options)
    if document is None:
        refuse_damaged(buffer)
        raise JsonRpcException(f"{name} is JSON, but not a PIR program", lsp.LSPErrorCodes.RequestFailed)
    try:
        text, warnings = convert(document, name, to=to, paddle=paddle, destination=replaces)
    except Error as error:
        findings = [each._asdict() | {"message": without_flags(each.message)} for each in error.findings]
        raise JsonRpcException(
            without_flags(str(error)), lsp.LSPErrorCodes.RequestFailed, {"findings": findings}
        ) from None
    result = {"text": text, "warnings": [without_flags(str(warning)) for warning in warnings]}
    if not replaces:
        return result
    # A conversion for a release cures some errors, so only the outcome can tell which remain.
    written = Document(text, options, to) if paddle else document
    if errors := [found.message for found in written.diagnostics() if found.severity == "error"]:
        result["errors"] = list(map(without_flags, errors))
    if change := parameter_change(document.source.programs[0], replaces):
        result["parameterChange"] = change
    return result
