"""Sums up ops by the layers that made them, as their `struct_name` tells."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pirls.base.caches import content_cache
from pirls.ir.operations import Operation

DEFAULT_DEPTH = 2
NO_LAYER = "(no layer)"
_NUMBERING = re.compile(r"(?<=.)_[0-9]+$")  # Paddle tells siblings of one class apart so
_DEEPEST = 64

Shape = tuple[int, ...] | None


class Cost(NamedTuple):
    """One op's share of a layer's totals. None is unknown."""

    op: Operation
    shape: Shape
    parameters: int | None
    macs: int | None


Spell = Callable[[Cost], str]  # the shape of an op's first result


class Layer(NamedTuple):
    """`repeats` layers of one class and output shape, with their totals, children included."""

    name: str
    depth: int
    repeats: int
    shape: Shape
    parameters: int | None
    macs: int | None
    spelled: str  # the shape, with named sizes


@dataclass
class _Node:
    name: str
    costs: list[Cost] = field(default_factory=list)
    children: dict[str, "_Node"] = field(default_factory=dict)

    def output(self, spell: Spell) -> tuple[Shape, str]:
        last = next((cost for cost in reversed(self.costs) if cost.shape is not None), None)
        return (last.shape, spell(last)) if last and self.name != NO_LAYER else (None, "")


def total(counts: Iterable[int | None]) -> int | None:
    listed = [*counts]
    return None if None in listed else sum(filter(None, listed))


def layers_of(costs: Iterable[Cost], depth: int, spell: Spell) -> list[Layer]:
    """Each layer before its children, in the order in which they first run. Empty if no op names one."""
    root, outside = _Node(""), _Node(NO_LAYER)
    for cost in costs:
        node, path = root, layer_path(cost.op)[:depth]
        for name in path:
            if name not in node.children:
                node.children[name] = _Node(name)
            node = node.children[name]
            node.costs.append(cost)
        if not path and (cost.parameters != 0 or cost.macs != 0):
            outside.costs.append(cost)
    if root.children and outside.costs:
        root.children[NO_LAYER] = outside
    return [*_rows([root], 1, spell)]


def layer_path(op: Operation) -> tuple[str, ...]:
    """The layers that made the op, outermost first. One that names none is in those of the op around it."""
    name = op.attributes.get("struct_name")
    path = _parts(name.value) if name and name.kind == "str" else ()
    return path or (layer_path(op.block.op) if op.block else ())


@content_cache(4096)
def _parts(struct_name: str) -> tuple[str, ...]:
    return tuple(part for part in struct_name.split("/") if part.strip())[:_DEEPEST]


def _rows(parents: Sequence[_Node], depth: int, spell: Spell) -> Iterator[Layer]:
    alike: dict[tuple[str, Shape, str], list[_Node]] = {}
    for node in (child for parent in parents for child in parent.children.values()):
        alike.setdefault((_NUMBERING.sub("", node.name), *node.output(spell)), []).append(node)
    for (kind, shape, spelled), nodes in alike.items():
        costs = [cost for node in nodes for cost in node.costs]
        parameters, macs = total(cost.parameters for cost in costs), total(cost.macs for cost in costs)
        name = kind if len(nodes) > 1 else nodes[0].name
        yield Layer(name, depth, len(nodes), shape, parameters, macs, spelled)
        yield from _rows(nodes, depth + 1, spell)
