"""Writes a program's picture in Graphviz's language."""

from collections.abc import Collection, Mapping
from itertools import islice

from pirls.base.wording import counted, shortened
from pirls.graph.inlining import own_name, short_name
from pirls.graph.picture import Edge, Node, Picture
from pirls.ir.operations import Operation, Value

_PREAMBLE = """digraph pir {
  graph [fontname="Helvetica", fontsize=11, ranksep=0.3];
  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", fillcolor="#f4f4f4"];
  edge [fontname="Helvetica", fontsize=10, color="#707070", arrowsize=0.7];"""
_FILLS = {"input": "#d9f0d9", "output": "#d9e6f7"}
_CLOSED_FILL = "#e4dcf5"
_CENTRE_FILL = "#ffe9a8"
_LONGEST_TEXT = 65
_MOST_NEIGHBOURS = 60  # in each direction; more could not be read


def neighbourhood(picture: Picture, centres: Collection[Operation], steps: int) -> set[int]:
    """The positions of the nodes up to `steps` edges upstream and downstream."""
    start = [place for place, node in enumerate(picture.nodes) if node.op in centres][:_MOST_NEIGHBOURS]
    near = set(start)
    for edges in (picture.edges, [Edge(target, source, "") for source, target, _ in picture.edges]):
        seen, ring = set(start), set(start)
        for _ in range(min(steps, _MOST_NEIGHBOURS)):
            onward = dict.fromkeys(to for source, to, _ in edges if source in ring and to not in seen)
            ring = set(islice(onward, _MOST_NEIGHBOURS + len(start) - len(seen)))
            seen |= ring
        near |= seen
    return near


def without_layers(
    picture: Picture, labels: Mapping[Value, str], only: Collection[int] | None = None
) -> Picture:
    """The ops, or `only` those at these positions, in their regions. Each title names the op's result."""
    kept: set[int] = set()
    for place, node in reversed([*enumerate(picture.nodes)]):
        if place in kept or (node.op and (only is None or place in only)):
            kept |= {place} if node.parent is None else {place, node.parent}
    nodes: list[Node] = []
    moved: dict[int | None, int | None] = {None: None}  # a layer's members go to what holds it
    for place in sorted(kept):
        node = picture.nodes[place]
        moved[place] = parent = moved[node.parent]
        if op := node.op:
            defined = f"{labels[op.results[0]]} = " if op.results else ""
            node = node._replace(title=f"{defined}{short_name(op)} {own_name(op)}".rstrip())
        if op or node.kind == "region":
            moved[place] = len(nodes)
            nodes.append(node._replace(parent=parent))
    ends = ((moved.get(source), moved.get(target), label) for source, target, label in picture.edges)
    return Picture(nodes, [Edge(a, b, label) for a, b, label in ends if a is not None and b is not None])


def as_dot(picture: Picture, depth: int | None = None, centres: Collection[Operation] = ()) -> str:
    """Shows `depth` levels, or all. The groups of the last are closed."""
    depth = depth or len(picture.nodes) + 1
    lines = [_PREAMBLE]
    levels: list[int] = []
    shown_as: list[int] = []  # for each node: itself, or the closed group that holds it
    clusters = 0
    for place, node in enumerate(picture.nodes):
        levels.append(level := 1 if node.parent is None else levels[node.parent] + 1)
        shown_as.append(shown_as[node.parent] if node.parent is not None and level > depth else place)
        if level > depth:
            continue
        lines += ["  " * inner + "}" for inner in range(clusters, level - 1, -1)]
        clusters, indent = level - 1, "  " * level
        if node.op or level == depth:
            fill = _CENTRE_FILL if node.op in centres else _FILLS.get(node.kind) if node.op else _CLOSED_FILL
            colour = f', fillcolor="{fill}"' if fill else ""
            lines.append(f"{indent}n{place} [label={_quoted(node.title, *node.lines)}{colour}];")
        else:
            clusters = level
            lines.append(f"{indent}subgraph cluster_{place} {{")
            lines.append(f'{indent}  label={_quoted(node.title)}; labeljust=l; color="#a0a0a0";')
    lines += ["  " * inner + "}" for inner in range(clusters, 0, -1)]
    bundles: dict[tuple[int, int], dict[tuple[int, str], None]] = {}
    for source, target, label in picture.edges:
        if shown_as[source] != shown_as[target]:
            bundles.setdefault((shown_as[source], shown_as[target]), {})[source, label] = None
    for (source, target), values in bundles.items():
        label = counted(len(values), "value") if len(values) > 1 else next(iter(values))[1]
        look = f"label={_quoted(' ' + label)}" if label else "style=dashed"
        lines.append(f"  n{source} -> n{target} [{look}];")
    return "\n".join([*lines, "}\n"])


def _quoted(*lines: str) -> str:
    # Graphviz reads backslash escapes and HTML entities in a label.
    plain = (shortened(line, _LONGEST_TEXT) for line in lines)
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in plain)
    return '"' + "\\n".join(escaped) + '"'
