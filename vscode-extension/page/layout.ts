// Lays out each open group by itself, so that opening one costs only its own members and the groups around it.
import { Graph, layout, type Point } from "@dagrejs/dagre";
import { counted } from "./dom";
import { HEADER, LINE, PADDING, sizeOf, widthOf } from "./sizes";
import type { Edge, Item, Link } from "./tree";

const MOST_PORTS = 6; // more values cross a group's border as one
const SIDE = PADDING + 4;
const ANY = "";
const [TOP, BOTTOM] = ["top", "bottom"];

export interface Box {
  item: Item;
  width: number;
  height: number;
  inside?: Inside; // if it is open
}

interface Inside {
  members: (Point & { box: Box })[]; // by their top left corners
  wires: Wire[];
  /** Where each value crosses the border, by the key of its op. */
  entries: Map<string, number>;
  exits: Map<string, number>;
}

export interface Wire {
  edges: Edge[];
  points: Point[];
  hasHead: boolean;
  isDashed: boolean;
  label?: Point & { text: string };
}

/** Links that are drawn as one wire. */
interface Bundle extends Link {
  v: string;
  w: string;
  name: string;
  values: Set<string>;
  edges: Edge[];
}

/** With the middle and the width of its label, if it has one. */
interface Route extends Point {
  points: Point[];
  width?: number;
}

export class Layouts {
  private readonly boxes = new Map<Item, Box>();

  constructor(readonly open: Set<string>) {}

  setOpen(group: Item, isOpen: boolean): void {
    if (isOpen) this.open.add(group.key);
    else this.open.delete(group.key);
    for (let item: Item | undefined = group; item; item = item.parent) this.boxes.delete(item);
  }

  boxOf(item: Item): Box {
    let box = this.boxes.get(item);
    if (!box) {
      const isOpen = item.children.length > 0 && (!item.parent || this.open.has(item.key));
      box = isOpen ? arrange(item, item.children.map((child) => this.boxOf(child))) : { item, ...sizeOf(item) };
      this.boxes.set(item, box);
    }
    return box;
  }
}

function portOf(ports: { has(key: string): boolean } | undefined, { edge: { source } }: Link): string {
  return ports?.has(source.key) ? source.key : ANY;
}

function bundled(group: Item, boxes: Map<Item, Box>): Bundle[] {
  const [entering, leaving] = (["from", "to"] as const).map((end) => {
    const keys = new Set(group.links.filter((link) => !link[end]).map(({ edge }) => edge.source.key));
    return keys.size > MOST_PORTS ? undefined : keys;
  });
  const bundles = new Map<string, Bundle>();
  for (const link of group.links) {
    const { from, to, edge } = link;
    const v = from ? `item ${from.key}` : `entry ${portOf(entering, link)}`;
    const w = to ? `item ${to.key}` : `exit ${portOf(leaving, link)}`;
    const ports = [portOf(from && boxes.get(from)?.inside?.exits, link), portOf(to && boxes.get(to)?.inside?.entries, link)];
    const name = JSON.stringify([v, w, ports]);
    if (!bundles.has(name)) bundles.set(name, { ...link, v, w, name, values: new Set(), edges: [] });
    bundles.get(name)!.values.add(`${edge.source.key} ${edge.label}`);
    bundles.get(name)!.edges.push(edge);
  }
  return [...bundles.values()];
}

/** An edge has its label once, in the group that holds both its ends. */
function labelOf({ from, to, values, edge }: Bundle): string {
  return !from || !to ? "" : values.size > 1 ? counted(values.size, "value") : edge.label;
}

/** The bundles by their two ends. */
function parallels(bundles: Bundle[]): Bundle[][] {
  const byEnds = new Map<string, Bundle[]>();
  for (const bundle of bundles) {
    const ends = JSON.stringify([bundle.v, bundle.w]);
    byEnds.set(ends, [...(byEnds.get(ends) ?? []), bundle]);
  }
  return [...byEnds.values()];
}

/** The layout knows nothing of the ports of open groups, so parallel wires take its routes in their ports' order. */
function routes(graph: Graph, bundles: Bundle[], boxes: Map<Item, Box>): Map<Bundle, Route> {
  const portX = (bundle: Bundle) => {
    const ports = (bundle.from && boxes.get(bundle.from)?.inside?.exits) ?? (bundle.to && boxes.get(bundle.to)?.inside?.entries);
    return ports?.get(portOf(ports, bundle)) ?? 0;
  };
  const middleX = ({ points }: Route) => points[points.length >> 1]!.x;
  return new Map(
    parallels(bundles).flatMap((parallel) => {
      const found = parallel.map(({ v, w, name }) => graph.edge(v, w, name) as Route).sort((a, b) => middleX(a) - middleX(b));
      return parallel.sort((a, b) => portX(a) - portX(b)).map((bundle, index) => [bundle, found[index]!] as const);
    }),
  );
}

