"""An editor's unsaved text, and the document that it holds if it is PIR."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from itertools import islice
from pathlib import Path

from lsprotocol import types as lsp

from pirls.base.findings import Finding
from pirls.base.pacing import paced
from pirls.base.spans import Edit, Span, spliced, split_lines
from pirls.documents.decoding import decode
from pirls.documents.document import Document, Form, Options, form_of
from pirls.documents.files import is_meant_as_model
from pirls.models.checking import check_file
from pirls.serial.sniff import is_pir
from pirls.server.configuration import Settings
from pirls.server.positions import Encoding, Point

_BOM = "\ufeff"
_REPLACED = "\ufffd"  # stands for bytes that are no text
_LOST = "Could not follow an edit, so the file will be read anew"
_log = logging.getLogger(__name__)


class Buffer:
    """The lines are the truth. A document that cannot follow an edit is read anew when next needed."""

    def __init__(self, text: str, encoding: Encoding, *, is_json: bool, model: str | None = None) -> None:
        self._content: str | list[str]  # split by whichever needs lines first: this or the document
        self._hold(text)
        self._encoding = encoding
        self._is_json = is_json  # according to the editor, whatever the content
        self._document: Document | None = None
        self.model = model  # the path of the JSON that this is, or is the text of
        self.settings = Settings()
        self.is_reading = False  # or linking; any thread may ask

    def configure(self, settings: Settings) -> None:
        if settings.options != self.settings.options:
            self._document = None
        self.settings = settings

    def document(self) -> Document | None:
        """The document as the text now is, or None for JSON that is not PIR."""
        if self._document is None or not self._document.is_linked:
            self.is_reading = True
            try:
                self._catch_up()
            finally:
                self.is_reading = False
        return self._document

    def _catch_up(self) -> None:
        if self._document:
            try:
                return self._document.relink()
            except Exception:
                _log.exception(_LOST)
                self._document = None
        self._document = document = self.read(self.settings.options)
        if document and document.source.form == "text" and not self._is_marked():
            self._content = list(document.source.lines)  # the same strings, to hold the text once

    def text_lines(self) -> list[str] | None:
        """The lines as the document would have them, without reading them. None for JSON."""
        return [self._lines[0].removeprefix(_BOM), *self._lines[1:]] if self._form() == "text" else None

    def read(self, options: Options) -> Document | None:
        """A new document, as if the text had been saved and opened."""
        text = self.text()
        form = "json" if self._is_json else form_of(text)
        return Document(text, options, form) if form == "text" or is_pir(text) else None

    def damage(self) -> list[Finding]:
        """What `check` says of JSON that holds no program, if a model should be in its place."""
        model, data = self.model, self.text().encode(errors="replace")
        if self._is_json and model and _REPLACED.encode() in data:
            with suppress(OSError):
                data = Path(model).read_bytes()  # they tell what kind of file it is
        if not (self._is_json and model and is_meant_as_model(model, data)):
            return []
        return check_file(model, lambda: decode(data, model), self.settings.options).findings

    def copy(self) -> "Buffer":
        """The text and the settings as they are now, without the document."""
        other = copy(self)
        other._content, other._document = self._content[:], None
        return other

    def change(self, change: lsp.TextDocumentContentChangeEvent) -> None:
        document, self._document = self._document, None
        if isinstance(change, lsp.TextDocumentContentChangeWholeDocument):
            self._hold(change.text)
            return
        start, end = sorted(map(self._point, (change.range.start, change.range.end)))
        span = Span(*start, *end)
        had_mark = self._mark(span.line)
        first, after, replacement = spliced(self._lines, span, change.text)
        self._lines[first:after] = replacement
        # JSON is always read whole, so putting that off lets a burst of edits share one reading.
        if document is None or "json" in (document.source.form, self._form()):
            return
        if had_mark or self._mark(span.line):
            return
        try:
            document.edit_lazily(span, change.text)
        except Exception:
            _log.exception(_LOST)
        else:
            self._document = document

    def point(self, position: lsp.Position) -> Point:
        """Where a position is in the document."""
        line, column = self._point(position)
        return line, max(column - self._mark(line), 0)

    def ranges(self, spans: Sequence[Span]) -> list[lsp.Range]:
        """Where the document's spans are in the editor."""
        points = [
            (line, column + self._mark(line))
            for span in paced(spans)
            for line, column in (span[:2], span[2:])
        ]
        units = self._encoding.to_units(self._lines, points)
        positions = [lsp.Position(point[0], units[point]) for point in paced(points)]
        return list(map(lsp.Range, positions[::2], positions[1::2]))

    def text_edits(self, edits: Sequence[Edit]) -> list[lsp.TextEdit]:
        ranges = self.ranges([edit.span for edit in edits])
        return [self.text_edit(range, edit.text) for range, edit in paced(zip(ranges, edits, strict=True))]

    def text_edit(self, range: lsp.Range, text: str) -> lsp.TextEdit:
        """An edit whose text has the file's own line breaks."""
        return lsp.TextEdit(range, self._line_break.join(split_lines(text)))

    def text(self) -> str:
        text = self._content if isinstance(self._content, str) else "\n".join(self._content)
        return text.removeprefix(_BOM)

    def _hold(self, text: str) -> None:
        self._content = text
        self._line_break = "\r\n" if "\r\n" in text else "\n"

    @property
    def _lines(self) -> list[str]:
        if isinstance(self._content, str):
            self._content = split_lines(self._content)
        return self._content

    def _is_marked(self) -> bool:
        return (self._content if isinstance(self._content, str) else self._content[0]).startswith(_BOM)

    def _point(self, position: lsp.Position) -> Point:
        return self._encoding.to_code_points(self._lines, position.line, position.character)

    def _mark(self, line: int) -> int:
        """The length of a byte-order mark on this line, which the document does not see."""
        return int(line == 0 and self._is_marked())

    def _form(self) -> Form:
        if self._is_json:
            return "json"
        filled = filter(None, (line.removeprefix(_BOM).strip() for line in self._lines))
        return form_of("".join(islice(filled, 2)))
