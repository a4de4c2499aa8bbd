"""Finds the weights of a program whose parameters were renamed, moved or deleted by hand.

A weights file holds no names, so the JSON beside it or a text's record must say whose its tensors are.
"""

import os
import zlib
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from pirls.base.caches import content_cache
from pirls.base.findings import Error
from pirls.documents.document import Document, labels_of
from pirls.documents.files import WEIGHTS_SUFFIX, read_text
from pirls.documents.tracing import Origin, origins_in, record_in
from pirls.documents.weights_record import RECORD_START, Record, checksum, find_record, record_of
from pirls.ir.operations import Operation
from pirls.ir.program import Program, Weight
from pirls.lint.rules.files import DAMAGED_WEIGHTS, UNPORTABLE_WEIGHTS, WEIGHTS_MISMATCH
from pirls.models.misfits import Misfit, fits, quoted_name, weights_misfit
from pirls.weights.parameters import parameter_name, saved_parameters
from pirls.weights.stored import StoredWeight, WeightsFile, file_chunks


class Rebinding(NamedTuple):
    weights: dict[Operation, StoredWeight]
    misfits: list[Misfit]  # of the other parameters


def rebinding(document: Document, program: Program, file: WeightsFile) -> Rebinding | None:
    """Which tensor each parameter takes. None if they bind in the order of the names, as in Paddle."""
    witnesses = [each for each in (exported_record(file), record_in(document)) if each]
    if not witnesses:
        return _unwitnessed(document, program)
    if document.source.form == "text" and all(_has_names_and_labels(program, each) for each in witnesses):
        return None
    try:
        stored, proven = file.weights(), proven_record(document, file)
    except Error:
        return None  # which the comparison by name explains
    then = proven or witnesses[0]
    origins = origins_in(then, document, program)
    if origins == [*range(len(then.marks))]:
        return None
    parameters = saved_parameters(program)
    renamed = _first_renamed(parameters, origins, then)
    if len(stored) != len(then.marks) or (renamed and not proven):
        return _unproven(renamed or _first_new(parameters, origins), program, file)
    return _bound(parameters, origins, stored, then)


def proven_record(document: Document, file: WeightsFile) -> Record | None:
    """The record that is known to give the file's order. A text's own is best, as it has its labels."""
    exported, recorded = exported_record(file), record_in(document)
    if recorded and exported and recorded.origin == exported.origin:
        return recorded
    return (
        recorded
        if recorded and recorded.weights and recorded.weights == weights_checksum(file.weights())
        else exported
    )


def weights_of_origin(document: Document, folder: Path) -> WeightsFile | None:
    """The weights of the one model in a folder that a text was printed from."""
    record = record_in(document)
    files = (WeightsFile(str(file)) for file in folder.glob(f"*{WEIGHTS_SUFFIX}")) if record else ()
    found = [
        file for file in files if record and (then := exported_record(file)) and then.origin == record.origin
    ]
    return found[0] if len(found) == 1 else None


def weights_checksum(weights: Iterable[Weight]) -> int:
    total = 0
    for chunk in file_chunks(weights):
        total = zlib.crc32(chunk, total)
    return total


def exported_record(file: WeightsFile) -> Record | None:
    """The record of the JSON model whose weights these are, if there is one."""
    model = os.path.splitext(file.name)[0] + ".json"
    try:
        return _record_of_json(read_text(model), file.path, file.version) if os.path.isfile(model) else None
    except Error:
        return None


@content_cache(2)  # the editor asks after every keystroke
def _record_of_json(text: str, weights: str, _version: object) -> Record | None:
    document = Document(text, form="json")
    source = document.source
    if not source.programs or any(error.severity == "error" for error in source.errors()):
        return None
    program = source.programs[0]
    misfit = weights_misfit(program, weights)
    if not saved_parameters(program) or (misfit and misfit.rule is not UNPORTABLE_WEIGHTS):
        return None
    return record_of(program, labels_of(document, program).__getitem__)


def _has_names_and_labels(program: Program, then: Record) -> bool:
    """The quick way to see that a text's parameters are as they were."""
    now = [
        (checksum(parameter_name(op)), checksum(op.results[0].label) if op.results else 0)
        for op in saved_parameters(program)
    ]
    return now == [*map(attrgetter("name", "label"), then.marks)]


def _first_renamed(parameters: list[Operation], origins: list[Origin], then: Record) -> Operation | None:
    for op, origin in zip(parameters, origins, strict=True):
        if isinstance(origin, int) and then.marks[origin].name != checksum(parameter_name(op)):
            return op
    return None


def _first_new(parameters: list[Operation], origins: list[Origin]) -> Operation | None:
    return next((op for op, origin in zip(parameters, origins, strict=True) if isinstance(origin, str)), None)


def _unwitnessed(document: Document, program: Program) -> Rebinding | None:
    if document.source.form != "text" or not find_record(document.source.lines):
        return None
    message = (
        f"cannot be matched with the parameters, since the text's line `{RECORD_START}…` is damaged; "
        "restore it, or delete it if no parameter was renamed, added or deleted"
    )
    return Rebinding({}, [Misfit(WEIGHTS_MISMATCH, message)]) if saved_parameters(program) else None


def _unproven(changed: Operation | None, program: Program, file: WeightsFile) -> Rebinding | None:
    misfit = weights_misfit(program, file.path)
    if misfit and (misfit.rule is DAMAGED_WEIGHTS or not changed):
        return None
    model = os.path.splitext(os.path.basename(file.name))[0] + ".json"
    what = f"{quoted_name(changed)} was renamed or added" if changed else "a parameter was deleted"
    message = (
        f"may be in the order of the old names or of the new ones: {what} after the text was written; "
        f"put their model beside them as {model}, "
        f"or delete the line `{RECORD_START}…` if they are in the new order"
    )
    return Rebinding({}, [Misfit(WEIGHTS_MISMATCH, message, changed)])


def _bound(
    parameters: list[Operation], origins: list[Origin], stored: list[StoredWeight], then: Record
) -> Rebinding:
    found = Rebinding({}, [])
    old_names: dict[str, int] = {}
    by_name = {
        parameter_name(op): origin for op, origin in zip(parameters, origins, strict=True) if origin != "new"
    }
    for op, origin in zip(parameters, origins, strict=True):
        if origin == "new":  # a copy shares its weights
            origin = by_name.get(parameter_name(op), origin)
        if origin == "new":
            message = (
                f"holds no numbers for {quoted_name(op)}, which is new; "
                "add it from Python, with `add_parameter`"
            )
        elif isinstance(origin, str):
            message = (
                f"has several tensors that could be meant for {quoted_name(op)}, "
                "whose name and use disagree; make that edit in a fresh text of the model"
            )
        elif old_names.setdefault(parameter_name(op), then.marks[origin].name) != then.marks[origin].name:
            message = (
                f"has two tensors for {quoted_name(op)}, since two parameters now have that name; rename one"
            )
        elif not fits(stored[origin].tensor, op):
            message = (
                f"holds {stored[origin].type} for {quoted_name(op)}, but the model needs {op.results[0].type}"
            )
        else:
            found.weights[op] = stored[origin]
            continue
        found.misfits.append(Misfit(WEIGHTS_MISMATCH, message, op))
    return found
