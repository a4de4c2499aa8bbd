"""A buffer's diagnostics, in LSP's terms."""

import os
import re
from pathlib import Path

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from pirls.base.findings import Diagnostic, Error, Finding
from pirls.base.spans import START, Span
from pirls.documents.conversion import failure
from pirls.documents.files import read_text
from pirls.ide.problems import shown
from pirls.lint.rules.usage import UNUSED_RULES
from pirls.models.checking import check_weights
from pirls.models.folder.checking import check_folder
from pirls.server.buffer import Buffer
from pirls.server.positions import Encoding

_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "hint": lsp.DiagnosticSeverity.Hint,
}
_TAGS = {rule: [lsp.DiagnosticTag.Unnecessary] for rule in UNUSED_RULES}
_REWORDINGS = {
    r"Choose with --from-paddle$": "Choose with a first line such as `// pir version=4`",
    r"with `--paddle ([\d.]+)`": r"for Paddle \1",
    r"with `(?:pirls convert )?--target (\w+)`": r"for the target \1",
    r"run `pirls convert --paddle ([\d.]+) MODEL -o NEW\.json`": r"convert the model for Paddle \1",
    r"run `pirls convert --target (\w+)(?: --opset \d+)? MODEL -o NEW\.\w+`": (
        r"convert the model for the target \1"
    ),
    r"use `--opset (\d+)` or later": r"set `opset` to \1 or later in pirls.toml",
    r"which `pirls edit --shape` can set": "which setting the input shapes can make it",
    r"`pirls edit --simplify`": "simplifying the model",
    r"; `--fix` follows": "; the quick fix follows",
}


def diagnose(buffer: Buffer, *, with_sizes: bool = True) -> list[lsp.Diagnostic] | None:
    """The buffer's diagnostics, or None for JSON that is not PIR."""
    found = found_in(buffer, with_sizes=with_sizes)
    return translated(buffer, found) if found or buffer.document() else None


def diagnose_folder(buffer: Buffer, encoding: Encoding) -> dict[str, list[lsp.Diagnostic]]:
    """The diagnostics of the YAML files beside the model, as they are saved, by their URIs."""
    document = buffer.document() if buffer.model and not buffer.settings.is_excluded else None
    return {
        Path(file.path).absolute().as_uri(): translated(
            Buffer("\n".join(file.lines), encoding, is_json=False), [*map(_placed, file.findings)]
        )
        for file in (check_folder(document, buffer.model) if document and buffer.model else ())
    }


def has_size_problems(buffer: Buffer) -> bool:
    document = buffer.document()
    return bool(document and any(map(document.size_problems, document.source.programs)))


def found_in(buffer: Buffer, *, with_sizes: bool = True) -> list[Diagnostic]:
    document = buffer.document()
    if document is None:
        return [*map(_placed, buffer.damage())]
    found, note = shown(document, with_sizes=with_sizes)
    if buffer.model:
        saved = _misencoded(buffer.model) if document.source.form == "json" else []
        found = sorted([*found, *saved, *check_weights(document, buffer.model)])
    return [note, *found] if note else found


def refuse_damaged(buffer: Buffer) -> None:
    """Fails a request that found no program with the cause, if the file should be a model."""
    if buffer.model and (findings := buffer.damage()):
        error = failure(os.path.basename(buffer.model), map(_placed, findings))
        data = {"findings": [finding._asdict() for finding in error.findings]}
        raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed, data)


def _misencoded(model: str) -> list[Diagnostic]:
    """An editor decodes what Paddle cannot, such as UTF-16, so only the saved file shows this."""
    try:
        read_text(model)
    except Error as error:
        return [_placed(one)._replace(span=START) for one in error.findings if one.rule == "invalid-encoding"]
    return []


def _placed(found: Finding) -> Diagnostic:
    span = Span(found.line - 1, found.column - 1, found.end_line - 1, found.end_column - 1)
    return Diagnostic(span, found.severity, found.rule, found.message)


def translated(buffer: Buffer, found: list[Diagnostic]) -> list[lsp.Diagnostic]:
    ranges = buffer.ranges([diagnostic.span for diagnostic in found])
    return [
        lsp.Diagnostic(
            range,
            without_flags(message),
            _SEVERITIES[severity],
            code=rule or None,
            source="pirls",
            tags=_TAGS.get(rule),
        )
        for range, (_, severity, rule, message) in zip(ranges, found, strict=True)
    ]


def without_flags(message: str) -> str:
    """Rewords advice that names a flag of the command line, for an editor."""
    for advice, rewording in _REWORDINGS.items():
        message = re.sub(advice, rewording, message)
    return message
