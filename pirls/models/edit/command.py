"""Edits a model that was read from a file, and writes the result."""

from pirls.dialects.releases import Release
from pirls.models.contents import Format
from pirls.models.destinations import destination
from pirls.models.edit.edits import Edits, apply_edits
from pirls.models.edit.report import Report, outline_of
from pirls.models.model import Model
from pirls.models.saving import save
from pirls.targets.known import target_for


def edit_file(
    model: Model, output: str, edits: Edits, paddle: Release | None = None, opset: int | None = None
) -> Report:
    format = Format(paddle, target_for(None, output), opset=opset)
    destination(output, format.target)  # refuses a bad name, and the next line bad weights, before the work
    model.binding.weights_to_save()
    before = outline_of(model, model.path)
    applied = apply_edits(model, edits)
    saved = save(model, output, format, may_mean_source=True)
    after = outline_of(model, saved.path)
    notes = applied.notes + saved.notes
    warnings = [*saved.cautions, *applied.warnings, *map(str, saved.warnings)]
    return Report(saved.path, applied.values, before, after, notes, warnings)
