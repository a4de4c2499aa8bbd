"""Paths to places in well-formed JSON text, and back. A container is indexed when it is first entered."""

import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from pirls.base.spans import LINE_BREAK, Span
from pirls.serial.nodes import OPS, Path

_GAP = re.compile(r"[\s,:]*")
_DECODE = json.JSONDecoder().raw_decode
# The containers from the root down to the list of ops each span the file, so one pass indexes them all.
_SPINE = 6


class NodeAt(NamedTuple):
    """The node of JSON under a position."""

    path: Path
    span: Span  # of the key when `on_key`, else of the value
    on_key: bool


class _Child(NamedTuple):
    key_start: int  # in a list, the key is empty
    key_end: int
    start: int
    end: int
    key: str | int


class _Container(NamedTuple):
    children: list[_Child]
    by_key: dict[str | int, _Child]  # the last of a repeated key, which is the one that is read
    end: int


class Locator:
    """Finds the place of a path in one text, and the path at a place."""

    def __init__(self, text: str, op_starts: Sequence[int] = ()) -> None:
        """`op_starts` has the offset of each op in the program's own block, then one past their end."""
        self._text = text
        self._op_starts = op_starts
        self._containers: dict[int, _Container] = {}
        self._last_op: tuple[int, Any] = (-1, None)  # by its offset; questions about one op come in a row

    def span(self, start: int, end: int) -> Span:
        return Span(*self._position(start), *self._position(end))

    def extent(self, path: Path) -> tuple[int, int]:
        """The offsets of a node, or of the nearest one around it that exists."""
        node, path = self._shortcut(path) or (self._root, path)
        for key in path:
            container = self._container(node.start)
            if container is None or key not in container.by_key:
                break
            node = container.by_key[key]
        return node.start, node.end

    def op_around(self, path: Path) -> tuple[Any, Path] | None:
        """The parsed op that a path leads into, and the rest of the path, if that needs no other parsing."""
        found = self._shortcut(path)
        if found is None:
            return None
        op, rest = found
        if self._last_op[0] != op.start:
            self._last_op = op.start, _DECODE(self._text, op.start)[0]
        return self._last_op[1], rest

    def _shortcut(self, path: Path) -> tuple[_Child, Path] | None:
        index = path[len(OPS)] if len(path) > len(OPS) and path[: len(OPS)] == OPS else None
        if not isinstance(index, int) or not 0 <= index < len(self._op_starts) - 1:
            return None
        start, end = self._op_starts[index], self._op_starts[index + 1] - 1
        return _Child(start, start, start, end, index), path[len(OPS) + 1 :]

    def node_at(self, line: int, column: int) -> NodeAt | None:
        starts = self._line_starts
        if not 0 <= line < len(starts) or column < 0:
            return None
        offset = starts[line] + column
        path: list[str | int] = [*OPS, bisect_right(self._op_starts, offset) - 1]
        found = self._shortcut(tuple(path))
        node, path = (found[0], path) if found and offset < found[0].end else (self._root, [])
        if not node.start <= offset < node.end or self._position(offset)[0] != line:
            return None
        while container := self._container(node.start):
            index = bisect_right(container.children, offset, key=lambda child: child.key_start)
            if not index:
                break
            child = container.children[index - 1]
            if container.by_key[child.key] is not child:
                break
            if offset < child.key_end:
                return NodeAt((*path, child.key), self.span(child.key_start, child.key_end), True)
            if not child.start <= offset < child.end:
                break
            path.append(child.key)
            node = child
        return NodeAt(tuple(path), self.span(node.start, node.end), False)

    @cached_property
    def _line_starts(self) -> list[int]:
        if "\n" not in self._text and "\r" not in self._text:
            return [0]
        return [0, *(match.end() for match in LINE_BREAK.finditer(self._text))]

    def _position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset) - 1
        return line, offset - self._line_starts[line]

    @cached_property
    def _root(self) -> _Child:
        start = self._skip_gap(0)
        return _Child(start, start, start, self._end(start, _SPINE), "")

    def _skip_gap(self, offset: int) -> int:
        gap = _GAP.match(self._text, offset)
        assert gap
        return gap.end()

    def _end(self, start: int, levels: int) -> int:
        container = self._container(start, levels) if levels >= 0 else None
        return container.end if container else _DECODE(self._text, start)[1]

    def _container(self, start: int, levels: int = 0) -> _Container | None:
        """Index the container that opens here, and so many levels below it."""
        text = self._text
        if text[start] not in "[{":
            return None
        if start not in self._containers:
            children: list[_Child] = []
            at = self._skip_gap(start + 1)
            while text[at] not in "]}":
                key, key_end = _DECODE(text, at) if text[start] == "{" else (len(children), at)
                value = self._skip_gap(key_end)
                children.append(_Child(at, key_end, value, self._end(value, levels - 1), key))
                at = self._skip_gap(children[-1].end)
            self._containers[start] = _Container(children, {child.key: child for child in children}, at + 1)
        return self._containers[start]
