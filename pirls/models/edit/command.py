"""Edits a model that was read from a file, and writes the result."""

import re
from collections.abc import Sequence
from pathlib import Path

from pirls.base.wording import shortened
from pirls.dialects.releases import Release
from pirls.documents.files import reporting
from pirls.models.companions import companions
from pirls.models.contents import Format
from pirls.models.destinations import destination
from pirls.models.edit.edits import Edits, apply_edits
from pirls.models.edit.report import Report, changed_names, outline_of
from pirls.models.model import Model
from pirls.models.saving import save
from pirls.targets.known import target_for

_LARGEST_SEARCHED = 16 << 20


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
    for file in companions(model, saved.path):
        if named := _mentioned(file, changed_names(before, after)):
            listed = shortened(", ".join(f'"{name}"' for name in named), 200)
            notes.append(f"{file} names {listed}, which changed; it may need an update")
    warnings = [*saved.cautions, *applied.warnings, *map(str, saved.warnings)]
    return Report(saved.path, applied.values, before, after, notes, warnings)


def _mentioned(file: Path, names: Sequence[str]) -> list[str]:
    with reporting("read", str(file)):
        if not file.is_file() or file.stat().st_size > _LARGEST_SEARCHED:
            return []
        data = file.read_bytes()
    text = "" if b"\0" in data else data.decode(errors="replace")
    return [name for name in names if name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)]
