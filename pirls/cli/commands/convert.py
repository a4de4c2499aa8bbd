"""`pirls convert` writes a model in another form, or for another release or runtime."""

import argparse
import os
import sys
from collections.abc import Sequence

from pirls.base.findings import Checked, Error
from pirls.cli.arguments import add_opset, add_program, add_python, add_release, add_target, release
from pirls.cli.console import complain, note, write_document
from pirls.cli.inputs import input_name
from pirls.cli.reports import hint_compare, refuse, show
from pirls.documents.config.configuration import options_for
from pirls.documents.document import Form
from pirls.documents.files import FORM_OF_SUFFIX, model_file
from pirls.models.contents import Format, printed
from pirls.models.destinations import names_folder
from pirls.models.opening import open_file
from pirls.models.saving import old_weights_caution, save
from pirls.targets.known import LEGACY_SUFFIX, Target, require_opset, target_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        metavar="IN",
        help="a file of text or JSON, a .pdmodel, a model's folder, or - for standard input",
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        default="-",
        help="the file or the folder to write (default: standard output)",
    )
    parser.add_argument(
        "--to",
        choices=["json", "text"],
        help="the form to write (default: what OUT's extension says, else the other form than IN's)",
    )
    add_program(parser)
    add_release(parser)
    add_target(parser, "write the model and its weights for this runtime")
    add_opset(parser)
    parser.add_argument(
        "--from-paddle",
        type=release,
        metavar="X.Y",
        help="the release that printed a text (default: its header's, else the one that fits best)",
    )
    parser.add_argument(
        "--style",
        choices=["exact", "paddle", "brief"],
        default="exact",
        help="for text: exact loses nothing, paddle is Paddle's own print, and brief is only for reading "
        "(default: exact)",
    )
    parser.add_argument("--indent", action="store_true", help="for JSON: indent it as Paddle's readable form")
    parser.add_argument(
        "--with-weights",
        action="store_true",
        help="write the weights beside a text too, and fail if there are none",
    )
    add_python(parser, needs="Paddle 3, to translate a .pdmodel")


def run(arguments: argparse.Namespace) -> int:
    arguments.input = model_file(arguments.input)
    name, target = input_name(arguments.input), target_for(arguments.target, arguments.output)
    require_opset(arguments.opset, target)
    _refuse_conflicts(arguments, target)
    options = options_for(arguments.input, paddle=arguments.paddle, from_paddle=arguments.from_paddle)
    lines: Sequence[str] = ()
    try:
        options, legacy = options._replace(paddle=None) if target else options, None
        if arguments.input.lower().endswith(LEGACY_SUFFIX):
            from pirls.runner.translating import mend, translated

            legacy = translated(arguments.input, options, arguments.python, arguments.timeout)
        opened = legacy or open_file(arguments.input, lambda _: options)
        lines = opened.document.source.lines
        form = None if target else _output_form(arguments, opened.document.source.form)
        format = Format(
            arguments.paddle,
            target,
            form,
            arguments.style,
            arguments.indent,
            is_conversion=True,
            needs_weights=arguments.with_weights,
            opset=arguments.opset,
        )
        model = opened.model(arguments.program)
        if legacy:
            mend(model)
        if arguments.output == "-":
            text, warnings = printed(model, format)
            show(Checked(name, warnings, lines))
            _write_out(text)
            cautions = [*filter(None, [old_weights_caution(model)])] if form == "json" else []
        else:
            saved = save(model, arguments.output, format)
            show(Checked(name, saved.warnings, lines))
            cautions = saved.cautions
            for message in saved.notes:
                note(message)
    except Error as error:
        if not error.findings:
            raise
        return refuse(Checked(name, error.findings, lines), "converted", shows_all=bool(target))
    for caution in cautions:
        complain(caution, "warning")
    is_model = arguments.output != "-" and format.brings_weights
    if target or (is_model and (legacy or (arguments.paddle and model.binding.file))):
        hint_compare(arguments.input, saved.path, *_compare_options(arguments, target, bool(legacy)))
    elif arguments.paddle and form == "text" and not _asked_form(arguments) and arguments.style == "exact":
        complain("this is text, which Paddle cannot load; for a model, use -o NAME.json or --to json", "hint")
    return 0


def _compare_options(arguments: argparse.Namespace, target: Target | None, is_legacy: bool) -> list[str]:
    """Words in capitals stand for the Pythons that the user has not named."""
    own = arguments.python or "PYTHON"
    if target:
        options = target.compare.split()
        if not arguments.python:
            return options
        if "--python" in options:
            return [own if word == "PYTHON_WITH_PADDLE_3" else word for word in options]
        other = own if target.is_paddle_3 else f"PYTHON_WITH_{target.name.upper()}"
        return [*options, "--python", own, "--python", other]
    if is_legacy:
        return ["--python", "PYTHON_WITH_PADDLE_2", "--python", own]
    return ["--python", own, "--python", f"PYTHON_WITH_PADDLE_{arguments.paddle.name}"]


def _refuse_conflicts(arguments: argparse.Namespace, target: Target | None) -> None:
    if arguments.with_weights and not target and "-" in (arguments.input, arguments.output):
        raise Error("--with-weights needs files, since weights lie beside a model; name IN and -o OUT")
    if not target:
        return
    conflicts = {
        f"--to {arguments.to}": arguments.to and f".{arguments.to}" != target.suffix,
        f"--style {arguments.style}": arguments.style != "exact",
        "--indent": arguments.indent,
    }
    if flag := next((flag for flag, is_given in conflicts.items() if is_given), None):
        raise Error(f"{flag} conflicts with the target {target.name}, which decides the form; leave it out")
    if arguments.output == "-":
        raise Error(
            f"--target writes a model and its weights, so it needs -o NAME{target.suffix} or a folder"
        )


def _asked_form(arguments: argparse.Namespace) -> Form | None:
    return arguments.to or FORM_OF_SUFFIX.get(os.path.splitext(arguments.output)[1].lower())


def _output_form(arguments: argparse.Namespace, source: Form) -> Form:
    output = arguments.output
    is_folder = output != "-" and names_folder(output)
    is_folder &= arguments.with_weights or os.path.isdir(output) or not os.path.basename(output)
    other: Form = "text" if source == "json" and not is_folder else "json"
    if arguments.style == "brief":
        _refuse_brief_model(arguments)
        other = "text"
    form = _asked_form(arguments) or other
    if form == "text" and arguments.indent:
        raise Error("--indent is for JSON, but the output would be text; use --to json")
    if form == "json" and arguments.style != "exact":
        raise Error(f"--style {arguments.style} is for text, but the output would be JSON; use --to text")
    return form


def _refuse_brief_model(arguments: argparse.Namespace) -> None:
    if arguments.output.lower().endswith((".pir", ".json")):
        raise Error(f"--style brief cannot be read back, so {arguments.output} would be no model; use a .txt")
    if arguments.with_weights:
        raise Error("--style brief cannot be read back, so it has no use for --with-weights")


def _write_out(text: str) -> None:
    write_document(text)
    if sys.stdout.isatty() and not text.endswith("\n"):  # Paddle's JSON ends without one
        print()
