"""`pirls declare` prints the TOML that declares the ops which pirls does not know."""

import argparse

from pirls.cli.console import complain, write_document
from pirls.documents.config.configuration import configuration_of
from pirls.documents.config.inferred_declarations import draft
from pirls.documents.conversion import all_programs
from pirls.documents.files import model_file
from pirls.models.opening import open_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a JSON model or a text that uses the ops, or - for standard input"
    )


def run(arguments: argparse.Namespace) -> int:
    arguments.model = model_file(arguments.model)
    configuration = configuration_of(arguments.model)
    document, name, *_ = open_file(arguments.model, lambda _: configuration.options)
    all_programs(document, name)  # a draft from half a model would mislead
    is_shared = configuration.path is not None and configuration.path.name == "pyproject.toml"
    toml, warnings = draft(document, "tool.pirls." if is_shared else "")
    for warning in warnings:
        complain(f"{name}: {warning}", "warning")
    # The blank line keeps `>> pirls.toml` valid when that file's last line has no end.
    write_document(toml and "\n" + toml)
    return 0
