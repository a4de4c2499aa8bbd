"""Code actions, in LSP's terms."""

from lsprotocol import types as lsp

from pirls.ide.actions import actions_in
from pirls.ir.findings import Span
from pirls.server.buffer import Buffer
from pirls.server.diagnostics import translated
from pirls.server.feature import Feature
from pirls.server.worker import Rank


def code_actions(
    buffer: Buffer, params: lsp.CodeActionParams, client: lsp.ClientCapabilities
) -> list[lsp.CodeAction]:
    document = buffer.document()
    if document is None:
        return []
    span = Span(*buffer.point(params.range.start), *buffer.point(params.range.end))
    asked = params.context.trigger_kind != lsp.CodeActionTriggerKind.Automatic
    wanted = params.context.only
    return [
        lsp.CodeAction(
            action.title,
            action.kind,
            diagnostics=translated(buffer, [action.cures]) if action.cures else None,
            is_preferred=bool(action.cures),
            edit=lsp.WorkspaceEdit({params.text_document.uri: buffer.text_edits(action.edits)}),
        )
        for action in actions_in(document, span, asked=asked)
        if not wanted or any(f"{action.kind}.".startswith(f"{kind}.") for kind in map(_plain, wanted))
    ]


def _plain(kind: lsp.CodeActionKind | str) -> str:
    return kind.value if isinstance(kind, lsp.CodeActionKind) else kind


_KINDS = [lsp.CodeActionKind.QuickFix, lsp.CodeActionKind.RefactorRewrite]
FEATURES = [Feature(lsp.TEXT_DOCUMENT_CODE_ACTION, code_actions, lsp.CodeActionOptions(_KINDS), Rank.PART)]
