"""The files that a command is given, among which `-` is standard input."""

import argparse
import os
import sys
from glob import glob

from pirls.cli.console import complain, write_document
from pirls.documents.decoding import decode
from pirls.documents.files import STDIN_NAME, read_bytes, read_stdin, write_bytes
from pirls.models.discovery import discover, is_wanted


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a file, a folder, a wildcard, or - for standard input"
    )
    parser.add_argument(
        "--force-exclude", action="store_true", help="skip a named file that is excluded or is not PIR"
    )


def _matching(path: str) -> list[str]:
    """Windows's shells pass a wildcard on as it is. One without a match stays, so that reading it fails."""
    if path == "-" or os.path.lexists(path):
        return [path]
    return sorted(glob(path, recursive=True)) or [path]


def input_files(arguments: argparse.Namespace) -> list[str]:
    """The files that the arguments of `add_paths` stand for."""
    files = []
    for path in (match for given in arguments.paths for match in _matching(given)):
        if arguments.force_exclude and path != "-" and not is_wanted(path):
            continue
        found = [path] if path == "-" else discover(path)
        if not found:
            complain(f"there are no PIR files in {path}", "warning")
        files += found
    return list(dict.fromkeys(files))


def input_name(path: str) -> str:
    return STDIN_NAME if path == "-" else path


def input_bytes(path: str) -> bytes:
    return read_stdin() if path == "-" else read_bytes(path)


def read_input(path: str) -> str:
    return decode(input_bytes(path), input_name(path))


def write_back(path: str, data: bytes) -> None:
    """Replaces an input's content. That of standard input goes to standard output."""
    if path != "-":
        write_bytes(path, data)
    elif sys.stdout.isatty():
        write_document(decode(data, input_name(path)))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
