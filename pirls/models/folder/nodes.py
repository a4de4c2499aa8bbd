"""YAML as nodes that know their place. Nothing is constructed from them, so no tag can run code."""

import re
import warnings
from functools import lru_cache
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from pirls.base.findings import Diagnostic, Error
from pirls.base.spans import START, Span, split_lines
from pirls.documents.files import read_bytes
from pirls.lint.rule import Rule
from pirls.lint.rules.files import INVALID_YAML


class Node(NamedTuple):
    """A part of a YAML file. What is absent, or of another kind than was asked for, reads as empty."""

    value: Any = None
    span: Span = START  # of its key, if it has one

    def entries(self) -> "dict[str, Node]":
        found: dict[str, Node] = {}
        mappings = [self.value]
        for mapping in mappings:  # and those that it merges, which count less
            for key, value in reversed(mapping.value) if isinstance(mapping, MappingNode) else ():
                if key.tag == "tag:yaml.org,2002:merge":
                    merged = value.value if isinstance(value, SequenceNode) else [value]
                    mappings += [each for each in merged if each not in mappings]
                elif isinstance(key, ScalarNode):
                    found.setdefault(key.value, Node(value, _span(key)))
        return found

    def at(self, *keys: str) -> "Node":
        return self.entries().get(keys[0], Node()).at(*keys[1:]) if keys else self

    def items(self) -> "list[Node]":
        items = self.value.value if isinstance(self.value, SequenceNode) else ()
        return [Node(item, _span(item)) for item in items]

    def text(self) -> str:
        is_text = isinstance(self.value, ScalarNode) and self.value.tag != "tag:yaml.org,2002:null"
        return str(self.value.value) if is_text else ""

    def integers(self) -> tuple[int, ...]:
        """The integers of a list, or a single one."""
        texts = [each.text() for each in self.items() or [self]]
        return tuple(map(int, texts)) if all(re.fullmatch(r"-?[0-9]{1,18}", each) for each in texts) else ()

    def breaks(self, rule: Rule, message: str) -> Diagnostic:
        return Diagnostic(self.span, rule.severity, rule.name, message)


def _span(node: Any) -> Span:
    start, end = node.start_mark, node.end_mark
    return Span(
        start.line, start.column, start.line, end.column if end.line == start.line else start.column + 1
    )


def read_yaml(path: str) -> tuple[str, Node, list[Diagnostic]]:
    """The text, its root, and what kept it from being read."""
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except Error as error:
        return "", Node(), [Node().breaks(INVALID_YAML, str(error))]
    except UnicodeDecodeError as error:
        place = _end_of(error.object[: error.start].decode())
        return "", Node(), [place.breaks(INVALID_YAML, "the file is not in UTF-8; save it as that")]
    if pasted := re.search(r"^[ \t-]*\w+:(?=\xa0)", text, re.MULTILINE):  # it would hide the key
        message = "a no-break space follows the key, so YAML reads it as text; type a plain space"
        return text, Node(), [_end_of(text[: pasted.end()]).breaks(INVALID_YAML, message)]
    return text, *_composed(text)


@lru_cache(maxsize=4)  # a dictionary takes a second, and the server checks again after each edit
def _composed(text: str) -> tuple[Node, list[Diagnostic]]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Node(YAML(typ="safe", pure=True).compose(text)), []
    except (YAMLError, RecursionError, ValueError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = _end_of(text[: mark.index if mark else getattr(error, "position", 0)])
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        return Node(), [place.breaks(INVALID_YAML, f"the file is not YAML: {cause}")]


def _end_of(text: str) -> Node:
    lines = split_lines(text)
    return Node(None, Span(len(lines) - 1, len(lines[-1]), len(lines) - 1, len(lines[-1]) + 1))
