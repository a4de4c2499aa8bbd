"""`pirls edit` turns its options into `Edits`, and prints what they changed."""

import argparse

from pirls.base.findings import Checked, Error
from pirls.cli.arguments import add_opset, add_release, named_shape, pair
from pirls.cli.console import complain
from pirls.cli.reports import hint_compare, refuse
from pirls.models.contents import Format
from pirls.models.edit.command import edit_file
from pirls.models.edit.edits import Edits
from pirls.models.edit.report import Report
from pirls.models.opening import open_file
from pirls.targets.known import target_for

_named_value = pair("a name and a value, such as boxes=%12")
_renaming = pair("the old name and the new one, such as x=image")


def _optionally_named(text: str) -> tuple[str | None, str]:
    return _named_value(text) if "=" in text else (None, text)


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
        (
            "--inputs",
            _named_value,
            "NAME=VALUE",
            "turn a value into an input, and drop what is no longer needed",
        ),
        ("--rename", _renaming, "OLD=NEW", "rename an input, an output or a parameter"),
    ):
        parser.add_argument(option, type=kind, action="append", default=[], metavar=metavar, help=help)
    parser.add_argument("--prune", action="store_true", help="drop dead ops and unused parameters")
    parser.add_argument(
        "--simplify", action="store_true", help="fold shapes, remove ops that do nothing, and prune"
    )
    add_release(parser)
    add_opset(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.output == "-":
        raise Error("cannot write a model and its weights to standard output; name a file or a folder")
    edits = Edits(*(getattr(arguments, option) for option in Edits._fields))
    format = Format(arguments.paddle, opset=arguments.opset)
    opened = open_file(arguments.model)
    try:
        report = edit_file(opened.sole_model(), arguments.output, edits, format)
    except Error as error:
        if not error.findings:
            raise
        source = opened.document.source
        lines = source.lines if source.form == "text" else ()
        return refuse(Checked(opened.name, error.findings, lines), "edited")
    print(report, flush=True)
    for warning in report.warnings:
        complain(warning, "warning")
    if not (edits.outputs or edits.inputs or _takes_other_shapes(report)):
        target = target_for(None, report.path)
        hint_compare(opened.name, report.path, *(target.compare.split() if target else ()))
    return 0


def _takes_other_shapes(report: Report) -> bool:
    """Whether no feed suits both the model and what was made of it."""
    pairs = zip(report.before.inputs.values(), report.after.inputs.values(), strict=False)
    dims = (each for old, new in pairs if old and new for each in zip(old[1], new[1], strict=False))
    return any(old != new and min(old, new) >= 0 for old, new in dims)
