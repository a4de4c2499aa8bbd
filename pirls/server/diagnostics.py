"""A buffer's diagnostics, in LSP's terms."""

from lsprotocol import types as lsp

from pirls.ide.problems import shown
from pirls.ir.findings import Diagnostic
from pirls.lint.rules.usage import UNUSED_RULES
from pirls.server.buffer import Buffer

_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "hint": lsp.DiagnosticSeverity.Hint,
}
_TAGS = {rule: [lsp.DiagnosticTag.Unnecessary] for rule in UNUSED_RULES}


def diagnose(buffer: Buffer) -> list[lsp.Diagnostic] | None:
    """None for JSON that is not PIR."""
    document = buffer.document()
    if document is None:
        return None
    found, note = shown(document)
    return translated(buffer, [note, *found] if note else found)


def translated(buffer: Buffer, found: list[Diagnostic]) -> list[lsp.Diagnostic]:
    ranges = buffer.ranges([diagnostic.span for diagnostic in found])
    return [
        lsp.Diagnostic(
            range, message, _SEVERITIES[severity], code=rule or None, source="pirls", tags=_TAGS.get(rule)
        )
        for range, (_, severity, rule, message) in zip(ranges, found, strict=True)
    ]
