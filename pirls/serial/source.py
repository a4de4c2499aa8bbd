"""A JSON file as a `Source`."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

from pirls.base.findings import BadSyntax, Diagnostic
from pirls.base.spans import Span, spliced, split_lines
from pirls.base.wording import counted, shortened
from pirls.dialects.compat.fit import oldest_fit
from pirls.dialects.op_table import PARAMETER_FLAGS, PARAMETER_RESULT_FLAGS, Declarations
from pirls.dialects.releases import NEWEST, release_of_version
from pirls.ir.operations import Argument, Operation
from pirls.ir.problems import NAME, Part
from pirls.ir.program import Program
from pirls.ir.source import Change
from pirls.serial.fast_path import read_one_line
from pirls.serial.locator import Locator, NodeAt
from pirls.serial.nodes import Path
from pirls.serial.reader import Reader
from pirls.serial.syntax import parse, unreadable_token

_VERSION = ("base_code", "version")
_LONGEST_UNDERLINE = 400  # a larger node is marked at its first character
_ATTRIBUTE_LISTS = ("A", "OA", "DA", "QA")
_PARAMETER_FIELDS = {"A": (*PARAMETER_FLAGS, "parameter_name"), "OA": tuple(PARAMETER_RESULT_FLAGS)}


class JsonSource:
    """A JSON file's program, with the means to point back into the file."""

    form: Literal["json"] = "json"

    def __init__(self, text: str, declarations: Declarations = ()) -> None:
        self._declarations = declarations
        self._read(text)

    def _read(self, text: str) -> None:
        self.__dict__ = {"_declarations": self._declarations}  # without the cached properties
        self._written = text
        self._text = text = " " + text[1:] if text.startswith("\ufeff") else text
        self._reader: Reader | None = None
        self._syntax_errors: list[Diagnostic] = []
        self._attributes: dict[Operation, dict[str, Path]] = {}
        if one_line := read_one_line(text):
            self._reader, self.locator = one_line[0], Locator(text, one_line[1])
        else:
            self.locator = Locator(text)
            try:
                self._reader = Reader(self._root)
            except BadSyntax as error:
                self._syntax_errors = [self._syntax_error(error)]
        for program in self.programs:
            program.declarations = self._declarations
            if program.is_unversioned:
                program.version = oldest_fit(program.walk()).version

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self._written)

    @cached_property
    def _root(self) -> Any:
        return parse(self._text)

    def _syntax_error(self, error: BadSyntax) -> Diagnostic:
        return Diagnostic(self._underline(error.start, error.end), "error", "syntax-error", error.message)

    @property
    def programs(self) -> Sequence[Program]:
        return [self._reader.program] if self._reader else []

    def errors(self) -> list[Diagnostic]:
        if not self._reader:
            return list(self._syntax_errors)
        found = [
            Diagnostic(self._span(error.path), "error", "invalid-structure", error.message)
            for error in self._reader.errors
        ]
        if (version := self._reader.program.version) > NEWEST.version:
            message = (
                f"format version {version} is newer than pirls knows, "
                f"so it is read as version {NEWEST.version} (Paddle {NEWEST.name})"
            )
            found.append(Diagnostic(self._span(_VERSION), "warning", "newer-format", message))
        return found

    def assumptions(self, program: Program) -> list[Diagnostic]:
        return [*self._assumed_release(program), *self._ignored_keys()]

    def _assumed_release(self, program: Program) -> list[Diagnostic]:
        if not program.is_unversioned:
            return []
        message = (
            f"format version 0 belongs to no release, so this is read as version {program.version} "
            f"(Paddle {release_of_version(program.version).name}), the oldest that fits its ops"
        )
        return [Diagnostic(self._span(_VERSION), "warning", "assumed-release", message)]

    def _ignored_keys(self) -> list[Diagnostic]:
        if not self._reader or not (ignored := self._reader.ignored_keys):
            return []
        others = f" (and {counted(len(ignored) - 1, 'other key')})" if len(ignored) > 1 else ""
        message = (
            f'the key "{shortened(str(ignored[0][-1]))}" is not part of the format, and is left out{others}'
        )
        return [Diagnostic(self._span(ignored[0]), "warning", "not-saved", message)]

    def edit(self, span: Span, text: str) -> Change | None:
        first, after, replacement = spliced(self.lines, span, text)
        self._read("\n".join([*self.lines[:first], *replacement, *self.lines[after:]]))
        return None

    def relink(self) -> None:
        """An edit leaves nothing to do."""

    def node_at(self, line: int, column: int) -> NodeAt | None:
        """The innermost node at a position. Malformed JSON has none."""
        try:
            return self.locator.node_at(line, column) if self._reader else None
        except RecursionError:
            return None

    def value_at(self, path: Path) -> Any:
        """The parsed JSON at a path, or None if there is none."""
        if self._reader is None:
            return None
        node, path = self.locator.op_around(path) or (self._root, path)
        for key in path:
            if isinstance(node, dict):
                node = node.get(key)
            elif isinstance(node, list) and isinstance(key, int) and 0 <= key < len(node):
                node = node[key]
            else:
                return None
        return node

    def locate(self, op: Operation, part: Part) -> Span:
        return self._span(self.path_of(op, part))

    def path_of(self, op: Operation, part: Part) -> Path:
        assert self._reader
        paths = self._reader.paths
        if op is self._reader.program.module and part == Part("attribute", "version"):
            return _VERSION
        if isinstance(part.key, Argument):
            return (*paths[part.key], "#")
        node = self.value_at(paths[op])
        if isinstance(part.key, str) and op not in self._attributes:
            self._attributes[op] = _attribute_paths(node)
        return (*paths[op], *_path_of(part, node, self._attributes.get(op, {})))

    def part_at(self, line: int, column: int) -> tuple[Operation, Part] | None:
        node = self.node_at(line, column)
        path = node.path if node else ()
        for length in range(len(path), 1, -1):
            owner = self._owners.get(path[:length])
            if isinstance(owner, Argument):
                return owner.op, Part("argument", owner)
            if owner:
                part = _part_of(path[length:], owner, self.value_at(path[:length]))
                return (owner, part) if part else None
        return None

    @cached_property
    def _owners(self) -> dict[Path, Operation | Argument]:
        return {path: owner for owner, path in self._reader.paths.items()} if self._reader else {}

    def _span(self, path: Path) -> Span:
        try:
            return self._underline(*self.locator.extent(path))
        except RecursionError:  # the text only just parsed, from higher up the stack
            return self._syntax_error(unreadable_token(self._text)).span

    def _underline(self, start: int, end: int) -> Span:
        return self.locator.span(start, end if end - start <= _LONGEST_UNDERLINE else start + 1)


