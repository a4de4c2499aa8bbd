"""Hover, in LSP's terms."""

from lsprotocol import types as lsp

from pirls.ide.description import as_markdown, as_plain_text, without_markup
from pirls.ide.hover import Hover, hover_at, hover_in_line
from pirls.ide.origins import describe_origins
from pirls.server.buffer import Buffer
from pirls.server.feature import Feature


def hover(buffer: Buffer, params: lsp.HoverParams, client: lsp.ClientCapabilities) -> lsp.Hover | None:
    document = buffer.document()
    point = buffer.point(params.position)
    found = hover_at(document, *point) if document else None
    if document and found:
        origins = describe_origins(document, *point, params.text_document.uri)
        found = found._replace(description=[*found.description, *origins])
    return _translated(found, buffer, client)


def early_hover(buffer: Buffer, params: lsp.HoverParams, client: lsp.ClientCapabilities) -> lsp.Hover | None:
    lines = buffer.text_lines()
    found = hover_in_line(lines, buffer.settings.options, *buffer.point(params.position)) if lines else None
    return _translated(found, buffer, client)


def _translated(found: Hover | None, buffer: Buffer, client: lsp.ClientCapabilities) -> lsp.Hover | None:
    if found is None:
        return None
    if _shows_markdown(client):
        contents = lsp.MarkupContent(lsp.MarkupKind.Markdown, as_markdown(found.description))
    else:
        contents = lsp.MarkupContent(
            lsp.MarkupKind.PlainText, as_plain_text(without_markup(found.description))
        )
    return lsp.Hover(contents, *buffer.ranges([found.span]))


def _shows_markdown(client: lsp.ClientCapabilities) -> bool:
    """The client lists its formats by preference. Plain text is all that the others are sure to show."""
    support = client.text_document.hover if client.text_document else None
    formats = (support.content_format if support else None) or ()
    known = (format for format in formats if isinstance(format, lsp.MarkupKind))
    return next(known, None) is lsp.MarkupKind.Markdown


FEATURES = [Feature(lsp.TEXT_DOCUMENT_HOVER, hover, early=early_hover)]
