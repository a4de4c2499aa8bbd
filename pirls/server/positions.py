"""Converts between the client's columns and code points."""

from collections.abc import Iterable, Sequence

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}

Point = tuple[int, int]  # line and column


class Encoding:
    """The unit in which the client counts columns."""

    def __init__(self, name: str) -> None:
        self._codec, self._width = _CODECS[name]

    def to_code_points(self, lines: Sequence[str], line: int, units: int) -> Point:
        """A position past the end of a line, or of the file, is that end."""
        if line >= len(lines):
            return len(lines) - 1, len(lines[-1])
        before = lines[line][:units]
        if not before.isascii():
            before = self._encoded(before)[: units * self._width].decode(self._codec, "ignore")
        return line, len(before)

    def to_units(self, lines: Sequence[str], points: Iterable[Point]) -> dict[Point, int]:
        """Each point's column. One pass serves them all, since a model's JSON is a line of megabytes."""
        columns: dict[Point, int] = {}
        current, done, units = -1, 0, 0
        for line, column in sorted(points):
            if line != current:
                current, done, units = line, 0, 0
            if line < len(lines):
                units += len(self._encoded(lines[line][done:column])) // self._width
            done = column
            columns[line, column] = units
        return columns

    def _encoded(self, text: str) -> bytes:
        # A lone surrogate becomes one `?`, so it still counts as one.
        return text.encode(self._codec, "replace")
