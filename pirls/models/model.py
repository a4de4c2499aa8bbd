"""One program that was read from a file, and may since have been edited."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pirls.base.findings import Diagnostic, Error, Finding
from pirls.dialects.releases import Release
from pirls.documents.document import Document
from pirls.ir.operations import Operation, Value, best_type
from pirls.ir.problems import NAME
from pirls.ir.program import Program
from pirls.ir.types import Type
from pirls.models.binding import Binding, weights_file_of
from pirls.models.checking import check_weights, findings_of
from pirls.targets.known import Target
from pirls.weights.stored import WeightsFile

if TYPE_CHECKING:
    from pirls.analysis.sizes.table import Sizes
    from pirls.transform.editor import Editor


class Model:
    def __init__(
        self, document: Document, program: Program, path: str, text: str, weights: WeightsFile | None = None
    ) -> None:
        """`weights` is the file beside `path` as it was before the text was read, if that is known."""
        self.program = program
        self.path = path
        self.text = text  # as it was read
        self.lines_above = 0  # in the file, if the text is only a part of it
        self.binding = Binding(document, program, path, weights or weights_file_of(path))
        self.selection = document.options.selection
        self._document = document
        self._editor: Editor | None = None
        self._edited_sizes: tuple[int, Sizes] | None = None  # with their revision
        self._assumptions: list[Diagnostic] = []
        self._weights_diagnostics: list[Diagnostic] = []

    @property
    def editor(self) -> "Editor":
        if self._editor is None:
            from pirls.transform.editor import Editor

            self._editor = Editor(self.program, before_first_edit=self._remember_source)
        return self._editor

    def _remember_source(self) -> None:
        self._assumptions = self._document.assumptions(self.program)
        if not self.binding.is_sound():  # which binds the weights, while the names are as read
            self._weights_diagnostics = check_weights(self._document, self.path)

    @property
    def is_edited(self) -> bool:
        return bool(self._editor and self._editor.rewiring.changed)

    def document(
        self, releases: Sequence[Release] = (), target: Target | None = None, opset: int | None = None
    ) -> Document:
        """What checks and writes the program as it now is."""
        options = self._document.options.targeting(releases, target, opset)
        if self.is_edited:
            from pirls.documents.edited import EditedDocument

            self.editor.carry_types()
            return EditedDocument(self._document, options, self.editor.rewiring, self._assumptions)
        # Text that fits several releases counts as the one asked for, which reading could not know.
        return Document(self.text, options) if releases or target else self._document

    def findings(
        self, releases: Sequence[Release] = (), target: Target | None = None, opset: int | None = None
    ) -> list[Finding]:
        """What `check` finds. An edit leaves the weights file behind, so only its old faults can remain."""
        if not self.is_edited:
            return findings_of(self.document(releases, target, opset), self.path)
        kept = self._weights_diagnostics if self._weights_diagnostics and not self.binding.is_sound() else []
        return findings_of(self.document(releases, target, opset), self.path, kept)

    def holds(self, op: Operation) -> bool:
        return self._editor is None or self._editor.rewiring.holds(op)

    def type_of(self, value: Value) -> Type | None:
        return self._editor.type_of(value) if self._editor else best_type(value)

    def sizes(self) -> "Sizes":
        """The named sizes of the program as it now is."""
        if not self.is_edited:
            return self._document.sizes(self.program)
        self.editor.carry_types()
        if self._edited_sizes is None or self._edited_sizes[0] != self.editor.rewiring.revision:
            self._edited_sizes = self.editor.rewiring.revision, self.document().sizes(self.program)
        return self._edited_sizes[1]

    def line_of(self, op: Operation) -> int | None:
        if not self.holds(op) or (self._editor and op in self._editor.rewiring.inserted):
            return None
        return self._document.source.locate(op, NAME).line + 1 + self.lines_above

    def in_whole_file(self, finding: Finding) -> Finding:
        return finding._replace(
            line=finding.line + self.lines_above, end_line=finding.end_line + self.lines_above
        )

    @contextmanager
    def in_whole_file_terms(self) -> Iterator[None]:
        """Makes the findings of an `Error` count their lines from the start of the file."""
        try:
            yield
        except Error as error:
            if not (self.lines_above and error.findings):
                raise
            raise Error(str(error), [*map(self.in_whole_file, error.findings)]) from None
