"""Code actions, in LSP's terms: literals that hold their edits, or commands for a client without those."""

from collections.abc import Mapping, Sequence
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from pirls.base.spans import Span
from pirls.ide.actions import Action, actions_in
from pirls.server.buffer import Buffer
from pirls.server.diagnostics import translated
from pirls.server.feature import Feature
from pirls.server.files import OpenFile
from pirls.server.wire import malformed
from pirls.server.worker import Rank

APPLY = "pirls.applyAction"
_KINDS = [lsp.CodeActionKind.QuickFix, lsp.CodeActionKind.RefactorRewrite]


def feature_for(client: lsp.ClientCapabilities) -> Feature:
    if _takes_literals(client):
        return Feature(lsp.TEXT_DOCUMENT_CODE_ACTION, literals, lsp.CodeActionOptions(_KINDS), Rank.PART)
    return Feature(lsp.TEXT_DOCUMENT_CODE_ACTION, commands, rank=Rank.PART)


def needs_command(client: lsp.ClientCapabilities) -> bool:
    return not _takes_literals(client) and bool(client.workspace and client.workspace.apply_edit)


def _support(client: lsp.ClientCapabilities) -> lsp.CodeActionClientCapabilities:
    return (client.text_document and client.text_document.code_action) or lsp.CodeActionClientCapabilities()


def _takes_literals(client: lsp.ClientCapabilities) -> bool:
    return _support(client).code_action_literal_support is not None


def literals(
    buffer: Buffer, params: lsp.CodeActionParams, client: lsp.ClientCapabilities
) -> list[lsp.CodeAction]:
    return [
        lsp.CodeAction(
            action.title,
            action.kind,
            diagnostics=translated(buffer, [action.cures]) if action.cures else None,
            is_preferred=action.is_safe if _support(client).is_preferred_support else None,
            edit=lsp.WorkspaceEdit({params.text_document.uri: buffer.text_edits(action.edits)}),
        )
        for action in _wanted(buffer, params).values()
    ]


def commands(
    buffer: Buffer, params: lsp.CodeActionParams, client: lsp.ClientCapabilities
) -> list[lsp.Command]:
    """Each names its action instead of holding edits, which would damage a text that has since changed."""
    if not needs_command(client):
        return []
    uri, span = params.text_document.uri, _span(buffer, params.range)
    return [
        lsp.Command(action.title, APPLY, arguments=[uri, [*span], index, action.title])
        for index, action in _wanted(buffer, params).items()
    ]


async def edit_for(arguments: Sequence[Any], files: Mapping[str, OpenFile]) -> lsp.ApplyWorkspaceEditParams:
    """What one of the `commands` stands for."""
    match arguments:
        case [str(uri), [int(), int(), int(), int()] as span, int(index), str(title)] if uri in files:
            edits = await files[uri].ask(lambda buffer: _edits(buffer, Span(*span), index, title), Rank.PART)
            return lsp.ApplyWorkspaceEditParams(lsp.WorkspaceEdit({uri: edits}), title)
    raise malformed(APPLY)


def _edits(buffer: Buffer, span: Span, index: int, title: str) -> list[lsp.TextEdit]:
    action = _numbered(buffer, span, asked=True).get(index)
    if action is None or action.title != title:
        raise JsonRpcException("the file has changed", lsp.LSPErrorCodes.ContentModified)
    return buffer.text_edits(action.edits)


def _wanted(buffer: Buffer, params: lsp.CodeActionParams) -> dict[int, Action]:
    asked = params.context.trigger_kind != lsp.CodeActionTriggerKind.Automatic
    kinds = tuple(f"{_plain(kind)}." for kind in params.context.only or ())
    found = _numbered(buffer, _span(buffer, params.range), asked=asked)
    return {index: one for index, one in found.items() if not kinds or f"{one.kind}.".startswith(kinds)}


def _numbered(buffer: Buffer, span: Span, *, asked: bool) -> dict[int, Action]:
    document = buffer.document()
    return dict(enumerate(actions_in(document, span, asked=asked))) if document else {}


def _span(buffer: Buffer, range: lsp.Range) -> Span:
    return Span(*buffer.point(range.start), *buffer.point(range.end))


def _plain(kind: lsp.CodeActionKind | str) -> str:
    return kind.value if isinstance(kind, lsp.CodeActionKind) else kind
