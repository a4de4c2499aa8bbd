// The picture: which groups are open, what is selected, and what the mouse does.
import type { Graph, Mark, Severity } from "../src/view/protocol";
import { type Aim, Camera } from "./camera";
import { svg } from "./dom";
import { Drawing } from "./drawing";
import { Layouts } from "./layout";
import { pictureFile } from "./pictureFile";
import { type Edge, groupsAround, isGroup, isWithin, type Item, Tree } from "./tree";

// Scales: at which text is easily read, and at which it still can be, for a picture that would be nearly empty.
const [READABLE, LEGIBLE] = [0.8, 0.6];
const [FEWEST_ITEMS, MOST_TRIES] = [8, 16];
const LONGEST_FREEZE_MS = 100;

export interface CanvasState {
  open: string[];
  selected?: string;
  aim: Aim;
}

export class Canvas {
  private readonly world = svg("g");
  readonly element = svg("svg", { class: "canvas", tabindex: 0, role: "tree", "aria-label": "The model's graph" }, this.world);
  readonly camera: Camera;
  tree = new Tree({ nodes: [], edges: [] });
  selected?: Item;
  /** Those of the wire that was clicked, while no item is selected. */
  selectedEdges: Edge[] = [];
  private layouts: Layouts;
  private faded = new Set<string>();
  private opening?: Layouts; // being made for Open all
  private marks = new Map<Item, Severity>();
  private drawing?: Drawing;
  private openedForCursor: string[] = [];

  constructor(
    private saved: CanvasState | undefined,
    private readonly onSelect: (item: Item | undefined, isByUser: boolean) => void,
    private readonly onChange: (state: CanvasState) => void,
  ) {
    this.layouts = new Layouts(new Set(saved?.open));
    this.camera = new Camera(this.element, this.world, () => this.save());
    this.element.addEventListener("click", (event) => this.onClick(event));
  }

  private get open(): Set<string> {
    return this.layouts.open;
  }

  get shown() {
    return this.drawing?.shown ?? new Map<Item, never>();
  }

  /** The first graph is fitted to the screen, as is that of another model. An edited one keeps the place, and the selection where it is. */
  show(graph: Graph): void {
    const [known, before] = [this.tree.byKey, this.selected && this.shown.get(this.selected)];
    this.tree = new Tree(graph);
    const top = this.tree.root.children;
    const isAnother = known.size > 0 && top.filter(({ key }) => known.has(key)).length < top.length / 2;
    const saved = isAnother ? undefined : this.saved;
    this.layouts = new Layouts(this.open);
    const isFirst = known.size === 0;
    for (const { kind, key } of this.tree.items) if (kind === "region" && !known.has(key) && !(isFirst && saved)) this.open.add(key);
    if (!saved) this.openWhatFits();
    this.draw();
    const selected = this.tree.byKey.get(saved?.selected ?? "");
    const after = selected && this.shown.get(selected);
    if (!saved) this.fit(LEGIBLE);
    else if (before && after) this.camera.move({ x: saved.aim.x + after.x - before.x, y: saved.aim.y + after.y - before.y });
    else this.camera.move(saved.aim);
    if (saved && !isFirst && !after) this.camera.include(this.nearestToAim());
    this.select(after && selected, false);
  }

  /** The gravest come first. A hint is too slight to show on a closed group. */
  mark(marks: Mark[]): void {
    const before = this.marks;
    this.marks = new Map();
    for (const { severity, node, others = [] } of marks) {
      const items = [node ?? "", ...others].flatMap((key) => this.tree.byKey.get(key) ?? []);
      const groups = severity === "hint" ? [] : items.flatMap(groupsAround);
      for (const each of [...items, ...groups]) if (!this.marks.has(each)) this.marks.set(each, severity);
    }
    // Drawing anew would take the element away from under a click.
    const isSame = before.size === this.marks.size && [...before].every(([item, severity]) => this.marks.get(item) === severity);
    if (this.drawing && !isSame) this.draw();
  }

  /** Fades these ops, and the closed groups that hold no others. */
  fade(keys: string[]): void {
    this.faded = new Set(keys);
    const isFaded = (item: Item): boolean => (isGroup(item) ? item.children.every(isFaded) : this.faded.has(item.key));
    for (const [item, { element, isOpen }] of this.shown) element.classList.toggle("faded", !isOpen && isFaded(item));
  }

  fit(smallest = 0): void {
    const box = this.layouts.boxOf(this.tree.root);
    this.camera.centre({ x: 0, y: 0, ...box }, Math.max(smallest, this.camera.scaleToFit(box)));
  }

  /** Opens or closes a group. The middle of its top stays where it is on the screen, if the group then fits. */
  toggle(group: Item): void {
    const before = this.shown.get(group);
    if (!before || !isGroup(group)) return;
    this.openedForCursor = [];
    this.layouts.setOpen(group, !before.isOpen);
    this.draw();
    const [after, { x, y }] = [this.shown.get(group)!, this.camera.aim];
    this.camera.move({ x: x + after.x + after.width / 2 - before.x - before.width / 2, y: y + after.y - before.y });
    this.camera.include({ ...after, x: after.x + after.width / 2, width: 0 });
    if (this.selected && !this.shown.has(this.selected)) this.select(group, true);
  }

