"""The commands that convert an open file, and those that save it as a model."""

import json
import os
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
from pirls.documents.files import weights_path
from pirls.documents.foreign_formats import refuse_foreign_format
from pirls.lint.rules.sizes import SIZE_RULES
from pirls.models.contents import Format
from pirls.models.destinations import names_folder
from pirls.models.model import Model
from pirls.server.buffer import Buffer
from pirls.server.diagnostics import refuse_damaged, without_flags
from pirls.server.files import OpenFile
from pirls.server.models import file_of
from pirls.targets.known import TARGETS, Target

_FORMS: dict[str, Form] = {"pirls.convertToJson": "json", "pirls.convertToText": "text"}
_FOR_TARGET = "pirls.convertForTarget"
_EXPORT = "pirls.export"
COMMANDS = (*_FORMS, _FOR_TARGET, _EXPORT)


async def execute(params: lsp.ExecuteCommandParams, files: Mapping[str, OpenFile]) -> dict[str, Any]:
    if params.command not in COMMANDS:
        known = ", ".join(COMMANDS)
        raise JsonRpcInvalidParams(f"there is no command {shortened(params.command)}; pirls has {known}")
    if params.command in (_FOR_TARGET, _EXPORT):
        uri, format, source, output = _read_saving_arguments(params.command, params.arguments or ())
        return await _open(uri, files).on_a_copy(
            lambda buffer: _save(buffer, name_of(uri), format, source, output)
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


def _read_saving_arguments(
    command: str, arguments: Sequence[Any]
) -> tuple[str, Format, str | None, str | None]:
    given = arguments[0] if len(arguments) == 1 and isinstance(arguments[0], dict) else {}
    needed, optional = ("target", "output") if command == _FOR_TARGET else ("output", "paddle")
    uri, output = given.get("uri"), given.get("output")
    is_whole = isinstance(uri, str) and (command == _EXPORT or isinstance(given.get(needed), str))
    if not (uri and is_whole and given.keys() <= {"uri", "source", needed, optional}):
        example = {
            "uri": "file:///model.pir",
            "output": "file:///new",
            needed: "lite" if needed == "target" else "file:///new.json",
        }
        raise JsonRpcInvalidParams(f"{command} takes one argument, such as {json.dumps(example)}")
    if command == _EXPORT:
        format = Format(release_in(given.get("paddle")), form="json", is_conversion=True)
    else:
        format = Format(target=target_named(given["target"]))
    return uri, format, _path(given.get("source")) or file_of(uri), output_path(output)


def output_path(uri: object) -> str | None:
    """A name without an extension is a folder, which is made if need be."""
    path = _path(uri)
    if uri is not None and not path:
        raise JsonRpcInvalidParams(f"`output` must be a file URI, not {shortened(repr(uri))}")
    return os.path.join(path, "") if path and names_folder(path) else path


def target_named(name: object) -> Target | None:
    if name is None or (isinstance(name, str) and name in TARGETS):
        return TARGETS.get(name or "")
    raise JsonRpcInvalidParams(f"`target` must be one of {', '.join(TARGETS)}, not {shortened(repr(name))}")


def _path(uri: object) -> str | None:
    return to_fs_path(uri) if isinstance(uri, str) and uri.startswith("file:") else None


def _read_arguments(command: str, arguments: Sequence[Any]) -> tuple[str, Release | None, str | None]:
    match arguments:
        case [{"uri": str(uri), **rest}] if rest.keys() <= {"paddle", "replaces"}:
            if isinstance(replaces := rest.get("replaces"), str | None):
                return uri, release_in(rest.get("paddle")), replaces and to_fs_path(replaces)
    example = '{"uri": "file:///model.pir", "paddle": "3.3"}'
    raise JsonRpcInvalidParams(f"{command} takes one argument, such as {example}, where `paddle` is optional")


def release_in(name: object) -> Release | None:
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


def model_in(buffer: Buffer, name: str, source: str | None, paddle: Release | None = None) -> Model:
    """The text as it is in the editor, with the weights that lie beside `source`."""
    document = read_anew(buffer, name, paddle)
    model = Model(document, sole_program(document, name), source or f"<{name}>", buffer.text())
    model.binding.is_as_exported = False
    return model


def _save(
    buffer: Buffer, name: str, format: Format, source: str | None, output: str | None
) -> dict[str, Any]:
    """The server does the writing, since weights are too large for a message."""
    from pirls.models.saving import rehearse, save

    paddle = None if format.target else format.paddle or buffer.settings.options.paddle
    with failing_the_request():
        model = model_in(buffer, name, source, paddle)
        saved = save(model, output, format) if output else rehearse(model, format)
    warnings = [*map(str, saved.warnings), *saved.cautions]
    return {"path": output and saved.path, "warnings": [*map(without_flags, warnings)]}


def _convert(
    buffer: Buffer, name: str, to: Form, paddle: Release | None, replaces: str | None
) -> dict[str, Any]:
    paddle = paddle or buffer.settings.options.paddle
    document = read_anew(buffer, name, paddle)
    with failing_the_request():
        refuse_foreign_format(replaces or "")
        text, warnings = convert(document, name, to=to, paddle=paddle)
    result = {"text": text, "warnings": [without_flags(str(warning)) for warning in warnings]}
    if not replaces:
        return result
    from pirls.models.misreading import misreading

    # A conversion for a release cures some errors, so only the outcome can tell which remain.
    written = Document(text, document.options, to) if paddle else document
    grave = (each for each in written.diagnostics() if each.severity == "error" or each.rule in SIZE_RULES)
    if errors := [each.message for each in grave]:
        result["errors"] = list(map(without_flags, errors))
    model = Model(document, document.source.programs[0], f"<{name}>", buffer.text())
    if change := misreading(model, weights_path(replaces) or ""):
        result["parameterChange"] = change
    return result
