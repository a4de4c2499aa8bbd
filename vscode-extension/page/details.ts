// The side panel while an op or a group is selected.
import type { Connection, Details, Problem } from "../src/view/protocol";
import { button, type Content, counted, html } from "./dom";
import { type Controls, link, problemList, rows, section, worded } from "./panel";
import { groupsAround, isGroup, type Item } from "./tree";

const CUTS = [
  ["addOutput", "Add as output…", "Write a model that also gives this value"],
  ["endHere", "End here…", "Write a model that gives only this value"],
  ["startHere", "Start here…", "Write a model that takes this value as an input"],
] as const;

export function detailsOf(node: string, details: Details, problems: Problem[], controls: Controls): Content[] {
  const { title, name, explanation, layer, operands, results, attributes, weights } = details;
  return [
    html("h1", {}, title),
    html("p", { class: "quiet" }, name, layer && ` in ${layer.replaceAll("/", " / ")}`),
    explanation && html("p", {}, ...worded(explanation)),
    html("p", {}, link("Show in the text", () => controls.act({ name: "text", node }))),
    section("Problems", ...problemList(problems.filter((problem) => problem.node === node || problem.others?.includes(node)))),
    section("Operands", ...operands.map((operand) => connection(operand, "from", controls))),
    section("Results", ...results.map((result, index) => connection(result, "to", controls, index === 0))),
    section("Weights", ...weights.map((weight) => html("div", { class: "connection" }, html("code", {}, weight.name), html("div", {}, weight.text)))),
    section("Attributes", rows(attributes.map((each) => [each.name, each.text, !each.isChosen]))),
  ];
}

function connection({ port, text, type, links, canCut }: Connection, way: string, controls: Controls, isMain = false): HTMLElement {
  const neighbours = links.flatMap(({ node, title }, index) => [index ? ", " : `${way} `, link(title, () => controls.reveal(node))]);
  const cuts = CUTS.map(([name, label, title]) => button(label, () => controls.act({ name, value: text }), { title }));
  return html(
    "div",
    { class: "connection" },
    html("div", {}, port && html("span", { class: "quiet" }, `${port} `), html("code", {}, text), ` ${type}`),
    links.length > 0 && html("div", {}, ...neighbours),
    canCut && controls.canWrite && (isMain || links.length > 0) && html("div", { class: "buttons" }, ...cuts),
  );
}

export function groupDetails(group: Item, items: Item[], problems: Problem[], controls: Controls): Content[] {
  const ops = items.filter((item) => !isGroup(item) && groupsAround(item).includes(group));
  const counts = new Map<string, number>();
  for (const { title } of ops) counts.set(title, (counts.get(title) ?? 0) + 1);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 20);
  const keys = new Set(ops.map(({ key }) => key));
  return [
    html("h1", {}, group.title),
    section("Problems", ...problemList(problems.filter(({ node, others = [] }) => [node ?? "", ...others].some((key) => keys.has(key))), (node) => controls.reveal(node))),
    section(counted(ops.length, "op"), rows(commonest.map(([title, count]) => [title, count.toLocaleString("en")]))),
  ];
}
