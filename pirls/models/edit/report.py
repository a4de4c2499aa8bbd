"""What an edit changed."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pirls.base.wording import counted_bytes, visible
from pirls.dialects.registry import dtype_name
from pirls.dialects.roles import Role, named_value
from pirls.documents.files import DATA_SUFFIX, weights_path
from pirls.ir.types import ShapedType
from pirls.models.model import Model

Ports = dict[str, tuple[str, tuple[int, ...]] | None]  # a dtype and a shape; None for what is no tensor


class Outline(NamedTuple):
    inputs: Ports
    outputs: Ports
    parameters: list[str]
    ops: int
    bytes: int  # of the model's file and its weights


def outline_of(model: Model, path: str) -> Outline:
    """The outline of a model as it now is, and as the file at `path` holds it."""
    files = (file for file in (path, weights_path(path) or path + DATA_SUFFIX) if os.path.isfile(file))
    return Outline(
        _ports(model, "input"),
        _ports(model, "output"),
        [*model.editor.named("parameter")],
        sum(1 for _ in model.program.walk()),
        sum(map(os.path.getsize, files)) or len(model.text.encode(errors="replace")),
    )


def _ports(model: Model, role: Role) -> Ports:
    values = {name: named_value(op) for name, op in model.editor.named(role).items()}
    types = {name: value and model.type_of(value) for name, value in values.items()}
    return {
        name: (dtype_name(type.dtype), type.dims) if isinstance(type, ShapedType) else None
        for name, type in types.items()
    }


@dataclass(frozen=True)
class Report:
    """The result of an edit. `str` gives what `pirls edit` prints, the warnings aside."""

    path: str
    values: dict[str, str]
    before: Outline
    after: Outline
    notes: list[str]
    warnings: list[str]

    def __str__(self) -> str:
        return "\n".join(map(visible, self._lines()))

    def _lines(self) -> Iterator[str]:
        for wanted, description in self.values.items():
            yield f"{wanted} is {description.removeprefix(f'{wanted}, ')}"
        if self.values:
            yield ""
        columns = zip(_column(self.before, self.after), _column(self.after, self.before), strict=True)
        rows = [("", "before", "after"), *((title, old, new) for (title, old), (_, new) in columns)]
        width = max(len(old) for _, old, _ in rows)
        yield from (f"{title:12}{old:{width}}   {new}".rstrip() for title, old, new in rows)
        yield ""
        yield from (f"note: {note}" for note in self.notes)
        yield f"Wrote {self.path}"


def _column(outline: Outline, other: Outline) -> Iterator[tuple[str, str]]:
    """Titles and cells, as many as the other outline has."""
    for title, ports, beside in (
        ("inputs", outline.inputs, other.inputs),
        ("outputs", outline.outputs, other.outputs),
    ):
        cells = [f"{name}: {type[0]} {list(type[1])}" if type else name for name, type in ports.items()]
        cells = (cells or ["none"]) + [""] * (len(beside) - max(len(cells), 1))
        yield from (("" if index else title, cell) for index, cell in enumerate(cells))
    yield "ops", f"{outline.ops:,}"
    yield "parameters", f"{len(outline.parameters):,}"
    yield "size", counted_bytes(outline.bytes)
