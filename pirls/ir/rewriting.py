"""How a change to the model becomes edits of its source, which keep everything else as it is written."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from pirls.base.spans import Edit
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Attributes, Operation, Value
from pirls.ir.problems import Part
from pirls.ir.types import Type


class Rewriter(Protocol):
    """Turns a fix into edits of one form of source."""

    def rename(self, op: Operation, part: Part, name: str) -> list[Edit]:
        """Renames the op or one of its attributes."""

    def add_attributes(self, op: Operation, attributes: Attributes) -> list[Edit]: ...

    def set_attribute(self, op: Operation, name: str, value: Attribute) -> Edit: ...

    def retype(self, types: Mapping[Value, Type], users: Sequence[Operation]) -> list[Edit]:
        """Gives values new types, and has `users` repeat their operands' types as those are defined."""


def insertions(
    order: Sequence[str], present: Mapping[str, tuple[int, int]], added: Mapping[str, str], inside: int
) -> Iterator[tuple[int, str]]:
    """Offsets and texts that put new entries into a list. `inside` is where they go in an empty one."""
    waiting: list[str] = []
    for name in order:
        if name in added:
            waiting.append(added[name])
        elif waiting and name in present:
            yield present[name][0], ",".join(waiting) + ","
            waiting = []
    if waiting and present:
        yield max(end for _, end in present.values()), "," + ",".join(waiting)
    elif waiting:
        yield inside, ",".join(waiting)
