"""Fix a model's shapes, cut it, rename its parts or slim it, and write it with its weights."""

import argparse
import sys

from pirls.cli.arguments import add_opset, add_target, named_shape
from pirls.cli.console import complain, hint_compare, painter
from pirls.cli.reports import concise, full

_MOST_ERRORS_SHOWN = 20


def _pair(text: str, example: str = "a name and a value, such as boxes=%12") -> tuple[str, str]:
    left, _, right = text.partition("=")
    if not left or not right:
        raise argparse.ArgumentTypeError(f"expected {example}, not {text!r}")
    return left, right


def _renaming(text: str) -> tuple[str, str]:
    return _pair(text, "the old name and the new one, such as x=image")


def _optionally_named(text: str) -> tuple[str | None, str]:
    return _pair(text) if "=" in text else (None, text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A VALUE is the name of an input, an output or a parameter, %N as in the model's text, "
        "or a bare N for an id in JSON. Options that take a value can be repeated."
    )
    parser.add_argument("model", metavar="MODEL", help="a file of JSON or text, or a model's folder")
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        required=True,
        help="a .json, .pir, .onnx or .pdmodel file, or a folder",
    )
    for option, kind, metavar, help in (
        ("--shape", named_shape, "NAME=D,D,...", "set an input's shape; -1 is a dynamic dim"),
        (
            "--outputs",
            _optionally_named,
            "[NAME=]VALUE",
            "replace the outputs, and drop what they do not need",
        ),
        ("--add-outputs", _optionally_named, "[NAME=]VALUE", "add an output"),
        ("--inputs", _pair, "NAME=VALUE", "turn a value into an input, and drop what is no longer needed"),
        ("--rename", _renaming, "OLD=NEW", "rename an input, an output or a parameter"),
    ):
        parser.add_argument(option, type=kind, action="append", default=[], metavar=metavar, help=help)
    parser.add_argument("--prune", action="store_true", help="drop dead ops and unused parameters")
    parser.add_argument(
        "--simplify", action="store_true", help="fold shapes, remove ops that do nothing, and prune"
    )
    add_target(parser)
    add_opset(parser)


def run(arguments: argparse.Namespace) -> int:
    from pirls.base.findings import Checked, Error
    from pirls.models.edit.command import edit_file
    from pirls.models.edit.edits import Edits
    from pirls.models.opening import open_file
    from pirls.targets.known import target_for

    if arguments.output == "-":
        raise Error("cannot write a model and its weights to standard output; name a file or a folder")
    edits = Edits(*(getattr(arguments, option) for option in Edits._fields))
    opened = open_file(arguments.model)
    try:
        report = edit_file(opened.sole_model(), arguments.output, edits, arguments.paddle, arguments.opset)
    except Error as error:
        if not error.findings:
            raise
        source = opened.document.source
        shown = Checked(opened.name, error.findings[:_MOST_ERRORS_SHOWN], source.lines)
        sys.stderr.writelines((full if source.form == "text" else concise)([shown], painter(sys.stderr)))
        hidden = len(error.findings) - _MOST_ERRORS_SHOWN
        rest = f" ({hidden:,} more errors are not shown)" if hidden > 0 else ""
        complain(f"{opened.name} could not be edited{rest}; nothing was written")
        return 1
    print(report, flush=True)
    for warning in report.warnings:
        complain(warning, "warning")
    if not (edits.outputs or edits.inputs):
        target = target_for(None, report.path)
        hint_compare(opened.name, report.path, *(target.compare.split() if target else ()))
    return 0
