"""Run the language server on standard input and output."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="has no effect; some editors pass it")


def run(arguments: argparse.Namespace) -> int:
    from pirls.server.main import serve

    return serve()
