"""Writes a model for a target, with its weights."""

from pirls.base.findings import Finding
from pirls.dialects.op_table import table_of
from pirls.ir.problems import Refusal
from pirls.project.binding import Binding
from pirls.project.conversion import failure
from pirls.project.model import Model
from pirls.project.saving import write_model
from pirls.serial.writer import write_json
from pirls.targets.porting import TARGETS, port


def save_for(model: Model, path: str, target: str) -> list[Finding]:
    model.binding.weights_to_save()
    document = model.document()
    try:
        ported = port(model.program, TARGETS[target])
    except Refusal as refusal:
        raise failure(model.path, map(document.place, refusal.problems)) from None
    content = ported.pdmodel or write_json(ported.program, table_of(ported.program))
    write_model(content, Binding(ported.program, None), path)
    return []
