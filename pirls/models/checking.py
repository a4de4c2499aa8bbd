"""Checks one file, for the command line and the API."""

import os
from collections.abc import Callable

from pirls.base.findings import Checked, Diagnostic, Error, Finding, in_file
from pirls.documents.conversion import no_program
from pirls.documents.document import Document, Options
from pirls.documents.files import MODEL_NAME, weights_beside, weights_path
from pirls.models.folder.checking import check_folder


def findings_of(document: Document, path: str, of_weights: list[Diagnostic] | None = None) -> list[Finding]:
    """A document's findings. `of_weights` takes the place of a comparison with the file beside `path`."""
    diagnostics = document.diagnostics()
    if not diagnostics and not document.source.programs:
        diagnostics = [no_program(document)]
    if document.source.form == "json":
        of_weights = check_weights(document, path) if of_weights is None else of_weights
        diagnostics = sorted([*diagnostics, *of_weights])
    return [in_file(path, diagnostic) for diagnostic in diagnostics]


def check_weights(document: Document, model: str) -> list[Diagnostic]:
    """Compares the document with the weights that Paddle would load for the JSON at the path `model`."""
    if not (weights := weights_beside(model) or _usual_weights(model)):
        return []
    from pirls.models.binding import weights_diagnostics

    return weights_diagnostics(document, weights)


def _usual_weights(path: str) -> str | None:
    """A file of this name is a model to deploy, so it needs weights even if it has none."""
    is_usual = os.path.normcase(os.path.basename(path)) == MODEL_NAME
    return weights_path(path) if is_usual else None


def check_file(path: str, read: Callable[[], str], options: Options) -> Checked:
    """Checks a file and the YAML beside it. Raises `Error` only if the path cannot be read."""
    try:
        text = read()
    except Error as error:
        if not error.findings:
            raise
        return Checked(path, error.findings)
    document = Document(text, options)
    beside = [finding for file in check_folder(document, path) for finding in file.findings]
    return Checked(path, findings_of(document, path) + beside, document.source.lines)
