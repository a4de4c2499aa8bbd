"""Writes a program's picture by layer in Graphviz's language."""

from pirls.base.wording import counted
from pirls.graph.dot import FILLS, PREAMBLE, quoted
from pirls.graph.picture import Picture

_CLOSED_FILL = "#e4dcf5"


def layers_as_dot(picture: Picture, depth: int) -> str:
    """Shows `depth` levels. The groups of the last are closed."""
    lines = [PREAMBLE]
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
            fill = FILLS.get(node.kind) if node.op else _CLOSED_FILL
            colour = f', fillcolor="{fill}"' if fill else ""
            lines.append(f"{indent}n{place} [label={quoted(node.title, *node.lines)}{colour}];")
        else:
            clusters = level
            lines.append(f"{indent}subgraph cluster_{place} {{")
            lines.append(f'{indent}  label={quoted(node.title)}; labeljust=l; color="#a0a0a0";')
    lines += ["  " * inner + "}" for inner in range(clusters, 0, -1)]
    bundles: dict[tuple[int, int], dict[tuple[int, str], None]] = {}
    for source, target, label in picture.edges:
        if shown_as[source] != shown_as[target]:
            bundles.setdefault((shown_as[source], shown_as[target]), {})[source, label] = None
    for (source, target), values in bundles.items():
        label = counted(len(values), "value") if len(values) > 1 else next(iter(values))[1]
        look = f"label={quoted(' ' + label)}" if label else "style=dashed"
        lines.append(f"  n{source} -> n{target} [{look}];")
    return "\n".join([*lines, "}\n"])
