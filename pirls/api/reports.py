"""`diff`, `info` and `passes`, for `import pirls`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pirls.analysis.layers import DEFAULT_DEPTH
from pirls.api.arguments import Path, path_of, shapes_of
from pirls.api.functions import as_program
from pirls.api.views import Operation, Program
from pirls.base.findings import Error
from pirls.dialects.op_table import table_of
from pirls.documents.document import Document
from pirls.documents.logs.changes import has_changed
from pirls.documents.logs.contents import Run, runs_of, some_dumps
from pirls.documents.logs.dump import Dump
from pirls.documents.summary import as_plain, summarise
from pirls.models.opening import model_of, open_file


@dataclass(frozen=True)
class Diff:
    """How two programs differ. It is true if they do, and `str` gives what `pirls diff` prints."""

    removed: list[Operation]
    added: list[Operation]
    changed: list[tuple[Operation, Operation]]
    _report: str = field(repr=False)

    def __bool__(self) -> bool:
        return bool(self.removed or self.added or self.changed)

    def __str__(self) -> str:
        return self._report


def diff(before: Program | Path, after: Program | Path) -> Diff:
    """How two programs differ, whatever their numbering and their forms."""
    from pirls.diffing.comparison import compare
    from pirls.diffing.report import render, tally
    from pirls.text.linking.symbols import symbolic_shapes
    from pirls.text.source import TextSource

    old, new = as_program(before)._model, as_program(after)._model
    texts = [source for model in (old, new) if isinstance(source := model.document().source, TextSource)]
    found = compare(
        old.program, new.program, {k: v for text in texts for k, v in symbolic_shapes(text).items()}
    )
    lines = render(found, table_of(old.program), table_of(new.program), lambda text, _: text)
    return Diff(
        [Operation(op, old) for op in found.removed],
        [Operation(op, new) for op in found.added],
        [(Operation(each.before, old), Operation(each.after, new)) for each in found.changed],
        "" if found.equal else "".join(lines) + tally(found),
    )


def info(
    program_or_path: Program | Path,
    *,
    shape: Mapping[str, Sequence[int]] | None = None,
    depth: int = DEFAULT_DEPTH,
) -> dict[str, Any]:
    """What `pirls info --output-format json` prints. `shape` does not change the program."""
    if not isinstance(shape, Mapping | None):
        raise Error(f'shape must map names to dims, as in {{"x": [1, 3, 224, 224]}}, but is {shape!r}')
    shape = dict(shapes_of(shape))
    if not isinstance(depth, int) or depth < 1:
        raise Error(f"depth must be a whole number from 1 up, but is {depth!r}")
    if isinstance(program_or_path, Program):
        return as_plain(
            summarise(program_or_path._model.document(), program_or_path._model.path, shape, depth)
        )
    return as_plain(summarise(*_read_document(program_or_path), shape, depth))


def programs(log: Path) -> list[Program]:
    """Every program in a log, in order."""
    document, path = _read_document(log)
    return [Program(model_of(document, path, dump)) for dump in some_dumps(document, path)]


class Pass:
    """One run of a pass. None is what the log does not show."""

    def __init__(self, document: Document, path: str, run: Run) -> None:
        self.name = run.name
        self._document, self._path, self._run = document, path, run

    @cached_property
    def before(self) -> Program | None:
        return self._program(self._run.before)

    @cached_property
    def after(self) -> Program | None:
        return self._program(self._run.after)

    @property
    def changed(self) -> bool | None:
        return has_changed(self._document, self._run)

    def _program(self, dump: Dump | None) -> Program | None:
        return Program(model_of(self._document, self._path, dump)) if dump else None

    def __repr__(self) -> str:
        return f"<Pass {self.name}>"


def passes(log: Path) -> list[Pass]:
    """The passes that a log names, in the order in which they start."""
    document, path = _read_document(log)
    runs = runs_of(document.source)
    if not runs:
        some_dumps(document, path)  # raises if there is no program either
    return [Pass(document, path, run) for run in runs]


def _read_document(path: Path) -> tuple[Document, str]:
    """A file of any number of programs, and its name."""
    document, name, *_ = open_file(path_of(path), stdin=False)
    return document, name
