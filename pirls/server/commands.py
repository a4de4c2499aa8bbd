"""`pirls.convertToJson`, `pirls.convertToText` and `pirls.convertForTarget`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.uris import to_fs_path

from pirls.base.findings import Error
from pirls.base.wording import shortened
from pirls.dialects.releases import RELEASES, Release, release_named
from pirls.documents.conversion import convert, sole_program
from pirls.documents.document import Document, Form
from pirls.models.model import Model
from pirls.models.replacing import parameter_change
from pirls.server.buffer import Buffer
from pirls.server.diagnostics import refuse_damaged
from pirls.server.files import OpenFile
from pirls.server.wording import without_flags
from pirls.targets.known import TARGETS, Target

_FORMS: dict[str, Form] = {"pirls.convertToJson": "json", "pirls.convertToText": "text"}
_FOR_TARGET = "pirls.convertForTarget"
COMMANDS = (*_FORMS, _FOR_TARGET)


async def execute(params: lsp.ExecuteCommandParams, files: Mapping[str, OpenFile]) -> dict[str, Any]:
    if params.command not in COMMANDS:
        known = ", ".join(COMMANDS)
        raise JsonRpcInvalidParams(f"there is no command {shortened(params.command)}; pirls has {known}")
    if params.command == _FOR_TARGET:
        uri, target, source, output = _read_target_arguments(params.arguments or ())
        return await _open(uri, files).on_a_copy(
            lambda buffer: _convert_for(buffer, name_of(uri), target, source, output)
        )
    uri, paddle, replaces = _read_arguments(params.command, params.arguments or ())
    to = _FORMS[params.command]
    return await _open(uri, files).on_a_copy(
        lambda buffer: _convert(buffer, name_of(uri), to, paddle, replaces)
    )


def _open(uri: str, files: Mapping[str, OpenFile]) -> OpenFile:
    if uri not in files:
        raise JsonRpcInvalidParams(f"{uri} is not open in the editor")
    return files[uri]


def name_of(uri: str) -> str:
    return unquote(urlsplit(uri).path).rpartition("/")[2]


def _read_target_arguments(arguments: Sequence[Any]) -> tuple[str, Target, str | None, str | None]:
    match arguments:
        case [{"uri": str(uri), "target": str(name), **rest}] if rest.keys() <= {"source", "output"}:
            if name not in TARGETS:
                known = ", ".join(TARGETS)
                raise JsonRpcInvalidParams(f"`target` must be one of {known}, not {shortened(repr(name))}")
            source, output = rest.get("source") or uri, rest.get("output")
            if output is not None and not _path(output):
                raise JsonRpcInvalidParams(f"`output` must be a file URI, not {shortened(repr(output))}")
            return uri, TARGETS[name], _path(source), _path(output)
    example = '{"uri": "file:///model.json", "target": "lite", "output": "file:///model.pdmodel"}'
    raise JsonRpcInvalidParams(f"{_FOR_TARGET} takes one argument, such as {example}")


def _path(uri: object) -> str | None:
    return to_fs_path(uri) if isinstance(uri, str) and uri.startswith("file:") else None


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


def read_anew(buffer: Buffer, name: str, paddle: Release | None) -> Document:
    options, _, complaint = buffer.settings
    if complaint:  # without its declarations, an op's attributes would be written with other types
        raise JsonRpcException(complaint, lsp.LSPErrorCodes.RequestFailed)
    # The open document chose its release when it opened; edits and the target may now choose another.
    document = buffer.read(options._replace(paddle=paddle, target=None))
    if document is None:
        refuse_damaged(buffer)
        raise JsonRpcException(f"{name} is JSON, but not a PIR program", lsp.LSPErrorCodes.RequestFailed)
    return document


@contextmanager
def failing_the_request() -> Iterator[None]:
    try:
        yield
    except Error as error:
        findings = [each._asdict() | {"message": without_flags(each.message)} for each in error.findings]
        raise JsonRpcException(
            without_flags(str(error)), lsp.LSPErrorCodes.RequestFailed, {"findings": findings}
        ) from None


def _convert_for(
    buffer: Buffer, name: str, target: Target, source: str | None, output: str | None
) -> dict[str, Any]:
    """The server does the writing, since weights are too large for a message."""
    from pirls.models.deploying import converted_for, save_for

    document = read_anew(buffer, name, None)
    with failing_the_request():
        model = Model(document, sole_program(document, name), source or f"<{name}>", buffer.text())
        if output:
            _, warnings, advice = save_for(model, output, target)
        else:
            warnings, advice = converted_for(model, target)[2], None
    lines = [without_flags(str(warning)) for warning in warnings]
    return {"warnings": [*lines, advice] if advice else lines}


def _convert(
    buffer: Buffer, name: str, to: Form, paddle: Release | None, replaces: str | None
) -> dict[str, Any]:
    paddle = paddle or buffer.settings.options.paddle
    document = read_anew(buffer, name, paddle)
    with failing_the_request():
        text, warnings = convert(document, name, to=to, paddle=paddle, destination=replaces)
    result = {"text": text, "warnings": [without_flags(str(warning)) for warning in warnings]}
    if not replaces:
        return result
    # A conversion for a release cures some errors, so only the outcome can tell which remain.
    written = Document(text, document.options, to) if paddle else document
    if errors := [found.message for found in written.diagnostics() if found.severity == "error"]:
        result["errors"] = list(map(without_flags, errors))
    if change := parameter_change(document.source.programs[0], replaces):
        result["parameterChange"] = change
    return result
