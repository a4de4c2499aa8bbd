"""`pirls format` lays out text, and counts the files that changed."""

import argparse
import sys
from collections import Counter

from pirls.base.collector import collection_paused
from pirls.base.findings import Error, in_file
from pirls.base.spans import apply_edits
from pirls.base.wording import counted, visible
from pirls.cli.console import USAGE_ERROR, complain
from pirls.cli.inputs import add_paths, input_bytes, input_files, input_name, write_back
from pirls.documents.config.configuration import options_for
from pirls.documents.decoding import decode, encoded_like
from pirls.documents.document import form_of
from pirls.text.edits.formatting import format_edits, obstacles
from pirls.text.source import TextSource


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if a file would change")


def run(arguments: argparse.Namespace) -> int:
    tally: Counter[str] = Counter()
    status = 0
    for path in input_files(arguments):
        if path.endswith(".pdiparams") and path not in arguments.paths:  # listed for `check` to report
            continue
        try:
            tally[_format(path, arguments.check)] += 1
        except Error as error:
            complain(str(error))
            for finding in error.findings:
                if str(finding) != str(error):
                    print(visible(str(finding)), file=sys.stderr)
            status = max(status, 1 if error.findings else USAGE_ERROR)
    if tally and arguments.paths != ["-"]:
        sys.stdout.flush()
        print(", ".join(f"{counted(n, 'file')} {what}" for what, n in tally.items()) + ".", file=sys.stderr)
    return max(status, int("would change" in tally))


def _format(path: str, check: bool) -> str:
    """Returns what became of the file."""
    name = input_name(path)
    before = after = input_bytes(path)
    try:
        text = decode(before, name)
        is_json = form_of(text) == "json"
        # No setting changes the layout, but a fault in the configuration is still reported.
        options = options_for(path)
        if not is_json:
            after = encoded_like(before, text, _formatted(text, name, options.is_pir_file), name)
    finally:
        if path == "-" and not check:  # an editor that filters its buffer must get it back
            write_back(path, after)
    if after == before:
        return "skipped as JSON" if is_json else "unchanged"
    if check:
        print(f"would format {visible(name)}")
        return "would change"
    if path != "-":
        write_back(path, after)
    return "formatted"


def _formatted(text: str, name: str, is_pir_file: bool) -> str:
    with collection_paused():
        source = TextSource(text, is_pir_file=is_pir_file)
    if errors := obstacles(source):
        raise Error(f"{name} has errors, so it is left as it is", [in_file(name, error) for error in errors])
    return apply_edits(text, format_edits(source))
