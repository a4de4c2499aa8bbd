"""Checked access to parsed JSON, with errors that know their path."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from pirls.base.wording import counted, shortened
from pirls.ir.attributes import SURROGATE

Path = tuple[str | int, ...]  # keys and positions, from the root
OPS: Path = ("program", "regions", 0, "blocks", 0, "ops")  # of the program's own block
_T = TypeVar("_T")


class Malformed(Exception):
    """A node is not what the format has in its place. The path grows as the error travels outwards."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.message = message
        self.path: Path = path

    def under(self, *path: str | int) -> "Malformed":
        self.path = (*path, *self.path)
        return self


def unexpected(node: object, expected: str, *path: str | int) -> Malformed:
    if isinstance(node, list):
        found = f"a list of {counted(len(node), 'item')}"
    else:
        found = "an object" if isinstance(node, dict) else shortened(json.dumps(node, ensure_ascii=False), 40)
    return Malformed(f"expected {expected}, but found {found}", *path)


def member(node: Any, key: str, owner: str, read: Callable[[Any], _T]) -> _T:
    """Read a key that `owner`, such as "an op", must have."""
    if type(node) is not dict:
        raise unexpected(node, f"{owner}, which is an object")
    if key not in node:
        raise Malformed(f'{owner} needs the key "{key}"')
    try:
        return read(node[key])
    except Malformed as error:
        raise error.under(key) from None


def item(node: list[Any], index: int, read: Callable[[Any], _T]) -> _T:
    try:
        return read(node[index])
    except Malformed as error:
        raise error.under(index) from None


def items(node: Any, expected: str, read: Callable[[Any], _T]) -> tuple[_T, ...]:
    if type(node) is not list:
        raise unexpected(node, expected)
    done = []
    try:
        for element in node:
            done.append(read(element))
    except Malformed as error:
        raise error.under(len(done)) from None
    return tuple(done)


def fields(node: Any, *names: str) -> list[Any]:
    """A list with one item for each name."""
    if type(node) is not list or len(node) != len(names):
        raise unexpected(node, f"the list [{', '.join(names)}]")
    return node


def sequence(node: Any) -> list[Any]:
    if type(node) is not list:
        raise unexpected(node, "a list")
    return node


def boolean(node: Any) -> bool:
    if type(node) is not bool:
        raise unexpected(node, "true or false")
    return node


def integer(node: Any, bits: int = 64) -> int:
    if type(node) is not int:
        raise unexpected(node, "an integer")
    if not -(1 << bits - 1) <= node < 1 << bits - 1:
        raise unexpected(node, f"an integer that fits in {bits} bits")
    return node


def string(node: Any) -> str:
    if type(node) is not str:
        raise unexpected(node, "a string")
    if not node.isascii() and (half := SURROGATE.search(node)):
        raise Malformed(f"{shortened(half[0])} is half of a surrogate pair, which is not a character")
    return node
