"""Convert a program between text and JSON, or for another Paddle release or runtime."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pirls.cli.arguments import add_program, add_runtime, add_target, input_name, read_input, release
from pirls.cli.console import complain, hint_compare, painter, write_document
from pirls.cli.reports import full

if TYPE_CHECKING:
    from pirls.base.findings import Error, Finding
    from pirls.documents.document import Form
    from pirls.ir.program import Program
    from pirls.targets.known import Target

_MOST_ERRORS_SHOWN = 20
_COMPARE_OPTIONS = {
    "paddle2": "--python PYTHON_WITH_PADDLE_3 --python PYTHON_WITH_PADDLE_2",
    **{name: f"--runtime paddle --runtime {name}" for name in ("lite", "openvino", "onednn")},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", metavar="IN", help="a file of text or JSON, a model's folder, or - for standard input"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        default="-",
        help="the file to write, or a folder if weights go with it (default: standard output)",
    )
    parser.add_argument(
        "--to",
        choices=["json", "text"],
        help="the form to write (default: what OUT's extension says, else the other form than IN's)",
    )
    add_program(parser)
    add_target(parser)
    add_runtime(parser, "write the model and its weights for this runtime")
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
    parser.add_argument("--with-weights", action="store_true", help="also write IN's weights beside OUT")


def run(arguments: argparse.Namespace) -> int:
    from pirls.base.findings import Error
    from pirls.documents.config.configuration import options_for
    from pirls.documents.conversion import convert
    from pirls.documents.document import Document
    from pirls.documents.files import MODEL_NAME, model_file
    from pirls.documents.logs.contents import choose_dump
    from pirls.models.replacing import parameter_change
    from pirls.targets.known import target_for

    arguments.input = model_file(arguments.input)
    if target := target_for(arguments.target, arguments.output):
        return _deploy(arguments, target)
    name, given = input_name(arguments.input), arguments.output
    if arguments.with_weights and given != "-":
        from pirls.models.saving import destination

        arguments.output = destination(given)
    if arguments.output != "-" and os.path.isdir(arguments.output):
        example = os.path.join(arguments.output, MODEL_NAME)
        raise Error(f"cannot write {arguments.output}: it is a folder; name a file, such as {example}")
    if arguments.with_weights and "-" in (arguments.input, arguments.output):
        raise Error("--with-weights needs files, since weights lie beside a model; name IN and -o OUT")
    options = options_for(arguments.input, paddle=arguments.paddle, from_paddle=arguments.from_paddle)
    lines: Sequence[str] = ()
    try:
        document = Document(read_input(arguments.input), options)
        lines = document.source.lines
        to = _output_form(arguments, document.source.form)
        dump = choose_dump(document, name, arguments.program)
        converted = convert(
            document,
            name,
            to=to,
            paddle=options.paddle,
            style=arguments.style,
            indent=arguments.indent,
            dump=dump,
            destination=arguments.output,
        )
    except Error as error:
        return _refuse(name, error, lines)
    _show(name, converted.warnings, lines)
    replaces_model = to == "json" and arguments.output != "-" and not arguments.with_weights
    if replaces_model and (change := parameter_change(dump.program, arguments.output)):
        complain(f"{arguments.output}: {change}", "warning")
    if arguments.with_weights:
        _write_with_weights(
            dump.program,
            converted.text,
            arguments.input,
            arguments.output,
            is_in_folder=given != arguments.output,
        )
        if arguments.paddle:
            pythons = ("--python", "PYTHON", "--python", f"PYTHON_WITH_PADDLE_{arguments.paddle.name}")
            hint_compare(arguments.input, arguments.output, *pythons)
    else:
        _write(arguments.output, converted.text)
    if (
        replaces_model
        and options.paddle
        and (advice := _weights_advice(dump.program, name, arguments.output))
    ):
        complain(advice, "hint")
    if arguments.paddle and to == "text" and not _asked_form(arguments) and arguments.style == "exact":
        complain("this is text, which Paddle cannot load; for a model, use -o NAME.json or --to json", "hint")
    return 0


def _refuse(name: str, error: Error, lines: Sequence[str], most: int = _MOST_ERRORS_SHOWN) -> int:
    if not error.findings:
        raise error
    _show(name, error.findings[:most], lines)
    hidden = len(error.findings) - most
    rest = f" (and has {hidden:,} more errors)" if hidden > 0 else ""
    complain(f"{name} could not be converted{rest}; nothing was written")
    return 1


def _deploy(arguments: argparse.Namespace, target: Target) -> int:
    from pirls.base.findings import Error
    from pirls.models.deploying import save_for
    from pirls.models.opening import open_file, untargeted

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
    name = input_name(arguments.input)
    lines: Sequence[str] = ()
    try:
        opened = open_file(
            arguments.input, lambda path: untargeted(path)._replace(from_paddle=arguments.from_paddle)
        )
        lines = opened.document.source.lines
        deployed = save_for(opened.model(arguments.program), arguments.output, target, arguments.paddle)
    except Error as error:
        return _refuse(name, error, lines, len(error.findings))
    _show(name, deployed.warnings, lines)
    if deployed.advice:
        complain(deployed.advice, "warning")
    hint_compare(arguments.input, deployed.path, *_COMPARE_OPTIONS.get(target.name, "").split())
    return 0


def _write_with_weights(program: Program, text: str, source: str, output: str, *, is_in_folder: bool) -> None:
    from pirls.models.binding import Binding
    from pirls.models.replacing import parameter_change
    from pirls.models.saving import write_model

    binding = Binding(program, source)
    for op in binding.stored_ops():
        binding.weight_of(op)  # they were asked for, so a model without them is an error
    # The JSON beside a text is the only witness to a parameter that was renamed by hand.
    exported = os.path.splitext(source)[0] + ".json"
    if exported != source and (change := parameter_change(program, exported)):
        complain(f"{source}: {change}", "warning")
    write_model(text, binding, output, makes_folder=is_in_folder)


def _weights_advice(program: Program, source: str, output: str) -> str | None:
    """Paddle finds a model's weights by the model's name and folder."""
    from pirls.models.parameters import saved_variables

    old, new = (os.path.splitext(path)[0] + ".pdiparams" for path in (source, output))
    if os.path.realpath(old) == os.path.realpath(new) or not saved_variables(program):
        return None
    weights = old if os.path.exists(old) else "the model's .pdiparams file"
    return f"the weights are unchanged; copy {weights} to {new}"


def _asked_form(arguments: argparse.Namespace) -> Form | None:
    from pirls.documents.files import FORM_OF_SUFFIX

    return arguments.to or FORM_OF_SUFFIX.get(os.path.splitext(arguments.output)[1].lower())


def _output_form(arguments: argparse.Namespace, source: Form) -> Form:
    from pirls.base.findings import Error

    other: Form = "text" if source == "json" else "json"
    if arguments.style == "brief":
        _require_readers_file(arguments)
        other = "text"
    form = _asked_form(arguments) or other
    if form == "text" and arguments.indent:
        raise Error("--indent is for JSON, but the output would be text; use --to json")
    if form == "json" and arguments.style != "exact":
        raise Error(f"--style {arguments.style} is for text, but the output would be JSON; use --to text")
    return form


def _require_readers_file(arguments: argparse.Namespace) -> None:
    from pirls.base.findings import Error

    if arguments.output.lower().endswith((".pir", ".json")):
        raise Error(f"--style brief cannot be read back, so {arguments.output} would be no model; use a .txt")
    if arguments.with_weights:
        raise Error("--style brief cannot be read back, so it has no use for --with-weights")


def _show(name: str, findings: list[Finding], lines: Sequence[str]) -> None:
    from pirls.models.checking import Checked

    sys.stderr.writelines(full([Checked(name, findings, lines)], painter(sys.stderr)))


def _write(path: str, text: str) -> None:
    from pirls.documents.files import write_text

    if path != "-":
        write_text(path, text)
        return
    write_document(text)
    if sys.stdout.isatty() and not text.endswith("\n"):  # Paddle's JSON ends without one
        print()
