// The model view's page: it joins the picture, the search and the side panel, and talks to the extension.
import type { Action, Details, FromPage, Overview, Place, ToPage, Verdict } from "../src/view/protocol";
import { Canvas, type CanvasState } from "./canvas";
import { detailsOf, groupDetails } from "./details";
import { button, type Content, html } from "./dom";
import { handleKeys, KEYS } from "./keys";
import { canWrite, overviewOf } from "./overview";
import { link, status, worded } from "./panel";
import { searchBox } from "./search";
import "./style.css";
import { isGroup, type Item } from "./tree";

interface State {
  place?: Place;
  canvas?: CanvasState;
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): State | undefined;
  setState(state: State): void;
};

const host = acquireVsCodeApi();
const state = host.getState() ?? {};
const known: { name?: string; overview?: Overview; targets?: Verdict[]; details?: [string, Details]; failure?: string } = {};
const act = (action: Action) => host.postMessage({ kind: "act", action });
const save = (change: State) => host.setState(Object.assign(state, change));

const canvas = new Canvas(state.canvas, onSelect, (canvas) => save({ canvas }));
const panel = html("aside", { "aria-label": "About the model" });
const search = searchBox(() => canvas.tree.items, ({ key }) => reveal(key), () => canvas.element.focus());
const tool = (text: string, title: string, onClick: () => void) => button(text, onClick, { title, "aria-label": text.length > 1 ? undefined : title });
const toolbar = html(
  "div",
  { class: "toolbar", role: "toolbar" },
  search.element,
  html("div", { class: "buttons for-graph" },
    tool("−", "Zoom out", () => canvas.camera.zoom(0.8)),
    tool("+", "Zoom in", () => canvas.camera.zoom(1.25)),
    tool("Fit", `Fit the graph to the screen. ${KEYS}`, () => canvas.fit()),
    tool("Close all", "Close all layers", () => canvas.closeAll()),
    tool("Text", "Open the program as text", () => act({ name: "text" })),
  ),
  document.body.dataset.form === "json" && tool("JSON", "Open the file as it is", () => act({ name: "json" })),
);
document.body.append(panel, html("main", {}, toolbar, canvas.element));
handleKeys(canvas, () => search.input.select(), ({ key }) => act({ name: "text", node: key }));

function reveal(node: string): void {
  canvas.reveal(node, true);
  canvas.element.focus();
}

function onSelect(item: Item | undefined, isByUser: boolean): void {
  // An op's details take a moment, and until then the last ones stay, so that the panel does not flicker.
  if (item && !isGroup(item)) host.postMessage({ kind: "select", node: item.key, isByUser });
  else showPanel();
}

function panelContents(): Content[] {
  const { name = "", overview, targets, details, failure } = known;
  const { selected } = canvas;
  if (failure) return [status("error", ...worded(failure))];
  const controls = { act, reveal, canWrite: !!overview && canWrite(overview) };
  const problems = overview?.problems ?? [];
  const back = html("p", {}, link(`← ${overview?.dump ?? "Overview"}`, () => canvas.select(undefined, true)));
  if (selected && isGroup(selected)) return [back, ...groupDetails(selected, canvas.tree.items, problems, controls)];
  if (selected && details?.[0] === selected.key) return [back, ...detailsOf(...details, problems, controls)];
  return overview ? overviewOf(name, overview, targets, controls) : [html("p", { class: "quiet" }, "Checking the model…")];
}

function showPanel(): void {
  const contents = html("div", {}, ...panelContents());
  if (contents.textContent === panel.textContent) return; // which keeps the focus, and what is unfolded
  const hadFocus = panel.contains(document.activeElement);
  if (contents.querySelector("h1")?.textContent !== panel.querySelector("h1")?.textContent) panel.scrollTop = 0;
  panel.replaceChildren(contents);
  if (hadFocus) canvas.element.focus();
}

function receive(message: ToPage): void {
  switch (message.kind) {
    case "graph":
      save({ place: message.place });
      known.targets = undefined;
      document.body.classList.toggle("no-graph", !message.graph?.nodes.length);
      if (message.graph?.nodes.length) canvas.show(message.graph);
      else canvas.select(undefined, false);
      if (message.reveal) canvas.reveal(message.reveal, false);
      break;
    case "overview":
      Object.assign(known, { name: message.name, overview: message.overview, failure: undefined });
      canvas.mark(message.overview.problems);
      break;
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
