"""The server against itself and against pygls: requests, start-up and memory."""

import sys
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.client import PIRLS_SERVER, Document, started
from benchmarks.editing import named_op, reworded
from benchmarks.programs import renamed
from benchmarks.table import Row, Setup, heading

_EMPTY_SERVER = "from pygls.lsp.server import LanguageServer; LanguageServer('empty', '0').start_io()"
_FEATURES = ("hover", "completion", "definition")
_PLACES = 40
_EDITS = 10_000
_FILES = 6
_FLAT = 1.1  # the growth that still counts as flat memory
_UNBLOCKED = 0.1  # the share of an analysis that a request may wait


def requests(setup: Setup) -> Iterator[Row | str]:
    small, large = setup.program("adamw-small").lines(), setup.program("adamw-x8").lines()
    yield heading(f"Requests at {len(large) - 2:,} ops, against {len(small) - 2:,} ops")
    for feature, ours, peer in zip(_FEATURES, _request_times(large), _request_times(small), strict=True):
        yield Row(feature.capitalize(), ours, peer, 3)


def blocking(setup: Setup) -> Iterator[Row | str]:
    small, large = setup.program("adamw-small").lines(), setup.program("adamw-x8").lines()
    text, here, there = "\n".join(large), _operands(large)[0], _operands(small)[0]
    with started(*PIRLS_SERVER) as (client, _):
        other = Document(client, "other.pir", "\n".join(small))
        other.diagnostics()
        busy = Document(client, "busy.pir", text)
        cancelled = busy.ask("hover", *here, cancel=True)
        hovers = [other.ask("hover", *there)]
        while not busy.is_diagnosed():
            time.sleep(0.05)
            hovers.append(other.ask("hover", *there))
        analysis = busy.diagnostics()
    yield heading(f"While {len(large) - 2:,} ops are first analysed, against that analysis")
    yield Row("Cancelling a hover", cancelled, analysis, _UNBLOCKED)
    yield Row("Hover in another file, median", median(hovers), analysis, _UNBLOCKED)
    yield Row("Hover in another file, slowest", max(hovers), analysis, _UNBLOCKED)
    with started(*PIRLS_SERVER) as (client, _):
        busy = Document(client, "busy.pir", text)
        hover = busy.ask("hover", *here)
        yield Row("Hover in that file", hover, busy.diagnostics(), _UNBLOCKED)


def start(setup: Setup) -> Iterator[Row | str]:
    pairs = [
        (_start_time(*PIRLS_SERVER), _start_time(sys.executable, "-c", _EMPTY_SERVER))
        for _ in range(setup.repeats)
    ]
    ours, theirs = map(median, zip(*pairs, strict=True))
    yield heading("Start, against an empty pygls server")
    yield Row("Launch to the answer to `initialize`", ours, theirs, 2)


def memory(setup: Setup) -> Iterator[Row | str]:
    small, text = setup.program("adamw-small").lines(), "\n".join(setup.program("adamw").lines())
    yield heading("Memory late in a session, against early")
    edited = _memory_over_edits(small)
    yield Row(f"After {_EDITS:,} edits, against {_EDITS // 10:,}", edited[-1], edited[0], _FLAT, "MB")
    closed = _memory_after_closing(text)
    yield Row(f"After closing {_FILES} files, against 2", closed[-1], closed[1], _FLAT, "MB")


def _operands(lines: list[str]) -> list[tuple[int, int]]:
    """Places just after an operand's `%`, spread over the program."""
    places = [(index, line.index('" (%') + 4) for index, line in enumerate(lines) if '" (%' in line]
    return places[:: len(places) // _PLACES]


def _request_times(lines: list[str]) -> list[float]:
    places = _operands(lines)
    with started(*PIRLS_SERVER) as (client, _):
        document = Document(client, "requests.pir", "\n".join(lines))
        document.diagnostics()
        return [median(document.ask(feature, *place) for place in places) for feature in _FEATURES]


def _start_time(*command: str) -> float:
    with started(*command) as (_, seconds):
        return seconds


def _memory_over_edits(lines: list[str]) -> list[float]:
    """After each tenth of the edits. Each makes a new line, which an unbounded cache would keep."""
    places = [named_op(lines, index) for index in range(len(lines) // 2)]
    sizes = []
    with started(*PIRLS_SERVER) as (client, _):
        document = Document(client, "edited.pir", "\n".join(lines))
        document.diagnostics()
        for number in range(1, _EDITS + 1):
            index = places[number % len(places)]
            document.replace(index, index + 1, reworded(lines[index], f"_{number}") + "\n")
            document.diagnostics()
            if number % (_EDITS // 10) == 0:
                sizes.append(client.megabytes())
    return sizes


def _memory_after_closing(text: str) -> list[float]:
    sizes = []
    with started(*PIRLS_SERVER) as (client, _):
        for number in range(_FILES):
            document = Document(client, f"closed-{number}.pir", renamed(text, f"f{number}_"))
            document.diagnostics()
            document.close()
            time.sleep(0.3)  # nothing tells when the server has let go of it
            sizes.append(client.megabytes())
    return sizes
