"""Hover, in LSP's terms."""

from lsprotocol import types as lsp

from pirls.ide.description import as_markdown, as_plain_text
from pirls.ide.hover import hover_at
from pirls.server.buffer import Buffer
from pirls.server.feature import Feature


def hover(buffer: Buffer, params: lsp.HoverParams, client: lsp.ClientCapabilities) -> lsp.Hover | None:
    document = buffer.document()
    found = hover_at(document, *buffer.point(params.position)) if document else None
    if found is None:
        return None
    if _shows_markdown(client):
        contents = lsp.MarkupContent(lsp.MarkupKind.Markdown, as_markdown(found.description))
    else:
        contents = lsp.MarkupContent(lsp.MarkupKind.PlainText, as_plain_text(found.description))
    return lsp.Hover(contents, *buffer.ranges([found.span]))


def _shows_markdown(client: lsp.ClientCapabilities) -> bool:
    support = client.text_document.hover if client.text_document else None
    formats = support.content_format if support else None
    return not formats or lsp.MarkupKind.Markdown in formats


FEATURES = [Feature(lsp.TEXT_DOCUMENT_HOVER, hover)]
