"""Edits a model that was read from a file, and writes the result."""

import os
from pathlib import Path

from pirls.dialects.releases import Release
from pirls.documents.conversion import failure, sole_program
from pirls.documents.files import MODEL_NAME, weights_path
from pirls.models.edit.companions import copy_companions
from pirls.models.edit.edits import Edits, apply_edits
from pirls.models.edit.report import Report, changed_names, outline_of
from pirls.models.misfits import weights_diagnostics
from pirls.models.model import Model
from pirls.models.opening import Opened
from pirls.models.replacing import parameter_change
from pirls.models.saving import destination, save_model


def edit_file(
    opened: Opened, output: str, edits: Edits, paddle: Release | None = None, *, is_folder: bool = False
) -> Report:
    """`is_folder` says that the user named the model by its folder."""
    document, path, text = opened
    file = destination(output)
    model = Model(document, sole_program(document, path), path, text)
    warnings = _check_weights(model, file)
    before = outline_of(model, path)
    applied = apply_edits(model, edits)
    warnings += [*applied.warnings, *map(str, save_model(model, output, paddle))]
    after = outline_of(model, file)
    notes = applied.notes
    if file != output and (is_folder or os.path.basename(path) == MODEL_NAME):
        notes = notes + copy_companions(Path(path).parent, Path(output), changed_names(before, after))
    return Report(file, applied.values, before, after, notes, warnings)


def _check_weights(model: Model, output: str) -> list[str]:
    """Raises `Error` if they do not fit, and returns warnings."""
    weights = weights_path(model.path)
    if weights and os.path.lexists(weights):
        diagnostics = weights_diagnostics(model.document(), weights)
        if errors := [each for each in diagnostics if each.severity == "error"]:
            raise failure(model.path, errors)
    if model.binding.weights_to_save() is None:
        missing = f"{weights} is missing" if weights else f"{model.path} has no weights"
        beside = weights_path(output)
        has = f"goes with the old {beside}" if beside and os.path.exists(beside) else "has no weights"
        return [f"{missing}, so the result {has}"] if model.binding.stored_ops() else []
    # The JSON beside a text is the only witness to a parameter that was renamed by hand.
    exported = os.path.splitext(model.path)[0] + ".json"
    change = parameter_change(model.program, exported) if model.document().source.form == "text" else None
    return [f"{model.path}: {change}"] if change else []
