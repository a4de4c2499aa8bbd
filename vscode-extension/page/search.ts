// Finds ops, layers, values and parameters by name.
import { html } from "./dom";
import { isGroup, type Item, pathOf } from "./tree";

const ROWS_AT_ONCE = 50;

interface Match {
  item: Item;
  name: string;
}

/** The view spaces a path out, and the model does not. */
function folded(name: string): string {
  return name.toLowerCase().replace(/\s*\/\s*/g, "/").replace(/^\/|\/$/g, "");
}

/** Whole names first, then titles, then any other name. */
function matches(items: Item[], wanted: string): Match[] {
  const ranks: Match[][] = [[], [], []];
  for (const item of items.filter(({ kind }) => kind !== "run")) {
    const path = wanted.includes("/") && item.parent?.parent ? [`${pathOf(item)} / ${item.title}`] : [];
    const names = [item.title, ...(isGroup(item) ? path : [...(item.names ?? []), ...path])].filter((name) => folded(name).includes(wanted));
    const whole = names.find((name) => folded(name) === wanted);
    const name = whole ?? names[0];
    if (name !== undefined) ranks[whole ? 0 : name === item.title ? 1 : 2]!.push({ item, name });
  }
  return ranks.flat();
}

export class Search {
  private readonly list = html("ul", { id: "matches", role: "listbox" });
  private readonly input = html("input", { type: "search", role: "combobox", "aria-controls": this.list.id });
  private readonly count = html("span", { class: "count quiet", role: "status" });
  readonly element = html("div", { class: "search" }, this.input, this.count, this.list);
  private found: Match[] = [];
  private active = 0;
  private searched?: { items: Item[]; wanted: string };

  constructor(
    private readonly items: () => Item[],
    private readonly choose: (item: Item) => void,
    leave: () => void,
  ) {
    const { input, list } = this;
    input.placeholder = input.ariaLabel = "Find an op, layer, value or parameter";
    input.title = "Enter goes to a match, and F3 to the next";
    for (const kind of ["input", "focus"]) input.addEventListener(kind, () => this.fill());
    input.addEventListener("blur", () => list.replaceChildren());
    input.addEventListener("keydown", (event) => {
      if (event.key === "ArrowDown" || event.key === "ArrowUp") this.activate(this.active + (event.key === "ArrowUp" ? -1 : 1));
      else if (event.key === "Enter") this.step(0);
      else if (event.key === "Escape") leave();
      else return;
      event.preventDefault();
    });
    list.addEventListener("mousedown", (event) => event.preventDefault()); // the list goes when the box loses the focus
    list.addEventListener("scroll", () => list.scrollTop + 2 * list.clientHeight > list.scrollHeight && this.listUpTo(list.children.length));
  }

  start(): void {
    this.input.focus();
    this.input.select();
  }

  /** Goes to the match this many after the active one. */
  step(count: number): void {
    this.find();
    this.activate(this.active + count);
    const match = this.found[this.active];
    if (match) this.choose(match.item);
  }

  private find(): void {
    const [items, wanted] = [this.items(), folded(this.input.value.trim())];
    if (items === this.searched?.items && wanted === this.searched.wanted) return;
    this.searched = { items, wanted };
    this.found = wanted ? matches(items, wanted) : [];
    this.active = 0;
  }

  private fill(): void {
    this.find();
    this.list.replaceChildren();
    this.activate(this.active);
  }

  private activate(index: number): void {
    const { found, list, input } = this;
    this.active = (index + found.length) % Math.max(found.length, 1);
    this.count.textContent = found.length ? `${this.active + 1} of ${found.length.toLocaleString("en")}` : this.searched?.wanted ? "No match" : "";
    if (document.activeElement !== input) return;
    this.listUpTo(this.active);
    list.querySelector('[aria-selected="true"]')?.removeAttribute("aria-selected");
    list.children[this.active]?.setAttribute("aria-selected", "true");
    list.children[this.active]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", `match-${this.active}`);
  }

  /** Rows are made as they come near, since a common name has thousands of matches. */
  private listUpTo(last: number): void {
    const first = this.list.children.length;
    for (const [offset, { item, name }] of this.found.slice(first, last + ROWS_AT_ONCE).entries()) {
      const place = name === item.title ? pathOf(item) : name;
      const row = html("li", { id: `match-${first + offset}`, role: "option" }, html("b", {}, item.title), html("span", {}, place));
      row.addEventListener("click", () => this.step(first + offset - this.active));
      this.list.append(row);
    }
  }
}
