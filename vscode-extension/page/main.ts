// The model view's page: it joins the picture, the search and the side panel, and talks to the extension.
import type { Action, Details, FromPage, Mark, Place, ToPage } from "../src/view/protocol";
import { Canvas, type CanvasState } from "./canvas";
import { ChangeList, type ChangeListState } from "./changeList";
import { detailsOf, edgeDetails, groupDetails } from "./details";
import { button, type Content, html } from "./dom";
import { handleKeys, KEYS } from "./keys";
import { canWrite, type Known, overviewOf } from "./overview";
import { type Controls, link, status, worded } from "./panel";
import { Search } from "./search";
import "./style.css";
import { isGroup, type Item, type Tree } from "./tree";

interface State {
  place?: Place;
  canvas?: CanvasState;
  changes?: ChangeListState;
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): State | undefined;
  setState(state: State): void;
};

const host = acquireVsCodeApi();
const state = host.getState() ?? {};
const known: Partial<Known> & { details?: [string, Details]; failure?: string } = {};
const act = (action: Action) => host.postMessage({ kind: "act", action });
const save = (change: State) => host.setState(Object.assign(state, change));

const canvas = new Canvas(state.canvas, onSelect, (canvas) => save({ canvas }));
const sheet = html("div");
const panel = html("aside", { "aria-label": "About the model", tabindex: 0 }, sheet);
let shown: { subject: string; tree: Tree } | undefined;
const changes = new ChangeList(state.changes, {
  post: (message) => host.postMessage(message),
  save: (changes) => save({ changes }),
  reveal,
  fade: (nodes) => canvas.fade(nodes),
});
const search = new Search(() => canvas.tree.items, ({ key }) => reveal(key), () => canvas.element.focus());
const tool = (text: string, title: string, onClick: () => void) => button(text, onClick, { title, "aria-label": text.length > 1 ? undefined : title });
const opener = tool("Open all", "Open all layers", () => void openAll());
const toolbar = html(
  "div",
  { class: "toolbar", role: "toolbar" },
  search.element,
  html("div", { class: "buttons for-graph" },
    tool("−", "Zoom out", () => canvas.camera.zoom(0.8)),
    tool("+", "Zoom in", () => canvas.camera.zoom(1.25)),
    tool("Fit", `Fit the graph to the screen. ${KEYS}`, () => canvas.fit()),
    opener,
    tool("Close all", "Close all layers", () => canvas.closeAll()),
    tool("SVG", "Save the picture as an SVG file", () => act({ name: "savePicture", svg: canvas.asFile() })),
    tool("Text", "Open the program as text", () => act({ name: "text" })),
  ),
  document.body.dataset.form === "json" && tool("JSON", "Open the file as it is", () => act({ name: "json" })),
);
document.body.append(html("div", { class: "side" }, panel, changes.element), html("main", {}, toolbar, canvas.element));
handleKeys(canvas, search, ({ key }) => act({ name: "text", node: key }));

function reveal(node: string): void {
  canvas.reveal(node, true);
  canvas.element.focus();
}

async function openAll(): Promise<void> {
  await canvas.openAll((share) => (opener.textContent = `${Math.floor(share * 100)}% open`));
  opener.textContent = "Open all";
}

/** The problems, and the weights with suspect numbers. */
function marks(): Mark[] {
  return [...(known.overview?.problems ?? []), ...(known.suspects ?? [])];
}

function markGraph(): void {
  const grave = known.overview?.problems.filter(({ severity }) => severity !== "hint") ?? [];
  const suspects = ["warning", "hint"].flatMap((severity) => known.suspects?.filter((each) => each.severity === severity) ?? []);
  canvas.mark([...grave, ...suspects]);
}

function onSelect(item: Item | undefined, isByUser: boolean): void {
  if (item && !isGroup(item)) host.postMessage({ kind: "select", node: item.key, isByUser });
  showPanel();
}

