"""Arguments that several commands take."""

import argparse
import math
import re
from collections.abc import Callable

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


def not_negative(text: str) -> float:
    try:
        if 0 <= (number := float(text)) < math.inf:
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number from 0 up, not {text!r}")


def _seconds(text: str) -> float:
    if number := not_negative(text):
        return min(number, 1e6)  # a longer wait overflows the system's timers
    raise argparse.ArgumentTypeError("expected a number of seconds above 0")


def pair(example: str) -> Callable[[str], tuple[str, str]]:
    """Reads `LEFT=RIGHT`."""

    def read(text: str) -> tuple[str, str]:
        left, _, right = text.partition("=")
        if not left or not right:
            raise argparse.ArgumentTypeError(f"expected {example}, not {text!r}")
        return left, right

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


def add_release(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--paddle", type=release, metavar="X.Y", help="the Paddle release to write for (default: the input's)"
    )


def add_target(parser: argparse.ArgumentParser, purpose: str) -> None:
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


def add_output_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output-format",
        choices=["text", "json"],
        default="text",
        help="text is for people, and json for scripts (default: text)",
    )


def add_python(parser: argparse.ArgumentParser, action: str = "store", needs: str = "the runtime") -> None:
    parser.add_argument(
        "--python",
        action=action,
        metavar="EXE",
        help=f"a Python that has {needs} (default: the one that runs pirls, then the one on PATH)",
    )
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=300,
        metavar="SECONDS",
        help="the limit of each run (default: 300)",
    )
