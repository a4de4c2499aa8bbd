// The side panel while an op, a group or an edge is selected.
import type { Change, Connection, Details, Mark, Spread } from "../src/view/protocol";
import { button, type Content, counted, html, svg } from "./dom";
import { type Controls, link, problemList, rows, section, worded } from "./panel";
import { type Edge, isGroup, isWithin, type Item } from "./tree";

const MOST_EDGES = 50;
const BAR_HEIGHT = 40;

/** `outputs` has the names of the model's outputs. */
export function detailsOf(item: Item, details: Details, marks: Mark[], outputs: string[], controls: Controls): Content[] {
  const { title, name, explanation, layer, operands, results, attributes, weights } = details;
  const node = item.key;
  const cuts = ({ text: value, canCut, links }: Connection, index: number) => {
    if (!(canCut && controls.canWrite && (index === 0 || links.length > 0))) return false;
    const output: Change = { kind: "addOutput", value, node, name: title.replace(/_$/, "") };
    return offers(controls, [
      ["Add as output", "The model also gives this value", [output]],
      ["End here", "The model gives this value, in place of its outputs", [...removed(outputs), output], "everywhere"],
      ["Start here", "The model takes this value as an input", [{ kind: "addInput", value, node, name: "features" }]],
    ]);
  };
  return [
    html("h1", {}, title),
    html("p", { class: "quiet" }, name, layer && ` in ${layer.replaceAll("/", " / ")}`),
    explanation && html("p", {}, ...worded(explanation)),
    html("p", {}, link("Show in the text", () => controls.act({ name: "text", node }))),
    controls.canWrite && offersFor(item, details, controls),
    section("Problems", ...problemList(marks.filter((mark) => mark.node === node || mark.others?.includes(node)))),
    section("Operands", ...operands.map((operand) => connection(operand, "from", controls))),
    section("Results", ...results.map((result, index) => connection(result, "to", controls, cuts(result, index)))),
    section("Weights", ...weights.map(weightOf)),
    section("Attributes", rows(attributes.map((each) => [each.name, each.text, !each.isChosen]))),
  ];
}

type Offer = [label: string, title: string, changes: Change[], end?: Item | "everywhere"];

function offers(controls: Controls, all: Offer[]): HTMLElement {
  return html("div", { class: "buttons offers" }, ...all.map(([label, title, changes, end]) => button(label, () => controls.change(changes, end), { title })));
}

function removed(outputs: string[]): Change[] {
  return outputs.map((old) => ({ kind: "removeOutput", old }));
}

function offersFor(item: Item, { givenName: old, endBefore }: Details, controls: Controls): Content {
  const { kind } = item;
  const rename: Offer = ["Rename", `Give this ${kind} another name`, [{ kind: "rename", old, name: old }]];
  if (kind === "input") return offers(controls, [rename]);
  if (kind === "output") return offers(controls, [rename, ["Remove", "Drop this output, and the ops that only it needs", removed([old])]]);
  if (!endBefore) return false;
  const added = endBefore.added.map((each): Change => ({ kind: "addOutput", ...each }));
  const title = "The model gives what this op reads, in place of the outputs that depend on it";
  return offers(controls, [["End before this op", title, [...removed(endBefore.removed), ...added], item]]);
}

function connection({ port, text, type, links }: Connection, way: string, controls: Controls, cuts?: Content): HTMLElement {
  const neighbours = links.flatMap(({ node, title }, index) => [index ? ", " : `${way} `, link(title, () => controls.reveal(node))]);
  return html(
    "div",
    { class: "connection" },
    html("div", {}, port && html("span", { class: "quiet" }, `${port} `), html("code", {}, text), ` ${type}`),
    links.length > 0 && html("div", {}, ...neighbours),
    cuts,
  );
}

function weightOf({ name, text, spread }: Details["weights"][number]): HTMLElement {
  return html("div", { class: "connection" }, html("code", {}, name), html("div", {}, text), ...(spread ? histogram(spread) : []));
}

function histogram({ least, greatest, mean, deviation, zeros, bars, sampled }: Spread): Content[] {
  const short = (number: number) => String(Number(number.toPrecision(3)));
  const among = sampled ? `, in a sample of ${sampled.toLocaleString("en")}` : "";
  if (bars.length === 0) return [html("div", { class: "quiet" }, `Every finite number is ${short(least)}${among}.`)];
  const tallest = Math.max(...bars);
  const drawn = bars.map((count, x) => {
    const height = count && Math.max(1, (count / tallest) * BAR_HEIGHT); // so that an outlier shows
    return svg("rect", { x, y: BAR_HEIGHT - height, width: 0.85, height });
  });
  const frame = { class: "histogram", viewBox: `0 0 ${bars.length} ${BAR_HEIGHT}`, preserveAspectRatio: "none" };
  return [
    svg("svg", { ...frame, role: "img", "aria-label": "How its numbers are distributed" }, ...drawn),
    html("div", { class: "axis quiet" }, html("span", {}, short(least)), html("span", {}, short(greatest))),
    html("div", { class: "quiet" }, `Mean ${short(mean)}, deviation ${short(deviation)}`, zeros > 0 && `, ${short(zeros * 100)}% zeros`, among),
  ];
}

export function groupDetails(group: Item, items: Item[], marks: Mark[], controls: Controls): Content[] {
  const ops = items.filter((item) => !isGroup(item) && isWithin(item, group));
  const counts = new Map<string, number>();
  for (const { title } of ops) counts.set(title, (counts.get(title) ?? 0) + 1);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 20);
  const keys = new Set(ops.map(({ key }) => key));
  const own = marks.filter(({ node, others = [] }) => [node ?? "", ...others].some((key) => keys.has(key)));
  return [
    html("h1", {}, group.title),
    section("Problems", ...problemList(own, (node) => controls.reveal(node))),
    section(counted(ops.length, "op"), rows(commonest.map(([title, count]) => [title, count.toLocaleString("en")]))),
  ];
}

/** A wire between closed groups can stand for several edges. */
export function edgeDetails(edges: Edge[], controls: Controls): Content[] {
  const end = ({ title, key }: Item) => link(title, () => controls.reveal(key));
  const listed = edges.slice(0, MOST_EDGES).map(({ source, target, label }) =>
    html("div", { class: "connection" }, html("div", {}, "from ", end(source), " to ", end(target)), html("div", { class: "quiet" }, label)),
  );
  return [
    html("h1", {}, edges.length > 1 ? counted(edges.length, "edge") : "Edge"),
    ...listed,
    edges.length > MOST_EDGES && html("p", {}, `And ${counted(edges.length - MOST_EDGES, "other")}.`),
    edges.length === 1 && html("p", { class: "quiet" }, "The keys ↑ and ↓ go to its ends."),
  ];
}