function panelContents(): Content[] {
  const { name = "", overview, details, failure } = known;
  const { selected, selectedEdges, tree } = canvas;
  if (failure) return [status("error", ...worded(failure))];
  const controls: Controls = {
    act,
    reveal,
    change: (added, end) => {
      const behind = typeof end === "object" ? tree.downstreamOf(end) : undefined;
      changes.add(added, (node) => end === "everywhere" || !!behind?.has(node));
    },
    askForShapes: () => act({ name: "shapes", chosen: changes.shapes, added: changes.addedInputs }),
    canWrite: !!overview && canWrite(overview),
  };
  const outputs = overview?.summary?.outputs.map((output) => output.name) ?? [];
  const back = html("p", {}, link(`← ${overview?.dump ?? "Overview"}`, () => canvas.select(undefined, true)));
  if (selectedEdges.length) return [back, ...edgeDetails(selectedEdges, controls)];
  if (selected && isGroup(selected)) return [back, ...groupDetails(selected, tree.items, marks(), controls)];
  if (selected && details?.[0] === selected.key) return [back, ...detailsOf(selected, details[1], marks(), outputs, controls)];
  return overview ? overviewOf({ ...known, name, overview }, tree.items, controls) : [html("p", { class: "quiet" }, "Checking the model…")];
}

function showPanel(): void {
  // An op's details take a moment. Until then the last ones stay, so that the panel does not flicker, but do nothing.
  sheet.inert = !!canvas.selected && !isGroup(canvas.selected) && known.details?.[0] !== canvas.selected.key && !known.failure;
  if (sheet.inert && shown) return;
  const contents = html("div", {}, ...panelContents());
  const old = [...sheet.children];
  // What reads the same stays, with the focus, what is unfolded and a click that is under way. But links lead from
  // the selected op, and two ops can read alike.
  const subject = [canvas.selected?.key, canvas.selectedEdges[0]?.source.key, canvas.selectedEdges[0]?.target.key].join();
  const isSameSubject = shown?.subject === subject && shown.tree === canvas.tree;
  const parts = [...contents.children].map((part) => {
    const twin = isSameSubject ? old.findIndex((each) => each.textContent === part.textContent) : -1;
    return twin < 0 ? part : old.splice(twin, 1)[0]!;
  });
  const hadFocus = panel.contains(document.activeElement);
  if (shown?.subject !== subject) panel.scrollTop = 0;
  shown = { subject, tree: canvas.tree };
  for (const part of old) part.remove();
  for (const [index, part] of parts.entries()) if (sheet.children[index] !== part) sheet.insertBefore(part, sheet.children[index] ?? null);
  if (hadFocus && !panel.contains(document.activeElement)) canvas.element.focus();
}

function receive(message: ToPage): void {
  switch (message.kind) {
    case "graph":
      save({ place: message.place });
      known.targets = known.suspects = known.details = undefined;
      changes.noteGraph(message.digest);
      document.body.classList.toggle("no-graph", !message.graph?.nodes.length);
      if (message.graph?.nodes.length) canvas.show(message.graph);
      else canvas.select(undefined, false);
      if (message.reveal) canvas.reveal(message.reveal, false);
      break;
    case "overview":
      Object.assign(known, { name: message.name, overview: message.overview, failure: undefined });
      changes.noteSummary((canWrite(message.overview) && message.overview.summary) || null);
      markGraph();
      break;
    case "suspects":
      known.suspects = message.suspects;
      markGraph();
      break;
    case "change":
      return changes.add([message.change]);
    case "tried":
      return changes.noteTrial(message.request, message.trial);
    case "targets":
      known.targets = message.targets;
      break;
    case "details":
      known.details = [message.node, message.details];
      break;
    case "reveal":
      return canvas.reveal(message.node, false);
    case "failure":
      known.failure = message.message;
      changes.noteSummary(null);
  }
  showPanel();
}

addEventListener("message", ({ data }: MessageEvent<ToPage>) => receive(data));
addEventListener("focus", () => document.activeElement === document.body && canvas.element.focus());
showPanel();
// The first picture is made to fit the screen, and a page can start without a size.
const sized = new ResizeObserver(() => {
  if (!document.body.clientHeight) return;
  sized.disconnect();
  host.postMessage({ kind: "ready" });
});
sized.observe(document.body);
