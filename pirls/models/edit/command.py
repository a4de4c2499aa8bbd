"""Edits a model that was read from a file, and writes the result."""

from pirls.models.contents import Format
from pirls.models.destinations import destination
from pirls.models.edit.edits import Edits, apply_edits
from pirls.models.edit.report import Report, outline_of
from pirls.models.model import Model
from pirls.models.saving import rehearse, save
from pirls.targets.known import target_for


def edit_file(model: Model, output: str | None, edits: Edits, format: Format) -> Report:
    """Without an `output`, the result is only tried. The output's extension may name the target."""
    if output is not None:
        format = format._replace(target=format.target or target_for(None, output))
        destination(output, format.target)  # a bad name and bad weights are refused before the work
    model.binding.weights_to_save()
    before = outline_of(model, model.path)
    applied = apply_edits(model, edits)
    saved = rehearse(model, format) if output is None else save(model, output, format, may_mean_source=True)
    after = outline_of(model, saved.path)
    notes = applied.notes + saved.notes
    warnings = [*saved.cautions, *applied.warnings, *map(str, saved.warnings)]
    return Report(saved.path, applied.values, before, after, notes, warnings)
