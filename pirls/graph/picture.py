"""A whole program as nodes and edges, by layer. The model view and `graph --layers` both draw this."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pirls.analysis.liveness import holds_weight
from pirls.base.pacing import paced
from pirls.base.wording import counted, shortened
from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import role_of
from pirls.graph.brief import settings
from pirls.graph.groups import Group, Member, grouped
from pirls.graph.inlining import Inlining, operand_ports, own_name, short_name
from pirls.graph.shapes import Shapes
from pirls.ir.editing import position_of
from pirls.ir.operations import Argument, Operation, Unresolved, Value
from pirls.ir.program import Program
from pirls.ir.types import TensorArray

_MOST_LINES = 4
_LONGEST_TEXT = 48
_LONGEST_SHAPE = 64


class Node(NamedTuple):
    key: str  # outlives most edits of the program
    parent: int | None  # a position among the nodes, before this one's
    kind: str  # op, input or output, or a group's kind
    title: str
    lines: list[str]
    op: Operation | None


class Edge(NamedTuple):
    source: int
    target: int
    label: str  # empty from an op to what its region starts with


class Picture(NamedTuple):
    nodes: list[Node]
    edges: list[Edge]


def op_keys(program: Program) -> dict[Operation, str]:
    """`pd_op.relu#0` is the first op of that name."""
    seen: Counter[str] = Counter()
    keys = {}
    for op in paced(program.walk()):
        keys[op] = f"{op.name}#{seen[op.name]}"
        seen[op.name] += 1
    return keys


def title_of(op: Operation) -> str:
    return shortened(own_name(op) or short_name(op), _LONGEST_TEXT)


def picture_of(program: Program, table: OpTable, labels: Mapping[Value, str], shapes: Shapes) -> Picture:
    inlining, keys = Inlining(), op_keys(program)
    nodes: list[Node] = []

    def add(members: Sequence[Member], parent: int | None) -> None:
        seen: Counter[str] = Counter()
        for member in paced(members):
            if isinstance(member, Group):
                key = f"{'' if parent is None else nodes[parent].key}/{member.title}#{seen[member.title]}"
                seen[member.title] += 1
                nodes.append(Node(key, parent, member.kind, *_group_label(member), None))
                add(member.members, len(nodes) - 1)
            else:
                kind = role if (role := role_of(member)) in ("input", "output") else "op"
                lines = _op_lines(member, table, inlining, labels, shapes)
                nodes.append(Node(keys[member], parent, kind, title_of(member), lines, member))

    add(grouped(program, inlining), None)
    places = {node.op: place for place, node in enumerate(nodes) if node.op}
    edges = (
        Edge(places[source], places[op], label)
        for op in paced(places)
        for source, label in _flows_into(op, inlining, shapes)
        if source in places and source is not op
    )
    return Picture(nodes, [*dict.fromkeys(edges)])


def _group_label(group: Group) -> tuple[str, list[str]]:
    names = Counter(map(short_name, group.ops()))
    size = counted(names.total(), "op")
    del names["cf.yield"]
    if group.title:
        return shortened(group.title, _LONGEST_TEXT), [size]
    telling = sorted(names, key=lambda name: (name not in ("while", "if"), -names[name]))
    common = ", ".join(telling[:3]) + (", …" if len(names) > 3 else "")
    return shortened(common, _LONGEST_TEXT), [size]


def _op_lines(
    op: Operation, table: OpTable, inlining: Inlining, labels: Mapping[Value, str], shapes: Shapes
) -> list[str]:
    """The lines under an op's title: its constants and parameters."""
    lines = [shapes.short(op.results[0])] if op.results and (holds_weight(op) or role_of(op)) else []
    for value, port in zip(op.operands, operand_ports(op, table), strict=True):
        if isinstance(value, Unresolved):
            lines.append(f"{value.label} is not defined")
        elif value and inlining.is_inside(value) and any(map(inlining.is_inside, inlining.elements(value))):
            text = inlining.spell(value, lambda element: labels.get(element, element.label))
            is_weight = holds_weight(value.op)
            lines.append(
                f"{shortened(text, 28)}  {shapes.short(value)}"
                if is_weight
                else f"{port.name} = {text}"
                if port
                else text
            )
    # Some settings without the others would mislead, as a `scale` of 1 does without its `bias`.
    if not (role_of(op) or holds_weight(op)) and (not op.operands or any(" = " in line for line in lines)):
        lines += (f"{name} = {text}" for name, text in settings(op, table).items())
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [f"and {len(lines) - _MOST_LINES + 1} more"]
    return [shortened(line, _LONGEST_TEXT) for line in lines]


def _flows_into(op: Operation, inlining: Inlining, shapes: Shapes) -> Iterator[tuple[Operation, str]]:
    has_source = False
    for value in (element for operand in op.operands for element in inlining.elements(operand)):
        if not (isinstance(value, Unresolved) or inlining.is_inside(value)):
            has_source = True
            label = shortened(shapes.short(value), _LONGEST_SHAPE)
            yield from (
                (source, label)
                for source in (isinstance(value.type, TensorArray) and _last_write(value, op))
                or _givers(value)
            )
    if op.name == "cf.yield" and not has_source and op.block:
        yield op.block.op, ""


def _givers(value: Value) -> list[Operation]:
    """The results of an op with regions leave its box from where those end."""
    return [value.op] if isinstance(value, Argument) else value.op.yields() or [value.op]


def _last_write(array: Value, reader: Operation) -> list[Operation]:
    """A tensor array is filled in place, often by a loop that has no other way out."""
    writes = (op for op in array.uses if op.name == "pd_op.array_write_" and op.operands[0] is array)
    return sorted((op for op in writes if position_of(op) < position_of(reader)), key=position_of)[-1:]
