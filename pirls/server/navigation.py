"""Definition, references, highlight and rename, in LSP's terms."""

from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from pirls.ide.navigation import Mention, definition_at, mentions_at
from pirls.ide.rename import CannotRename, renamable_at, rename_at
from pirls.server.buffer import Buffer
from pirls.server.feature import Feature
from pirls.server.worker import Rank


def definition(
    buffer: Buffer, params: lsp.DefinitionParams, client: lsp.ClientCapabilities
) -> lsp.Location | None:
    document = buffer.document()
    span = definition_at(document, *buffer.point(params.position)) if document else None
    return lsp.Location(params.text_document.uri, buffer.ranges([span])[0]) if span else None


def references(
    buffer: Buffer, params: lsp.ReferenceParams, client: lsp.ClientCapabilities
) -> list[lsp.Location] | None:
    return [
        lsp.Location(params.text_document.uri, range)
        for mention, range in _mentions(buffer, params.position)
        if params.context.include_declaration or not mention.defines
    ] or None


def highlights(
    buffer: Buffer, params: lsp.DocumentHighlightParams, client: lsp.ClientCapabilities
) -> list[lsp.DocumentHighlight] | None:
    kinds = lsp.DocumentHighlightKind
    return [
        lsp.DocumentHighlight(range, kinds.Write if mention.defines else kinds.Read)
        for mention, range in _mentions(buffer, params.position)
    ]


def prepare_rename(
    buffer: Buffer, params: lsp.PrepareRenameParams, client: lsp.ClientCapabilities
) -> lsp.Range | None:
    document = buffer.document()
    with _refusals():
        mention = renamable_at(document, *buffer.point(params.position)) if document else None
    return buffer.ranges([mention.span])[0] if mention else None


def rename(
    buffer: Buffer, params: lsp.RenameParams, client: lsp.ClientCapabilities
) -> lsp.WorkspaceEdit | None:
    document = buffer.document()
    with _refusals():
        edits = rename_at(document, *buffer.point(params.position), params.new_name) if document else None
    return None if edits is None else lsp.WorkspaceEdit({params.text_document.uri: buffer.text_edits(edits)})


def _mentions(buffer: Buffer, position: lsp.Position) -> Iterator[tuple[Mention, lsp.Range]]:
    document = buffer.document()
    mentions = mentions_at(document, *buffer.point(position)) if document else []
    return zip(mentions, buffer.ranges([mention.span for mention in mentions]), strict=True)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except CannotRename as refusal:
        raise JsonRpcException(str(refusal), lsp.LSPErrorCodes.RequestFailed) from None


FEATURES = [
    Feature(lsp.TEXT_DOCUMENT_DEFINITION, definition),
    Feature(lsp.TEXT_DOCUMENT_REFERENCES, references, rank=Rank.PART),
    Feature(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, highlights, rank=Rank.PART),
    Feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME, prepare_rename),
    Feature(lsp.TEXT_DOCUMENT_RENAME, rename, lsp.RenameOptions(prepare_provider=True), Rank.PART),
]
