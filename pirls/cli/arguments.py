"""Arguments that several commands take."""

import argparse

from pirls.cli.console import complain
from pirls.dialects.releases import RELEASES, Release, release_named


def release(name: str) -> Release:
    if found := release_named(name):
        return found
    known = ", ".join(known.name for known in RELEASES)
    raise argparse.ArgumentTypeError(f"unknown Paddle release {name!r} (choose from {known})")


def add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--paddle", type=release, metavar="X.Y", help="the target Paddle release (default: the input's)"
    )


def add_program(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--program",
        metavar="N|PASS",
        help="in a log: the program with this number, or the dump after this pass",
    )


def input_files(paths: list[str]) -> list[str]:
    from pirls.project.files import discover

    files = []
    for path in paths:
        found = [path] if path == "-" else discover(path)
        if not found:
            complain(f"there are no PIR files in {path}", "warning")
        files += found
    return list(dict.fromkeys(files))


def input_name(path: str) -> str:
    from pirls.project.files import STDIN_NAME

    return STDIN_NAME if path == "-" else path


def read_input(path: str, *, keep_mark: bool = False) -> str:
    from pirls.project.files import read_stdin, read_text

    return read_stdin(keep_mark=keep_mark) if path == "-" else read_text(path, keep_mark=keep_mark)
