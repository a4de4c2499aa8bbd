"""Formatting of a document or a range, in LSP's terms."""

from lsprotocol import types as lsp

from pirls.server.buffer import Buffer
from pirls.server.feature import Declined, Feature
from pirls.server.worker import Rank
from pirls.text.edits.formatting import format_edits, obstacles
from pirls.text.source import TextSource


def format_document(
    buffer: Buffer, params: lsp.DocumentFormattingParams, client: lsp.ClientCapabilities
) -> list[lsp.TextEdit]:
    return _edits(buffer, None)


def format_range(
    buffer: Buffer, params: lsp.DocumentRangeFormattingParams, client: lsp.ClientCapabilities
) -> list[lsp.TextEdit]:
    start, end = params.range.start, params.range.end
    # A selection of whole lines ends at the start of the next.
    return _edits(buffer, range(start.line, max(end.line + bool(end.character), start.line + 1)))


def _edits(buffer: Buffer, lines: range | None) -> list[lsp.TextEdit]:
    document = buffer.document()
    if document is None or not isinstance(document.source, TextSource):
        return []
    if errors := obstacles(document.source):
        # No text of the user's: an editor may make links of it.
        raise Declined(
            f"The file is not formatted, since it has an error on line {min(errors).span.line + 1}."
        )
    return buffer.text_edits(format_edits(document.source, lines))


FEATURES = [
    Feature(lsp.TEXT_DOCUMENT_FORMATTING, format_document, rank=Rank.WHOLE),
    Feature(lsp.TEXT_DOCUMENT_RANGE_FORMATTING, format_range, rank=Rank.PART),
]
