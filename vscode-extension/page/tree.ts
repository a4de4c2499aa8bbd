// The graph as nested groups, each with the edges that it has to draw.
import type { Family, Graph, GraphNode } from "../src/view/protocol";

export interface Item extends Omit<GraphNode, "parent"> {
  parent?: Item;
  children: Item[];
  depth: number;
  ops: number;
  families: Map<Family, number>; // of those ops
  links: Link[];
}

export interface Edge {
  source: Item;
  target: Item;
  label: string;
}

/** The part of an edge that lies in one group. It has no `from` if it enters there, and no `to` if it leaves. */
export interface Link {
  from?: Item;
  to?: Item;
  edge: Edge;
}

export class Tree {
  readonly root: Item = { key: "", kind: "layer", title: "", lines: [], children: [], depth: 0, ops: 0, families: new Map(), links: [] };
  readonly items: Item[] = [];
  private readonly targets = new Map<Item, Item[]>();
  readonly byKey = new Map<string, Item>();

  constructor({ nodes, edges }: Graph) {
    for (const node of nodes) {
      const parent = this.items[node.parent ?? -1] ?? this.root;
      const item: Item = { ...node, parent, children: [], depth: parent.depth + 1, ops: 0, families: new Map(), links: [] };
      parent.children.push(item);
      this.items.push(item);
      this.byKey.set(item.key, item);
      if (!item.family) continue;
      this.targets.set(item, []);
      for (const group of groupsAround(item)) {
        group.ops++;
        group.families.set(item.family, (group.families.get(item.family) ?? 0) + 1);
      }
    }
    for (const [source, target, label] of edges) {
      const edge = { source: this.items[source]!, target: this.items[target]!, label };
      connect(edge);
      this.targets.get(edge.source)?.push(edge.target);
    }
  }

  /** The keys of an op and of all that its edges lead on to. */
  downstreamOf(op: Item): Set<string> {
    const reached = new Set([op]);
    for (const item of reached) for (const target of this.targets.get(item) ?? []) reached.add(target);
    return new Set([...reached].map(({ key }) => key));
  }
}

export function isGroup({ kind }: Item): boolean {
  return kind === "layer" || kind === "region" || kind === "run";
}

/** From the inside out, without the root. */
export function groupsAround({ parent }: Item): Item[] {
  return parent?.parent ? [parent, ...groupsAround(parent)] : [];
}

/** The layers around an item, as the view shows them. */
export function pathOf(item: Item): string {
  return groupsAround(item).filter(({ kind }) => kind !== "run").reverse().map(({ title }) => title).join(" / ");
}

export function isWithin(item: Item | undefined, whole: Item): boolean {
  return !!item && (item === whole || isWithin(item.parent, whole));
}

function connect(edge: Edge): void {
  let [from, to] = [edge.source, edge.target];
  while (from.parent !== to.parent) {
    if (from.depth >= to.depth) {
      from.parent!.links.push({ from, edge });
      from = from.parent!;
    } else {
      to.parent!.links.push({ to, edge });
      to = to.parent!;
    }
  }
  from.parent!.links.push({ from, to, edge });
}
