from pathlib import Path
from random import Random

import pytest

from pirls.dialects.releases import NEWEST
from pirls.ir.findings import Error, Span
from pirls.project.conversion import convert
from pirls.project.document import Document, Options

PAIRS = Path(__file__).parents[1] / "data" / "pairs" / "3.3.1"
OPTIONS = Options(from_paddle=NEWEST)
TYPED = [
    "",
    "",
    "1",
    "%",
    "%3",
    '"',
    "{",
    "}",
    "(",
    ")",
    ",",
    " ",
    "\n",
    "//",
    "x",
    "-",
    "...",
    "\n}\n",
    "卷🙂",
]


def text_of(name):
    if not name.endswith("log"):
        return (PAIRS / f"{name}.pir").read_text("utf-8")
    lines = (PAIRS.parents[1] / "logs" / "cond.log").read_text("utf-8").split("\n")
    return "\n".join(("" if name == "log" else "41: ") + line for line in lines)


def random_edit(random, lines):
    line = random.randrange(len(lines))
    match random.choice(["type", "type", "digit", "digit", "delete", "copy"]):
        case "delete":
            return Span(line, 0, line + 1, 0), ""
        case "copy":
            return Span(line, 0, line, 0), random.choice(lines) + "\n"
        case "digit" if digits := [column for column, c in enumerate(lines[line]) if c.isdigit()]:
            column = random.choice(digits)
            return Span(line, column, line, column + 1), random.choice("0123456789")
    column = random.randint(0, len(lines[line]))
    return Span(line, column, line, min(column + random.choice((0, 1, 4)), len(lines[line]))), random.choice(
        TYPED
    )


def state(document):
    try:
        written = convert(document, "input", to="json").text
    except Error as error:
        written = error.findings
    return document.diagnostics(), written, [program.fragment for program in document.source.programs]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("name", ["branches", "decode_loop", "strings", "lenet", "log", "prefixed log"])
def test_an_edited_document_equals_a_fresh_one(name, seed):
    random = Random(seed)
    document = Document(text_of(name), OPTIONS)
    for _ in range(12):
        before = list(document.source.lines)
        span, text = random_edit(random, before)
        document.edit(span, text)
        assert state(document) == state(Document("\n".join(document.source.lines), OPTIONS, "text")), (
            span,
            text,
        )
        # Undoing most edits keeps the program whole enough for the next to be spliced in.
        if random.random() < 0.6:
            lines = document.source.lines
            stop = span.line + len(lines) - len(before)
            if span.line <= stop < len(lines):
                document.edit(Span(span.line, 0, stop, len(lines[stop])), before[span.line])
                assert state(document) == state(Document("\n".join(lines), OPTIONS, "text")), (span, text)
