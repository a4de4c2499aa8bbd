"""What a save writes for a target."""

from pirls.base.collector import collection_paused
from pirls.base.findings import Error, in_file
from pirls.dialects.releases import Release
from pirls.documents.conversion import failure, refuse_unread_ops
from pirls.documents.files import weights_path
from pirls.ir.problems import Refusal
from pirls.ir.program import Program
from pirls.ir.types import Type
from pirls.lint.rules.targets import UNKNOWN_SUPPORT
from pirls.models.contents import Contents, Format
from pirls.models.model import Model
from pirls.targets.known import Target
from pirls.targets.legalize import port
from pirls.targets.target import support_of
from pirls.targets.verdicts import doubt_about, errors_of
from pirls.weights.parameters import parameter_name, saved_parameters


def contents_for(model: Model, format: Format) -> Contents:
    assert format.target
    require_release(format.target, format.paddle)
    model.binding.bind()
    document, program = model.document(), model.program
    target = format.target.at(format.opset or document.options.opset)
    with model.in_whole_file_terms():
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
    parameters = saved_parameters(ported.program)
    if model.binding.weights_to_save() is not None or not saved_parameters(program):
        weights = [ported.program.weights[op] for op in parameters]
    elif ported.pack:
        missing = f"{file} is missing" if (file := weights_path(model.path)) else f"{model.path} has none"
        raise Error(f"a model for {target.title} holds its weights, but {missing}")
    elif _stored_types(ported.program) == _stored_types(program):
        weights = None
    else:
        raise Error(f"{model.path} has no weights beside it, and {target.title} needs them in another form")
    warnings = [model.in_whole_file(in_file(model.path, warning)) for warning in sorted(found)]
    if ported.pack:
        return Contents(b"", None, warnings, pack=ported.pack)
    return Contents(
        ported.content(), weights, warnings, needs_weights_file=support_of(target).needs_weights_file
    )


def require_release(target: Target, paddle: Release | None) -> None:
    if paddle and paddle != target.release:
        reads = f"the JSON of Paddle {target.release.name}" if target.release else f"{target.suffix} files"
        raise Error(
            f"the target {target.name} reads {reads}, which conflicts with Paddle {paddle.name}; "
            "leave the release out"
        )


def _stored_types(program: Program) -> dict[str, Type | None]:
    return {parameter_name(op): op.results[0].type for op in saved_parameters(program)}
