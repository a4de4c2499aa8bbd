// The keyboard, wherever the focus is in the view. A control keeps the keys that it needs.
import type { Canvas } from "./canvas";
import type { Drawn } from "./drawing";
import type { Search } from "./search";
import { HEADER } from "./sizes";
import { isGroup, type Item } from "./tree";

export const KEYS = "Arrows move, Enter opens or closes a layer or shows an op's line, + and - zoom, 0 fits, and Ctrl+F searches.";
const DIRECTIONS: Record<string, [number, number] | undefined> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};
const [ZOOM, PAN] = [1.25, 80];

export function handleKeys(canvas: Canvas, search: Search, showInText: (op: Item) => void): void {
  const { camera } = canvas;
  const enter = ({ selected } = canvas) => selected && (isGroup(selected) ? canvas.toggle(selected) : showInText(selected));
  const commands: Record<string, (() => unknown) | undefined> = {
    Enter: enter,
    " ": () => canvas.selected && canvas.toggle(canvas.selected),
    Escape: () => canvas.select(undefined, true),
    "+": () => camera.zoom(ZOOM),
    "=": () => camera.zoom(ZOOM),
    "-": () => camera.zoom(1 / ZOOM),
    "0": () => canvas.fit(),
    "/": () => search.start(),
  };
  document.addEventListener("keydown", (event) => {
    const isFind = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "f" && !event.altKey;
    if (!isFind && event.key !== "F3") return;
    event.preventDefault();
    event.stopPropagation(); // or VS Code would search the text beside the view
    if (isFind) search.start();
    else search.step(event.shiftKey ? -1 : 1);
  });
  addEventListener("keydown", (event) => {
    const isOnPicture = event.target === canvas.element;
    if (event.target instanceof HTMLInputElement || (!isOnPicture && ["Enter", " "].includes(event.key))) return;
    const [direction, command] = [DIRECTIONS[event.key], commands[event.key]];
    if (direction && (event.target as Element).closest(".side")) return; // which the arrows scroll
    if (event.ctrlKey || event.metaKey || event.altKey || !(direction ?? command)) return;
    event.preventDefault();
    canvas.element.focus();
    if (!direction) command?.();
    else if (event.shiftKey) camera.pan(direction[0] * PAN, direction[1] * PAN);
    else if (canvas.selectedEdges.length) follow(canvas, direction);
    else step(canvas, direction);
  });
}

/** Up an edge to its source, or down to its target. */
function follow(canvas: Canvas, [across, down]: [number, number]): void {
  const { source, target } = canvas.selectedEdges[0]!;
  canvas.reveal((across + down < 0 ? source : target).key, true);
}

/** To the nearest item that way. An open group stands where its title does. */
function step(canvas: Canvas, [across, down]: [number, number]): void {
  const spot = ({ x, y, width, height, isOpen }: Drawn) => ({ x, y, width, height: isOpen ? HEADER : height });
  const current = canvas.selected && canvas.shown.get(canvas.selected);
  const { x, y } = canvas.camera.aim;
  const from = current ? spot(current) : { x, y, width: 0, height: 0 };
  let best: { item: Item; drawn: Drawn; cost: number } | undefined;
  for (const [item, drawn] of canvas.shown) {
    const to = spot(drawn);
    const [dx, dy] = [to.x + to.width / 2 - from.x - from.width / 2, to.y + to.height / 2 - from.y - from.height / 2];
    const gap = Math.max(0, Math.abs(dx) - (to.width + from.width) / 2);
    const isAhead = across ? dx * across > 0 && gap > 0 : dy * down > (to.height + from.height) / 2 - 1;
    const cost = across ? gap + 3 * Math.abs(dy) : Math.abs(dy) + gap + Math.abs(dx) / 10;
    if ((isAhead || !current) && cost < (best?.cost ?? Infinity)) best = { item, drawn, cost };
  }
  if (!best) return;
  canvas.camera.include(spot(best.drawn));
  canvas.select(best.item, true);
}
