"""Writes a dataflow graph in Graphviz's language."""

from collections.abc import Iterator, Sequence

from pirls.analysis.folding import spell_constant
from pirls.analysis.values import Values
from pirls.base.wording import shortened
from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import role_of
from pirls.graph.inlining import operand_ports, own_name, short_name
from pirls.graph.nodes import flows_into, shown_inside_user
from pirls.graph.shapes import Shapes
from pirls.ir.operations import Block, Operation, Unresolved

PREAMBLE = """digraph pir {
  graph [fontname="Helvetica", fontsize=11, ranksep=0.3];
  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", fillcolor="#f4f4f4"];
  edge [fontname="Helvetica", fontsize=10, color="#707070", arrowsize=0.7];"""
FILLS = {"input": "#d9f0d9", "output": "#d9e6f7"}
_CENTRE_FILL = "#ffe9a8"
_MOST_LINES = 9
_LONGEST_TEXT = 65


def node_id(position: int) -> str:
    return f"op{position}"


def as_dot(ops: Sequence[Operation], table: OpTable, shapes: Shapes, centre: Operation | None = None) -> str:
    """Each op's node has the `node_id` of its position."""
    ids = {op: node_id(position) for position, op in enumerate(ops)}
    members: dict[Block | None, list[Operation | Block]] = {}
    for op in ops:
        _enclose(op, op.block, members)
    lines = [PREAMBLE]
    values = Values()
    clusters = {block: f"cluster_{number}" for number, block in enumerate(members)}

    def write(block: Block | None, indent: str) -> None:
        for member in members.get(block, ()):
            if isinstance(member, Operation):
                lines.append(indent + _node(member, ids[member], table, values, shapes, member is centre))
                continue
            lines.append(f"{indent}subgraph {clusters[member]} {{")
            lines.append(f'{indent}  label={quoted(_region_title(member))}; labeljust=l; color="#a0a0a0";')
            write(member, indent + "  ")
            lines.append(indent + "}")

    write(None, "  ")
    for op in ops:
        for source, value in flows_into(op):
            if source in ids:
                look = f"label={quoted(' ' + shapes.short(value))}" if value else "style=dashed"
                lines.append(f"  {ids[source]} -> {ids[op]} [{look}];")
    return "\n".join([*lines, "}\n"])


def _enclose(
    member: Operation | Block, block: Block | None, members: dict[Block | None, list[Operation | Block]]
) -> None:
    """The program's own block is no cluster."""
    cluster = block if block and block.op.block else None
    if cluster and cluster not in members:
        _enclose(cluster, cluster.op.block, members)
    members.setdefault(cluster, []).append(member)


def quoted(*lines: str) -> str:
    # Graphviz reads backslash escapes and HTML entities in a label.
    plain = (shortened(line, _LONGEST_TEXT) for line in lines)
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in plain)
    return '"' + "\\n".join(escaped) + '"'


def _region_title(block: Block) -> str:
    op = block.op
    if op.name == "pd_op.if":
        return "then" if block in op.regions[0].blocks else "else"
    return f"{short_name(op)} body"


def _node(op: Operation, id: str, table: OpTable, values: Values, shapes: Shapes, is_centre: bool) -> str:
    defined = f"%{op.results[0].name} = ".replace("%%", "%") if op.results else ""
    lines = [
        f"{defined}{short_name(op)} {own_name(op)}".rstrip(),
        *_folded_operands(op, table, values, shapes),
    ]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [f"and {len(lines) - _MOST_LINES + 1} more"]
    fill = _CENTRE_FILL if is_centre else FILLS.get(role_of(op) or "")
    colour = f', fillcolor="{fill}"' if fill else ""
    return f"{id} [id={id}, label={quoted(*lines)}{colour}];"


def _folded_operands(op: Operation, table: OpTable, values: Values, shapes: Shapes) -> Iterator[str]:
    for value, port in zip(op.operands, operand_ports(op, table), strict=True):
        role = f"{port.name}: " if port else ""
        if isinstance(value, Unresolved):
            yield f"{role}{value.label} (not defined)"
        elif value and shown_inside_user(value):
            constant = values.literal_of(value)
            if constant is not None:
                yield role + spell_constant(constant, _LONGEST_TEXT)
            else:
                name = shortened(own_name(value.op), 24) or short_name(value.op)
                yield f"{role}{name} {shapes.short(value)}"
