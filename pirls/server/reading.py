"""The aids to reading text, in LSP's terms: inlay hints, outline, folding and semantic tokens."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import groupby

from lsprotocol import types as lsp

from pirls.base.pacing import paced
from pirls.base.spans import Span
from pirls.ide.hints import hints_in
from pirls.ide.outline import Symbol, folds, outline
from pirls.ide.pass_diffs import changing_runs
from pirls.ide.tokens import KINDS, tokens_in
from pirls.server.buffer import Buffer
from pirls.server.feature import Feature
from pirls.server.worker import Rank
from pirls.text.source import TextSource

_SYMBOL_KINDS = {
    "program": lsp.SymbolKind.Module,
    "change": lsp.SymbolKind.Event,
    "group": lsp.SymbolKind.Namespace,
    "input": lsp.SymbolKind.Variable,
    "output": lsp.SymbolKind.Field,
    "parameter": lsp.SymbolKind.Constant,
    "control": lsp.SymbolKind.Function,
    "layer": lsp.SymbolKind.Class,
}
_HINT_KINDS = {"name": lsp.InlayHintKind.Parameter, "type": lsp.InlayHintKind.Type}
_LEGEND = lsp.SemanticTokensLegend(list(KINDS), ["declaration"])


def inlay_hints(
    buffer: Buffer, params: lsp.InlayHintParams, client: lsp.ClientCapabilities
) -> list[lsp.InlayHint] | None:
    if not (_text(buffer) and (document := buffer.document())):
        return None
    hints = hints_in(document, Span(*buffer.point(params.range.start), *buffer.point(params.range.end)))
    ranges = buffer.ranges([Span(hint.line, hint.column, hint.line, hint.column) for hint in hints])
    return [
        lsp.InlayHint(
            range.start,
            hint.label,
            _HINT_KINDS.get(hint.kind),
            padding_left=hint.kind == "content" or None,
            padding_right=hint.kind == "name" or None,
        )
        for hint, range in paced(zip(hints, ranges, strict=True))
    ]


def symbols(
    buffer: Buffer, params: lsp.DocumentSymbolParams, client: lsp.ClientCapabilities
) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation] | None:
    document = buffer.document()
    if document is None or not isinstance(document.source, TextSource):
        return None
    nested = [_nested(buffer, symbol) for symbol in paced(outline(document.source, changing_runs(document)))]
    support = client.text_document.document_symbol if client.text_document else None
    if support and support.hierarchical_document_symbol_support:
        return nested
    return list(_flat(params.text_document.uri, nested, None))


def _nested(buffer: Buffer, symbol: Symbol) -> lsp.DocumentSymbol:
    range, selection = buffer.ranges([symbol.span, symbol.selection])
    children = [_nested(buffer, child) for child in paced(symbol.children)]
    kind = _SYMBOL_KINDS[symbol.kind]
    return lsp.DocumentSymbol(symbol.name, kind, range, selection, symbol.detail, children=children)


def _flat(
    uri: str, nested: Sequence[lsp.DocumentSymbol], holder: str | None
) -> Iterator[lsp.SymbolInformation]:
    for symbol in paced(nested):
        location = lsp.Location(uri, symbol.range)
        yield lsp.SymbolInformation(location, symbol.name, symbol.kind, container_name=holder)
        yield from _flat(uri, symbol.children or (), symbol.name)


def folding_ranges(
    buffer: Buffer, params: lsp.FoldingRangeParams, client: lsp.ClientCapabilities
) -> list[lsp.FoldingRange] | None:
    if (source := _text(buffer)) is None:
        return None
    kinds = {"comment": lsp.FoldingRangeKind.Comment, "parameters": lsp.FoldingRangeKind.Imports}
    return [lsp.FoldingRange(fold.line, fold.last_line, kind=kinds.get(fold.kind)) for fold in folds(source)]


def semantic_tokens(
    buffer: Buffer,
    params: lsp.SemanticTokensParams | lsp.SemanticTokensRangeParams,
    client: lsp.ClientCapabilities,
) -> dict[str, "array[int]"] | None:
    if (source := _text(buffer)) is None:
        return None
    first, last = 0, len(source.lines)
    if isinstance(params, lsp.SemanticTokensRangeParams):
        first, last = params.range.start.line, params.range.end.line
    data = array("I")  # a large file has millions
    previous_line = 0
    for line, group in groupby(tokens_in(source, first, last), lambda token: token[0].line):
        tokens = list(group)
        columns = [(span.column, span.end_column) for span, _, _ in tokens]
        # Every encoding counts ASCII alike, but a byte-order mark may hide on the first line.
        if line == 0 or not source.lines[line].isascii():
            ranges = buffer.ranges([span for span, _, _ in tokens])
            columns = [(range.start.character, range.end.character) for range in ranges]
        previous_start = 0
        for (_, kind, defines), (start, end) in zip(tokens, columns, strict=True):
            data.extend(
                (line - previous_line, start - previous_start, end - start, KINDS.index(kind), defines)
            )
            previous_line, previous_start = line, start
    return {"data": data}


def _text(buffer: Buffer) -> TextSource | None:
    """An editor has these aids for JSON already."""
    document = buffer.document()
    return document.source if document and isinstance(document.source, TextSource) else None


FEATURES = [
    Feature(lsp.TEXT_DOCUMENT_INLAY_HINT, inlay_hints, rank=Rank.PART),
    Feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, symbols, rank=Rank.WHOLE),
    Feature(lsp.TEXT_DOCUMENT_FOLDING_RANGE, folding_ranges, rank=Rank.WHOLE),
    Feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, semantic_tokens, _LEGEND, Rank.WHOLE),
    Feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, semantic_tokens, _LEGEND, Rank.PART),
]
