"""Completion and signature help, in LSP's terms."""

from lsprotocol import types as lsp

from pirls.ide.completion import completions_at, signature_help_at
from pirls.ide.op_lines import as_plain, as_snippet
from pirls.server.buffer import Buffer
from pirls.server.feature import Feature

_KINDS = {
    "op": lsp.CompletionItemKind.Function,
    "operand": lsp.CompletionItemKind.Variable,
    "attribute": lsp.CompletionItemKind.Property,
    "value": lsp.CompletionItemKind.EnumMember,
    "short op": lsp.CompletionItemKind.Snippet,
    "type": lsp.CompletionItemKind.Class,
}


def complete(
    buffer: Buffer, params: lsp.CompletionParams, client: lsp.ClientCapabilities
) -> lsp.CompletionList | None:
    document = buffer.document()
    found = completions_at(document, *buffer.point(params.position)) if document else None
    if found is None:
        return None
    snippets = _takes_snippets(client)
    spell = as_snippet if snippets else as_plain
    [range] = buffer.ranges([found.span])
    items = [
        lsp.CompletionItem(
            item.label,
            kind=_KINDS[found.place],
            detail=item.detail or None,
            sort_text=f"{rank:04}",
            filter_text=found.lead + item.label if found.lead else None,
            insert_text_format=lsp.InsertTextFormat.Snippet if snippets else None,
            insert_text_mode=lsp.InsertTextMode.AsIs if "\n" in item.text else None,
            text_edit=buffer.text_edit(range, spell(item.text)),
            additional_text_edits=buffer.text_edits([item.also]) if item.also else None,
        )
        for rank, item in enumerate(found.items)
    ]
    # The next character can bring a far value into the list, or end a tensor's dims.
    return lsp.CompletionList(is_incomplete=found.place in ("operand", "type"), items=items)


def _takes_snippets(client: lsp.ClientCapabilities) -> bool:
    completion = client.text_document.completion if client.text_document else None
    return bool(completion and completion.completion_item and completion.completion_item.snippet_support)


def signature_help(
    buffer: Buffer, params: lsp.SignatureHelpParams, client: lsp.ClientCapabilities
) -> lsp.SignatureHelp | None:
    document = buffer.document()
    found = signature_help_at(document, *buffer.point(params.position)) if document else None
    if found is None:
        return None
    parameters = [lsp.ParameterInformation(operand) for operand in found.operands]
    return lsp.SignatureHelp([lsp.SignatureInformation(found.label, parameters=parameters)], 0, found.active)


FEATURES = [
    Feature(lsp.TEXT_DOCUMENT_COMPLETION, complete, lsp.CompletionOptions(trigger_characters=list('"%.:<'))),
    Feature(lsp.TEXT_DOCUMENT_SIGNATURE_HELP, signature_help, lsp.SignatureHelpOptions(["(", ","])),
]
