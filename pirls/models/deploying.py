"""Writes a model for a target, with its weights. The command line, the server and the API all come here."""

import os
from typing import NamedTuple

from pirls.base.collector import collection_paused
from pirls.base.findings import Error, Finding, in_file
from pirls.dialects.op_table import table_of
from pirls.dialects.releases import Release
from pirls.documents.conversion import failure, refuse_unread_ops
from pirls.documents.files import weights_path, write_bytes
from pirls.ir.problems import Refusal
from pirls.ir.program import Program
from pirls.ir.types import Type
from pirls.lint.rules.targets import UNKNOWN_SUPPORT
from pirls.models.binding import Binding
from pirls.models.model import Model
from pirls.models.parameters import parameter_name, saved_parameters
from pirls.models.saving import destination, write_model
from pirls.serial.writer import write_json
from pirls.targets.known import LEGACY_SUFFIX, TARGETS, Target
from pirls.targets.porting import port
from pirls.targets.verdicts import doubt_about, errors_of


class Deployed(NamedTuple):
    path: str  # of the model's file
    warnings: list[Finding]
    advice: str | None  # on the weights, if it has parameters and there were no numbers to write


def require_release(target: Target, paddle: Release | None) -> None:
    if paddle and paddle != target.release:
        reads = f"the JSON of Paddle {target.release.name}" if target.release else "Paddle 2's format"
        raise Error(
            f"the target {target.name} reads {reads}, which conflicts with Paddle {paddle.name}; "
            "leave the release out"
        )


def save_for(model: Model, path: str, target: Target, paddle: Release | None = None) -> Deployed:
    """`path` is a file or a folder. If this raises `Error`, nothing was written."""
    require_release(target, paddle)
    file = _destination(path, target)
    model.binding.bind()
    try:
        content, program, warnings = converted_for(model, target)
    except Error as error:
        raise Error(str(error), [*map(model.in_whole_file, error.findings)]) from None
    has_weights = model.binding.weights_to_save() is not None
    if not has_weights and _stored_types(program) != _stored_types(model.program):
        raise Error(f"{model.path} has no weights beside it, and {target.title} needs them in another form")
    write_model(content, Binding(program, None), file, makes_folder=file != path)
    advice, beside = None, weights_path(file) or ""
    has_parameters = bool(model.binding.stored_ops())
    if target.name == "lite" and not has_parameters:
        advice = _add_empty_weights(beside)
    elif has_parameters and not has_weights and not os.path.exists(beside):
        advice = f"{model.path} has no weights beside it; copy the model's .pdiparams file to {beside}"
    return Deployed(file, [*map(model.in_whole_file, warnings)], advice)


def _add_empty_weights(path: str) -> str | None:
    """Paddle Lite wants the file even without parameters, while Paddle 3 rejects an empty one."""
    if os.path.exists(os.path.splitext(path)[0] + ".json"):
        return "Paddle Lite needs a weights file even without parameters; give it an empty one"
    write_bytes(path, b"")
    return None


def _stored_types(program: Program) -> dict[str, Type | None]:
    return {parameter_name(op): op.results[0].type for op in saved_parameters(program)}


def _destination(path: str, target: Target) -> str:
    suffix = os.path.splitext(path)[1].lower()
    is_folder = os.path.isdir(path)
    if suffix == target.suffix and not is_folder:
        return path
    if is_folder or (path and not suffix and not os.path.exists(path)):
        return os.path.splitext(destination(path))[0] + target.suffix
    others = [each.name for each in TARGETS.values() if each.suffix == suffix == LEGACY_SUFFIX]
    advice = f", or one of the targets {', '.join(others)}" if others else ""
    wanted = f"a {target.suffix} file or a folder{advice}"
    raise Error(f"cannot write {path or repr(path)} for {target.title}: name {wanted}")


def converted_for(model: Model, target: Target) -> tuple[str | bytes, Program, list[Finding]]:
    """The file's content, the program that holds the weights, and warnings."""
    document, program = model.document(), model.program
    refuse_unread_ops(document, program, document.source.errors(), model.path)
    try:
        if doubt := doubt_about(program):
            unknown = UNKNOWN_SUPPORT.at(program.module, f"for {target.title}: {doubt}")
            raise Refusal(errors_of(program) or [unknown._replace(severity="error")])
        with collection_paused():
            ported = port(program, target)
    except Refusal as refusal:
        raise failure(model.path, map(document.place, refusal.problems)) from None
    found = document.adjusted([*document.assumptions(program), *map(document.place, ported.warnings)])
    if errors := [each for each in found if each.severity == "error"]:
        raise failure(model.path, errors)
    content = ported.pdmodel() if ported.pdmodel else write_json(ported.program, table_of(ported.program))
    return content, ported.program, [in_file(model.path, warning) for warning in sorted(found)]
