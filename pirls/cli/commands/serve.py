"""`pirls serve` starts the language server."""

import argparse

from pirls.server.main import serve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="has no effect; some editors pass it")


def run(arguments: argparse.Namespace) -> int:
    return serve()
