// Turns laid-out boxes into SVG.
import type { Point } from "@dagrejs/dagre";
import type { Severity } from "../src/view/protocol";
import { svg } from "./dom";
import type { Box, Wire } from "./layout";
import { CHEVRON, HEADER, LINE, PADDING, sizeOf, widthOf } from "./sizes";
import { type Edge, isGroup, type Item } from "./tree";

const HEAD = 6;
const MARKS = {
  error: { sign: "!", words: "has an error" },
  warning: { sign: "!", words: "has a warning" },
  hint: { sign: "0", words: "has a weight that is all zeros" },
};

export interface Rect extends Point {
  width: number;
  height: number;
}

export interface Drawn extends Rect {
  element: SVGElement;
  isOpen: boolean;
}

export class Drawing {
  readonly element = svg("g");
  /** Each item that can be seen, in the coordinates of the whole graph. */
  readonly shown = new Map<Item, Drawn>();
  readonly wires = new Map<Element, Edge[]>();

  constructor(root: Box, private readonly marks: Map<Item, Severity>) {
    this.fill(this.element, root, { x: 0, y: 0 });
  }

  private fill(element: SVGElement, { inside }: Box, origin: Point): void {
    for (const wire of inside?.wires ?? []) this.wires.set(element.appendChild(wireElement(wire)), wire.edges);
    for (const { box, x, y } of inside?.members ?? []) element.append(this.boxElement(box, x, y, origin));
  }

  private boxElement(box: Box, x: number, y: number, origin: Point): SVGElement {
    const { item, width, height } = box;
    const isOpen = !!box.inside;
    const mark = isOpen ? undefined : this.marks.get(item);
    const element = svg("g", {
      id: `item-${this.shown.size}`,
      class: ["item", item.kind, item.kind === "op" && item.family, isOpen && "open", mark].filter(Boolean).join(" "),
      transform: `translate(${x} ${y})`,
      role: "treeitem",
      "aria-label": [item.title, ...item.lines, mark && MARKS[mark].words].filter(Boolean).join(", "),
      "aria-expanded": isGroup(item) ? String(isOpen) : undefined,
      "data-key": item.key,
    }, svg("rect", { class: "frame", width, height, rx: item.kind === "input" || item.kind === "output" ? HEADER / 2 : 5 }));
    const corner = { x: origin.x + x, y: origin.y + y };
    this.shown.set(item, { ...corner, width, height, element, isOpen });
    this.fill(element, box, corner);
    if (isGroup(item) && !isOpen) element.append(...stripes(item, width, height));
    element.append(labelElement(item, isOpen));
    if (mark) element.append(svg("circle", { class: "badge", cx: width - 2, cy: 2, r: 7 }), svg("text", { class: "sign", x: width - 2, y: 6 }, MARKS[mark].sign));
    return element;
  }
}

/** Along the foot of a closed group: the colours of its ops, by their shares. */
function stripes({ families, ops }: Item, width: number, height: number): SVGElement[] {
  let x = PADDING;
  return [...families].map(([family, count]) => {
    const length = ((width - 2 * PADDING) * count) / ops;
    return svg("rect", { class: `stripe ${family}`, x: (x += length) - length, y: height - 3.5, width: length, height: 2.5 });
  });
}

function labelElement(item: Item, isOpen: boolean): SVGElement {
  const left = PADDING + (isGroup(item) ? CHEVRON : 0);
  const lines = item.lines.map((line, index) => {
    const place = item.kind === "op" ? { x: left, y: HEADER + 6 + index * LINE } : { x: left + widthOf(item.title, true) + PADDING, y: 17.5 };
    return svg("text", { class: "line", ...place }, line);
  });
  return svg(
    "g",
    { class: "label" },
    // Wires that enter an open group pass behind its title.
    isOpen && svg("rect", { class: "backing", x: 4, y: 4, width: sizeOf(item).width - 8, height: HEADER - 8 }),
    isGroup(item) && svg("path", { class: "chevron", d: isOpen ? "M10 11l4 4l4-4" : "M12 9l4 4l-4 4" }),
    svg("text", { class: "title", x: left, y: 17.5 }, item.title),
    ...lines,
  );
}

function wireElement({ points, label, hasHead, isDashed }: Wire): SVGElement {
  const tip = points.at(-1)!;
  const stop = hasHead ? tip.y - HEAD : tip.y;
  const clipped = hasHead && points[0]!.y < tip.y ? points.map(({ x, y }) => ({ x, y: Math.min(y, stop) })) : points;
  const path = clipped.map(({ x, y }, index) => {
    const last = clipped[index - 1];
    return last ? `C${last.x} ${(last.y + y) / 2} ${x} ${(last.y + y) / 2} ${x} ${y}` : `M${x} ${y}`;
  });
  return svg(
    "g",
    { class: isDashed ? "wire dashed" : "wire" },
    svg("path", { class: "grip", d: path.join("") }),
    svg("path", { class: "course", d: path.join("") }),
    hasHead && svg("path", { class: "head", d: `M${tip.x} ${tip.y}l-3.5 ${-HEAD}h7z` }),
    label && svg("text", { x: label.x, y: label.y + 4 }, label.text),
  );
}
