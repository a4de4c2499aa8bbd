"""`pirls find` prints the matches of a pattern, or else the nearest miss."""

import argparse
import json
import sys

from pirls.base.wording import counted, visible
from pirls.cli.arguments import add_output_format, add_program, whole_number
from pirls.cli.console import complain
from pirls.documents.logs.contents import choose_dump, some_dumps
from pirls.documents.places import Places
from pirls.models.opening import open_file
from pirls.query.matching import Search, require_known_ops
from pirls.query.patterns import parse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "In a pattern, _ is anything, $name captures a value, a|b is either, [a, b] is a list of tensors, "
        "and {axis=1, dtype=float32, shape=[_, 3], users>1} after any of them sets conditions."
    )
    parser.add_argument(
        "pattern",
        metavar="PATTERN",
        help="ops with their operands, in single quotes (double ones in cmd.exe)",
    )
    parser.add_argument(
        "file", metavar="FILE", help="text, JSON, a log, a model's folder, or - for standard input"
    )
    parser.add_argument(
        "--count", type=whole_number(0), metavar="N", help="exit 1 unless there are exactly N matches"
    )
    add_program(parser)
    add_output_format(parser)


def run(arguments: argparse.Namespace) -> int:
    pattern = parse(arguments.pattern)
    document, path, *_ = open_file(arguments.file)
    dumps = (
        [choose_dump(document, path, arguments.program)] if arguments.program else some_dumps(document, path)
    )
    require_known_ops(pattern, [dump.program for dump in dumps])
    found, misses = [], []
    for dump in dumps:
        if unread := [
            each
            for each in document.source.errors()
            if each.span.line in dump.lines and each.severity == "error"
        ]:
            complain(
                f"{path}:{unread[0].span.line + 1}: {unread[0].message}; matches may be missing", "warning"
            )
        search = Search(pattern, dump.program)
        misses += [(search.nearest, dump.program)] if search.nearest else []
        if not search.matches:
            continue
        places = Places(document, dump.program, path)
        if arguments.output_format == "text" and len(dumps) > 1:
            print(visible(f"// program {dump.number}: {dump.title}".removesuffix(": ")))
        for op, captures in search.matches:
            line, column = places.position(op)
            labels = {name: places.name(value) for name, value in captures.items()}
            found.append(
                {
                    "path": path,
                    "program": dump.number,
                    "line": line,
                    "column": column,
                    "op": op.name,
                    "captures": labels,
                }
            )
            if arguments.output_format == "text":
                print(places.of(op))
                sys.stdout.writelines(
                    f"    ${name} = {visible(places.operand(value))}\n" for name, value in captures.items()
                )
    if arguments.output_format == "json":
        print(json.dumps(found, indent=2))
    sys.stdout.flush()
    if len(found) == arguments.count or (arguments.count is None and found):
        print(counted(len(found), "match", "matches"), file=sys.stderr)
        return 0
    wanted = "" if arguments.count is None else f", but --count is {arguments.count:,}"
    complain(f"{counted(len(found), 'match', 'matches')}{wanted}")
    if misses:
        miss, program = max(misses, key=lambda each: each[0].progress)
        print(
            f"  nearest miss: {Places(document, program, path).of(miss.op)}\n    {visible(miss.reason)}",
            file=sys.stderr,
        )
    elif not found:
        print("  no op has the name that the pattern starts with", file=sys.stderr)
    return 1
