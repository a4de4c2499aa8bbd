"""Arguments that several commands take."""

import argparse
import os
import re
import sys
from collections.abc import Callable

from pirls.cli.console import complain, write_document
from pirls.dialects.releases import RELEASES, Release, release_named
from pirls.targets.known import OPSETS, TARGETS


def release(name: str) -> Release:
    if found := release_named(name):
        return found
    known = ", ".join(known.name for known in RELEASES)
    raise argparse.ArgumentTypeError(f"unknown Paddle release {name!r} (choose from {known})")


def comma_separated(text: str) -> list[str]:
    if names := text.replace(",", " ").split():
        return names
    raise argparse.ArgumentTypeError("expected a name, or several with commas between them")


def whole_number(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"expected a whole number from {least} up, not {text!r}")
        return int(text)

    return read


def releases(text: str) -> list[Release]:
    return list(map(release, comma_separated(text)))


def named_shape(text: str) -> tuple[str, tuple[int, ...]]:
    """`x=1,3,-1`, or with brackets as `info` prints it. `x=` is a scalar."""
    name, _, shape = text.rpartition("=")
    listed = shape.strip().removeprefix("[").removesuffix("]")
    dims = [dim.strip() for dim in listed.split(",")] if listed else []
    if not name or not all(re.fullmatch(r"-1|[0-9]{1,18}", dim) for dim in dims):
        raise argparse.ArgumentTypeError(
            f"expected an input's name and its dims, such as x=1,3,224,224 (-1 is dynamic), not {text!r}"
        )
    return name, tuple(map(int, dims))


def add_target(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--paddle", type=release, metavar="X.Y", help="the target Paddle release (default: the input's)"
    )


def add_runtime(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument("--target", choices=TARGETS, metavar="T", help=f"{purpose}: {', '.join(TARGETS)}")


def add_opset(parser: argparse.ArgumentParser) -> None:
    help = f"for ONNX: from {OPSETS[0]} to {OPSETS[-1]} (default: {TARGETS['onnx'].opset})"
    parser.add_argument("--opset", type=int, metavar="N", help=help)


def add_program(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--program",
        metavar="N|PASS",
        help="in a log: the program with this number, or the dump after this pass",
    )


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a file, a folder, a wildcard, or - for standard input"
    )
    parser.add_argument(
        "--force-exclude", action="store_true", help="skip a named file that is excluded or is not PIR"
    )


def _expanded(path: str) -> list[str]:
    """Windows's shells pass a wildcard on as it is. One without a match stays, so that reading it fails."""
    if path == "-" or os.path.lexists(path):
        return [path]
    from glob import glob

    return sorted(glob(path, recursive=True)) or [path]


def input_files(arguments: argparse.Namespace) -> list[str]:
    """The files that the arguments of `add_paths` stand for."""
    from pirls.models.discovery import discover, is_wanted

    files = []
    for path in (match for given in arguments.paths for match in _expanded(given)):
        if arguments.force_exclude and path != "-" and not is_wanted(path):
            continue
        found = [path] if path == "-" else discover(path)
        if not found:
            complain(f"there are no PIR files in {path}", "warning")
        files += found
    return list(dict.fromkeys(files))


def input_name(path: str) -> str:
    from pirls.documents.files import STDIN_NAME

    return STDIN_NAME if path == "-" else path


def input_bytes(path: str) -> bytes:
    from pirls.documents.files import read_bytes, read_stdin

    return read_stdin() if path == "-" else read_bytes(path)


def read_input(path: str) -> str:
    from pirls.documents.decoding import decode

    return decode(input_bytes(path), input_name(path))


def write_back(path: str, data: bytes) -> None:
    """Replaces an input's content. That of standard input goes to standard output."""
    from pirls.documents.decoding import decode
    from pirls.documents.files import write_bytes

    if path != "-":
        write_bytes(path, data)
    elif sys.stdout.isatty():
        write_document(decode(data, input_name(path)))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
