"""`pirls explain` prints what a hover would say of a name."""

import argparse
import re

from pirls.base.wording import visible
from pirls.cli.arguments import release
from pirls.dialects.op_table import op_table
from pirls.dialects.releases import NEWEST
from pirls.documents.config.configuration import options_for
from pirls.ide.description import as_plain_text
from pirls.ide.explanation import explain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", metavar="NAME", help="such as undefined-value, conv2d, pd_op.conv2d, 0.t_dtensor or 0.a_i32"
    )
    parser.add_argument(
        "--paddle",
        type=release,
        metavar="X.Y",
        help="the Paddle release (default: the configured one, or else the newest)",
    )


def run(arguments: argparse.Namespace) -> int:
    options = options_for(None, paddle=arguments.paddle)
    description = explain(arguments.name, op_table(options.paddle or NEWEST, options.declarations))
    for line in as_plain_text(description).split("\n"):
        print(visible(re.sub(r"^\*\*(.+?)\*\*", r"\1", line)))  # a title, in Markdown's bold
    return 0
