// The graph as nested groups, each with the edges that it has to draw.
import type { Graph, GraphNode } from "../src/view/protocol";

export interface Item extends Omit<GraphNode, "parent"> {
  parent?: Item;
  children: Item[];
  depth: number;
  ops: number;
  links: Link[];
}

/** The part of an edge that lies in one group. It has no `from` if it enters there, and no `to` if it leaves. */
export interface Link {
  from?: Item;
  to?: Item;
  source: Item;
  label: string;
}

export class Tree {
  readonly root: Item = { key: "", kind: "layer", title: "", lines: [], children: [], depth: 0, ops: 0, links: [] };
  readonly items: Item[] = [];
  readonly byKey = new Map<string, Item>();

  constructor({ nodes, edges }: Graph) {
    for (const node of nodes) {
      const parent = this.items[node.parent ?? -1] ?? this.root;
      const item = { ...node, parent, children: [], depth: parent.depth + 1, ops: 0, links: [] };
      parent.children.push(item);
      this.items.push(item);
      this.byKey.set(item.key, item);
      if (!isGroup(item)) for (const group of groupsAround(item)) group.ops++;
    }
    for (const [source, target, label] of edges) connect(this.items[source]!, this.items[target]!, label);
  }
}

export function isGroup({ kind }: Item): boolean {
  return kind === "layer" || kind === "region" || kind === "run";
}

/** From the inside out, without the root. */
export function groupsAround({ parent }: Item): Item[] {
  return parent?.parent ? [parent, ...groupsAround(parent)] : [];
}

function connect(source: Item, target: Item, label: string): void {
  let [from, to] = [source, target];
  while (from.parent !== to.parent) {
    if (from.depth >= to.depth) {
      from.parent!.links.push({ from, source, label });
      from = from.parent!;
    } else {
      to.parent!.links.push({ to, source, label });
      to = to.parent!;
    }
  }
  from.parent!.links.push({ from, to, source, label });
}
