"""Tells a person which op is meant."""

from pirls.analysis.layers import layer_path
from pirls.base.wording import visible
from pirls.documents.document import Document, labels_of
from pirls.documents.shapes import shapes_in
from pirls.graph.brief import BriefPrinter
from pirls.ir.operations import Operation, Value
from pirls.ir.problems import NAME
from pirls.ir.program import Program


class Places(BriefPrinter):
    """Names the values as the user's text does."""

    def __init__(self, document: Document, program: Program, path: str) -> None:
        super().__init__(program, document.table(program), exact=True)
        self._source, self._path, self._labels = document.source, path, labels_of(document, program)
        self.shapes = shapes_in(document, program)

    def name(self, value: Value | None) -> str:
        return self._labels[value] if value in self._labels else super().name(value)

    def position(self, op: Operation) -> tuple[int, int]:
        span = self._source.locate(op, NAME)
        return span.line + 1, span.column + 1

    def of(self, op: Operation) -> str:
        """The op's position, its brief line and its layer."""
        (line, column), layer = self.position(op), "/".join(layer_path(op))
        return visible(f"{self._path}:{line}:{column}: {self.line(op)}" + (f"  // {layer}" if layer else ""))