  /** A large model takes seconds, so the page is let go now and then. `onProgress` gets the share that is done. */
  async openAll(onProgress: (share: number) => void): Promise<void> {
    const groups = this.tree.items.filter(isGroup).reverse(); // each after those that it holds
    const [tree, layouts] = [this.tree, (this.opening = new Layouts(new Set(groups.map(({ key }) => key))))];
    let resumed = performance.now();
    for (const [done, group] of groups.entries()) {
      layouts.boxOf(group);
      if (performance.now() - resumed < LONGEST_FREEZE_MS) continue;
      onProgress(done / groups.length);
      await new Promise((resume) => setTimeout(resume));
      if (tree !== this.tree || layouts !== this.opening) return;
      resumed = performance.now();
    }
    this.layouts = layouts;
    this.openedForCursor = [];
    this.draw();
    this.fit(LEGIBLE);
    // The top left corner of a picture that does not fit is often empty.
    const topmost = [...this.shown.values()].filter(({ isOpen }) => !isOpen).reduce((a, b) => (b.y < a.y ? b : a));
    const anchor = (this.selected && this.shown.get(this.selected)) ?? topmost;
    const screen = this.element.getBoundingClientRect();
    if (layouts.boxOf(tree.root).width * LEGIBLE > screen.width) this.camera.move({ x: anchor.x + anchor.width / 2 });
    this.camera.include(anchor);
  }

  closeAll(): void {
    this.opening = undefined;
    for (const item of this.tree.items) if (item.kind !== "region") this.layouts.setOpen(item, false);
    this.draw();
    this.select(undefined, true);
    this.fit();
  }

  /** Opens the groups around an item, and centres it. Those that the cursor opened close again behind it. */
  reveal(key: string, isByUser: boolean): void {
    const item = this.tree.byKey.get(key);
    if (!item) return;
    for (const group of isByUser ? [] : this.openedForCursor.flatMap((each) => this.tree.byKey.get(each) ?? [])) {
      this.layouts.setOpen(group, false);
    }
    const closed = groupsAround(item).filter((group) => !this.open.has(group.key));
    for (const group of closed) this.layouts.setOpen(group, true);
    this.openedForCursor = isByUser ? [] : closed.map((group) => group.key);
    this.draw();
    this.camera.centre(this.shown.get(item)!, Math.max(this.camera.aim.scale, 1));
    this.select(item, isByUser);
  }

  /** The whole picture, with the groups as they are now, as the text of an SVG file. */
  asFile(): string {
    const box = this.layouts.boxOf(this.tree.root);
    return pictureFile(new Drawing(box, this.marks).element, box, this.element);
  }

  select(item: Item | undefined, isByUser: boolean, edges: Edge[] = []): void {
    this.selected = item;
    this.selectedEdges = edges;
    this.highlight();
    this.save();
    this.onSelect(item, isByUser);
  }

  private openWhatFits(): void {
    const closed = [...this.tree.root.children];
    let count = closed.length;
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const [group] = closed.filter(isGroup).sort((a, b) => a.depth - b.depth || b.ops - a.ops);
      if (!group) return;
      closed.splice(closed.indexOf(group), 1);
      if (group.title === "unused parameters") continue;
      this.layouts.setOpen(group, true);
      if (this.camera.scaleToFit(this.layouts.boxOf(this.tree.root)) < (count < FEWEST_ITEMS ? LEGIBLE : READABLE)) {
        this.layouts.setOpen(group, false);
      } else {
        closed.push(...group.children);
        count += group.children.length;
      }
    }
  }

  /** So that a program that has shrunk does not leave the screen empty. */
  private nearestToAim() {
    const { x, y } = this.camera.aim;
    const closed = [...this.shown.values()].filter(({ isOpen }) => !isOpen);
    const [nearest] = closed.sort((a, b) => Math.hypot(a.x - x, a.y - y) - Math.hypot(b.x - x, b.y - y));
    return nearest ?? { x, y, width: 0, height: 0 };
  }

  private draw(): void {
    this.drawing = new Drawing(this.layouts.boxOf(this.tree.root), this.marks);
    this.world.replaceChildren(this.drawing.element);
    this.highlight();
    if (this.faded.size) this.fade([...this.faded]);
  }

  private highlight(): void {
    this.element.querySelector(".selected")?.classList.remove("selected");
    const element = this.selected && this.shown.get(this.selected)?.element;
    element?.classList.add("selected");
    this.element.setAttribute("aria-activedescendant", element?.id ?? "");
    const [{ selected }, chosen] = [this, new Set(this.selectedEdges)];
    const isLit = (edge: Edge) => (selected ? isWithin(edge.source, selected) !== isWithin(edge.target, selected) : chosen.has(edge));
    for (const [wire, edges] of this.drawing?.wires ?? []) wire.classList.toggle("lit", edges.some(isLit));
  }

  private save(): void {
    if (!this.drawing) return;
    this.saved = { open: [...this.open], selected: this.selected?.key, aim: this.camera.aim };
    this.onChange(this.saved);
  }

  /** A closed group opens with a click anywhere, and an open one closes with a click on its title. */
  private onClick({ target, detail }: MouseEvent): void {
    if (this.camera.hasDragged || detail > 1) return;
    const element = target as Element;
    const edges = this.drawing?.wires.get(element.parentElement!);
    if (edges) return this.select(undefined, true, edges);
    const item = this.tree.byKey.get(element.closest(".item")?.getAttribute("data-key") ?? "");
    if (!item || !isGroup(item)) this.select(item, true);
    else if (!this.shown.get(item)?.isOpen || element.closest(".label")) this.toggle(item);
    else this.select(undefined, true);
  }
}