def _attribute_paths(node: Any) -> dict[str, Path]:
    """Where each of an op's attributes is. A parameter's flags are bare items of a list."""
    paths: dict[str, Path] = {}
    for key in _ATTRIBUTE_LISTS if isinstance(node, dict) else ():
        entries = node.get(key)
        if node.get("#") == "p" and key in _PARAMETER_FIELDS:
            paths.update((name, (key, index)) for index, name in enumerate(_PARAMETER_FIELDS[key]))
        elif isinstance(entries, list):
            for index, entry in enumerate(entries):
                if isinstance(entry, dict) and isinstance(entry.get("N"), str):
                    paths.setdefault(entry["N"], (key, index))
    return paths


def _path_of(part: Part, node: Any, attributes: dict[str, Path]) -> Path:
    """The path from an op's node to one of its parts."""
    if not isinstance(node, dict):
        return ()
    kind, key = part
    if kind in ("result", "result_type") and isinstance(key, int):
        position = () if isinstance(node.get("O"), dict) else (key,)
        return ("O", *position, "%" if kind == "result" else "TT")
    if kind in ("operand", "operand_type") and isinstance(key, int):
        return ("I", key, "%")
    if isinstance(key, str) and (path := attributes.get(key)):
        return (*path, "AT" if kind == "attribute" else "N")
    whole = {"attributes": "A", "operands": "I", "results": "O"}.get(kind, "#")
    return (whole if whole in node else "#",)


def _part_of(path: Path, op: Operation, node: Any) -> Part | None:
    """The part of an op that a path from its node leads into."""
    if op.broken:
        return NAME if path == ("#",) and op.name else None
    match path:
        case ("#",):
            return NAME
        case ("O", int(index), *rest):
            return Part("result_type" if rest[:1] == ["TT"] else "result", index)
        case ("O", str(key), *_):
            return Part("result_type" if key == "TT" else "result", 0)
        case ("I", int(index), *_) if index < len(op.operands):
            return Part("operand", index)
        case ("I",):
            return Part("operands")
        case ("O",):
            return Part("results")
        case (key,) if key in _ATTRIBUTE_LISTS:
            return Part("attributes")
    for name, place in _attribute_paths(node).items():
        if path[:2] == place and name in op.attributes:
            return Part("attribute_name" if path[2:] == ("N",) else "attribute", name)
    return None