function placed(boxes: Box[], bundles: Bundle[]): Graph {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 20, edgesep: 12, ranksep: 28 });
  for (const { item, width, height } of boxes) graph.setNode(`item ${item.key}`, { width, height });
  const point = (id: string) => graph.hasNode(id) || graph.setNode(id, { width: 1, height: 1 });
  for (const parallel of parallels(bundles)) {
    // They may swap their routes, so each has room for the widest label.
    const width = Math.max(...parallel.map((bundle) => widthOf(labelOf(bundle))));
    for (const { v, w, name } of parallel) {
      [v, w].forEach(point);
      graph.setEdge(v, w, width ? { width, height: LINE, labelpos: "r", labeloffset: 5 } : {}, name);
    }
  }
  // Unseen edges hold the ports above and below all the members.
  for (const [side, prefix] of [[TOP, "entry "], [BOTTOM, "exit "]] as const) {
    const ports = graph.nodes().filter((id) => id.startsWith(prefix));
    const ends = ports.length ? (side === TOP ? graph.sources() : graph.sinks()) : [];
    for (const id of ends.filter((end) => end !== TOP)) {
      point(side);
      const edge = ports.includes(id) ? { weight: 1000 } : { weight: 0, minlen: 2 };
      if (side === TOP) graph.setEdge(side, id, edge);
      else graph.setEdge(id, side, edge);
    }
  }
  layout(graph as Parameters<typeof layout>[0]);
  return graph;
}

function arrange(group: Item, boxes: Box[]): Box {
  const byItem = new Map(boxes.map((box) => [box.item, box]));
  const bundles = bundled(group, byItem);
  const graph = placed(boxes, bundles);
  const centreOf = (id: string) => graph.node(id) as Point;
  const rows = new Map<number, number>(); // from a row's middle to half its height
  for (const { item, height } of boxes) {
    const { y } = centreOf(`item ${item.key}`);
    rows.set(y, Math.max(rows.get(y) ?? 0, height / 2));
  }
  const routed = routes(graph, bundles, byItem);
  const xs = boxes.flatMap(({ item, width }) => [-1, 1].map((side) => centreOf(`item ${item.key}`).x + (side * width) / 2));
  for (const { points, x, width } of routed.values()) xs.push(...points.map((point) => point.x), ...(width ? [x + width / 2] : []));
  const left = xs.reduce((a, b) => Math.min(a, b)) - SIDE;
  const natural = xs.reduce((a, b) => Math.max(a, b)) + SIDE - left;
  const width = Math.max(natural, group.parent ? sizeOf(group).width : 0);
  const [above, below] = group.parent ? [HEADER + (graph.hasNode(TOP) ? 22 : 6), graph.hasNode(BOTTOM) ? 20 : 12] : [0, 0];
  const shift = { x: (width - natural) / 2 - left, y: above - Math.min(...[...rows].map(([y, half]) => y - half)) };
  const height = Math.max(...[...rows].map(([y, half]) => y + half)) + shift.y + below;
  const moved = ({ x, y }: Point) => ({ x: x + shift.x, y: y + shift.y });
  const inside: Inside = { members: [], wires: [], entries: new Map(), exits: new Map() };
  for (const box of boxes) {
    const { x, y } = moved(centreOf(`item ${box.item.key}`));
    inside.members.push({ box, x: x - box.width / 2, y: y - box.height / 2 });
  }

  /** From a wire's end outwards: straight through that end's row, which may hold taller boxes. */
  const end = (id: string, box: Box | undefined, bundle: Bundle, towards: number, down: 1 | -1): Point[] => {
    const centre = centreOf(id);
    if (!box) {
      const { x } = moved(centre);
      (down > 0 ? inside.entries : inside.exits).set(id.slice(id.indexOf(" ") + 1), x);
      return down > 0 ? [{ x, y: 0 }, { x, y: HEADER }] : [{ x, y: height }];
    }
    const ports = down > 0 ? box.inside?.exits : box.inside?.entries;
    const reach = box.width / 2 - PADDING;
    const port = ports?.get(portOf(ports, bundle));
    const x = port === undefined ? Math.min(Math.max(towards, centre.x - reach), centre.x + reach) : centre.x - box.width / 2 + port;
    return [box.height / 2, rows.get(centre.y)!].map((distance) => moved({ x, y: centre.y + down * distance }));
  };

  // Wires run straight through a row of labels too.
  for (const { y, width } of routed.values()) if (width && !rows.has(y)) rows.set(y, LINE / 2);
  for (const [bundle, edge] of routed) {
    const { v, w, from, to } = bundle;
    const bends = edge.points.slice(1, -1);
    const text = labelOf(bundle);
    // The rows of ports are not drawn, so the bends next to them are left out.
    const kept = bends.slice(from ? 0 : 1, to ? undefined : -1);
    const through = kept.flatMap(({ x, y }) => [-1, 1].map((side) => moved({ x, y: y + side * (rows.get(y) ?? 0) })));
    const [source, target] = [from && byItem.get(from), to && byItem.get(to)];
    const points = [
      ...end(v, source, bundle, (kept[0] ?? centreOf(to ? v : w)).x, 1),
      ...through,
      ...end(w, target, bundle, (kept.at(-1) ?? centreOf(from ? w : v)).x, -1).reverse(),
    ];
    const label = text ? { ...moved(edge), text } : undefined;
    inside.wires.push({ edges: bundle.edges, points, label, hasHead: !!target && !target.inside, isDashed: !bundle.edge.label });
  }
  return { item: group, width, height, inside };
}
