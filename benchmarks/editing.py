"""Opens and edits one program in pirls and in MLIR's language server."""

import re
from collections.abc import Callable, Iterator
from statistics import median
from typing import NamedTuple

from benchmarks.client import PIRLS_SERVER, Document, started
from benchmarks.mlir import as_mlir
from benchmarks.table import Row, Setup, heading

MLIR_SERVER = "mlir-lsp-server-22"
_NEW_OP = (
    '    (%inserted) = "pd_op.full" () {dtype:float32,place:Place(cpu),shape:[3],stop_gradient:[true],'
    "value:0.375} : () -> tensor<3xf32>"
)
_BRANCH = """\
    (%a) = "pd_op.data" () {dtype:bool,name:"a",place:Place(cpu),shape:[]} : () -> tensor<b>
    (%b) = "pd_op.data" () {dtype:bool,name:"b",place:Place(cpu),shape:[]} : () -> tensor<b>
    (%c) = "pd_op.if" (%a) {} -> tensor<b> {
        () = "cf.yield" (%a) {} : (tensor<b>) ->
    } else {
        () = "cf.yield" (%b) {} : (tensor<b>) ->
    }""".splitlines()
_NAME_VALUE = re.compile(r'name:"[^"]*')


class Edit(NamedTuple):
    title: str
    first: int
    end: int
    lines: list[str]
    error_line: int | None = None
    target: float | None = 0.1


def editing(setup: Setup) -> Iterator[Row | str]:
    for name in setup.compared:
        lines = setup.program(name).lines()
        edits = _edits(lines)
        ours, theirs = [], []
        for _ in range(setup.repeats):  # in turns, so that a busy moment slows both
            ours.append(_session(PIRLS_SERVER, f"{name}.pir", lines, edits, str))
            theirs.append(_session((MLIR_SERVER,), f"{name}.mlir", lines, edits, as_mlir))
        opening, *changes, memory = zip(_medians(ours), _medians(theirs), strict=True)
        yield heading(f"{name}, {len(lines) - 2:,} ops, against {MLIR_SERVER}")
        yield Row("Open", *opening, 3 if name == "vision" else 1.5)
        for edit, seconds in zip(edits, changes, strict=True):
            yield Row(edit.title, *seconds, edit.target)
        yield Row("Peak memory", *memory, 1.5, "MB")


def reworded(line: str, suffix: str) -> str:
    """With a longer `name`, `parameter_name` or `struct_name`, so that no server has seen the line before."""
    return _NAME_VALUE.sub(rf"\g<0>{suffix}", line, count=1)


def named_op(lines: list[str], start: int) -> int:
    """The first line from there that `reworded` changes."""
    return next(index for index in range(start, len(lines)) if _NAME_VALUE.search(lines[index]))


def _edits(lines: list[str]) -> list[Edit]:
    top, value, use = _first_used_value(lines)
    middle = named_op(lines, len(lines) // 2)
    return [
        Edit("Edit near the top, making an error", top, top + 1, [lines[top].replace(value, "%gone")], use),
        Edit("Edit near the top, mending it", top, top + 1, [reworded(lines[top], "_mended")]),
        Edit("Edit in the middle", middle, middle + 1, [reworded(lines[middle], "_edited")]),
        Edit("Insert near the top", top, top, [_NEW_OP]),
        Edit("Delete near the top", top, top + 1, []),
        Edit("Insert a comment after the program", len(lines), len(lines), ["// the end"]),
        Edit("Edit the line of the first brace", 0, 1, ["{ // the start"]),
        Edit("Insert a header and an `if`", 0, 1, ["// pir version=4", "{", *_BRANCH], target=None),
        Edit("Edit the condition of the `if`", 4, 5, [_BRANCH[2].replace("%a", "%b")]),
        Edit("Edit the brace that closes the `if`", 8, 9, [f"{_BRANCH[-1]} // the branch"]),
        Edit("Edit the header, keeping its meaning", 0, 1, ["// pir version=4 trainable=true"]),
    ]


def _first_used_value(lines: list[str]) -> tuple[int, str, int]:
    """The line that defines it, its name, and the line of its first use."""
    return next(
        (index, value, use)
        for index, line in enumerate(lines)
        for value in re.findall(r"^ *\((%\d+)\)", line)
        for use in range(index + 1, len(lines))
        if f"{value}," in lines[use] or f"{value})" in lines[use]
    )


def _session(
    server: tuple[str, ...], name: str, lines: list[str], edits: list[Edit], spell: Callable[[str], str]
) -> list[float]:
    """The seconds to open and for each edit, then the peak memory."""
    text = "".join(f"{spell(line)}\n" for line in lines)
    with started(*server) as (client, _):
        document = Document(client, name, text)
        figures = [document.diagnostics()]
        for edit in edits:
            document.replace(edit.first, edit.end, "".join(f"{spell(line)}\n" for line in edit.lines))
            figures.append(document.diagnostics(error_line=edit.error_line))
        return [*figures, client.megabytes(peak=True)]


def _medians(sessions: list[list[float]]) -> list[float]:
    return [median(samples) for samples in zip(*sessions, strict=True)]
