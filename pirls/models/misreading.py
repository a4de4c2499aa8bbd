"""Whether a program that brings no weights would misread those that lie where it goes."""

import os
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

from pirls.base.findings import Error
from pirls.documents.document import Document, labels_of
from pirls.documents.files import read_text
from pirls.documents.tracing import origins_in, record_in
from pirls.documents.weights_record import Record, read_record, record_of
from pirls.lint.rules.files import UNPORTABLE_WEIGHTS
from pirls.models.misfits import quoted_name, weights_misfit
from pirls.models.model import Model
from pirls.models.rebinding import exported_record
from pirls.weights.parameters import saved_parameters, saved_variables
from pirls.weights.stored import WeightsFile


def misreading(model: Model, weights: str) -> str | None:
    """What would go wrong if Paddle loaded the model's program with this weights file."""
    program, name = model.program, os.path.basename(weights)
    if not os.path.exists(weights):
        return None
    misfit = weights_misfit(program, weights)
    if misfit and misfit.rule is not UNPORTABLE_WEIGHTS:
        return f"{name} {misfit.message}"
    if not saved_variables(program):
        return f"the program has no parameters for {name}" if os.path.getsize(weights) else None
    then = exported_record(WeightsFile(weights)) or _record_beside(weights) or _record_as_read(model)
    return reordering(model, then) if then else None


def reordering(model: Model, then: Record) -> str | None:
    """How the model's parameters no longer line up with the tensors that were recorded."""
    parameters, origins = saved_parameters(model.program), origins_in(then, model.document(), model.program)
    misplaced = [op for index, op in enumerate(parameters) if origins[index] != index]
    if not misplaced:
        return None if len(parameters) == len(then.marks) else "a parameter was deleted"
    return (
        "weights bind in the sorted order of the parameters' names, "
        f"so {quoted_name(misplaced[0])} would get another's"
    )


def _record_beside(weights: str) -> Record | None:
    """A text's record tells the order of the weights if the two were written together."""
    text = Path(weights).with_suffix(".pir")
    with suppress(Error):
        record = read_record(read_text(str(text)).splitlines()) if text.is_file() else None
        return record if record and record.weights else None
    return None


def _record_as_read(model: Model) -> Record | None:
    if (record := record_in(model.document())) or not model.is_edited:
        return record
    document = Document(model.text, model.document().options)
    program = document.source.programs[0]
    return record_of(program, labels_of(document, program).__getitem__)


def is_text_of(model: Model, weights: WeightsFile) -> bool:
    """Whether a text was printed from these weights' JSON model, or differs only in its parameters."""
    then, record = exported_record(weights), record_in(model.document())
    if not (then and record):
        return False
    places = {mark.place for mark in record_of(model.program, attrgetter("label")).marks}
    return record.origin == then.origin or (
        any(places) and places <= {0, *(mark.place for mark in then.marks)}
    )
