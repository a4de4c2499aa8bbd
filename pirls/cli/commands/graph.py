"""`pirls graph` draws a program as DOT, which Graphviz can turn into SVG."""

import argparse
import subprocess
import sys

from pirls.analysis.layers import DEFAULT_DEPTH
from pirls.base.findings import Error
from pirls.base.wording import shortened
from pirls.cli.arguments import add_program, whole_number
from pirls.documents.config.configuration import options_for
from pirls.documents.document import Document, labels_of
from pirls.documents.files import write_text
from pirls.documents.logs.contents import choose
from pirls.documents.shapes import shapes_in
from pirls.graph.dot import as_dot, neighbourhood, without_layers
from pirls.graph.inlining import Inlining, own_name
from pirls.graph.picture import picture_of
from pirls.ir.operations import Operation, Value
from pirls.ir.program import Program
from pirls.models.destinations import refuse_to_replace_a_model
from pirls.models.opening import open_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", metavar="IN", help="a file of text or JSON, a model's folder, or - for standard input"
    )
    parser.add_argument(
        "-o", "--output", metavar="OUT", default="-", help="the file to write (default: standard output)"
    )
    parser.add_argument(
        "--to", choices=["dot", "svg"], help="svg needs Graphviz (default: svg if OUT ends in .svg, else dot)"
    )
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--layers", action="store_true", help="group the ops by layer, as the model view does")
    part.add_argument(
        "--around",
        metavar="VALUE",
        help="draw only the neighbourhood of a value such as %%12, or of a named input, output or parameter",
    )
    parser.add_argument(
        "--depth",
        type=whole_number(0),
        metavar="N",
        help="steps each way from --around (default: 3), or levels of --layers (default: 2)",
    )
    add_program(parser)


def run(arguments: argparse.Namespace) -> int:
    refuse_to_replace_a_model(arguments.output, "name a .dot or .svg file")
    form = _output_form(arguments)
    document, name, *_ = open_file(arguments.input, options_for)
    program = choose(document, name, arguments.program)
    text = _dot(document, program, name, arguments)
    if form == "svg":
        text = _as_svg(text)
    if arguments.output == "-":
        sys.stdout.write(text)
    else:
        write_text(arguments.output, text)
    return 0


def _dot(document: Document, program: Program, name: str, arguments: argparse.Namespace) -> str:
    if arguments.layers and arguments.depth == 0:
        raise Error("--layers needs a --depth of 1 or more")
    labels = labels_of(document, program)
    picture = picture_of(program, document.table(program), labels, shapes_in(document, program))
    if arguments.layers:
        return as_dot(picture, arguments.depth or DEFAULT_DEPTH)
    if arguments.around is None:
        return as_dot(without_layers(picture, labels))
    centres = set(Inlining().shown_ops(_definer(program, labels, arguments.around, name)))
    near = neighbourhood(picture, centres, 3 if arguments.depth is None else arguments.depth)
    return as_dot(without_layers(picture, labels, near), centres=centres)


def _output_form(arguments: argparse.Namespace) -> str:
    output = arguments.output.lower()
    if not arguments.to and output.endswith((".png", ".pdf", ".jpg", ".jpeg")):
        raise Error("pirls writes only DOT and SVG; for another format, pipe it into Graphviz: `| dot -Tpng`")
    return str(arguments.to or ("svg" if output.endswith(".svg") else "dot"))


def _definer(program: Program, labels: dict[Value, str], wanted: str, path: str) -> Operation:
    for value, label in labels.items():
        if label == "%" + wanted.removeprefix("%"):
            return value.op if value.op.block else next(iter(value.uses), value.op)
    if named := next((op for op in program.walk() if wanted and own_name(op) == wanted), None):
        return named
    raise Error(f"{path} has no value, input, output or parameter named {shortened(wanted)}")


def _as_svg(dot: str) -> str:
    try:
        drawn = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, encoding="utf-8")
    except OSError as error:
        raise Error(
            f"SVG needs Graphviz's `dot` ({error.strerror}); install Graphviz, or use --to dot"
        ) from None
    if drawn.returncode:
        raise Error(f"Graphviz could not draw the graph: {drawn.stderr.strip()}")
    return drawn.stdout
