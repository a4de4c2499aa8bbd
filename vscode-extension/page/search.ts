// Finds ops, layers, values and parameters by name.
import { counted, html } from "./dom";
import { groupsAround, type Item } from "./tree";

const MOST_SHOWN = 50;

/** Whole names first, then titles, then any other name. */
function matches(items: Item[], wanted: string): { item: Item; name: string }[] {
  const ranks: { item: Item; name: string }[][] = [[], [], []];
  for (const item of items.filter(({ kind }) => kind !== "run")) {
    const names = [item.title, ...(item.names ?? [])].filter((name) => name.toLowerCase().includes(wanted));
    const whole = names.find((name) => name.toLowerCase() === wanted);
    const name = whole ?? names[0];
    if (name !== undefined) ranks[whole ? 0 : name === item.title ? 1 : 2]!.push({ item, name });
  }
  return ranks.flat();
}

export function searchBox(items: () => Item[], choose: (item: Item) => void, leave: () => void) {
  const list = html("ul", { id: "matches", role: "listbox" });
  const label = "Find an op, layer, value or parameter";
  const input = html("input", { type: "search", placeholder: label, "aria-label": label, role: "combobox", "aria-controls": list.id });
  let found: Item[] = [];
  let active = 0;

  const activate = (index: number) => {
    active = (index + found.length) % Math.max(found.length, 1);
    [...list.children].forEach((row, place) => row.setAttribute("aria-selected", String(place === active && !!found[place])));
    list.children[active]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", `match-${active}`);
  };
  const fill = () => {
    const wanted = input.value.trim().toLowerCase();
    const all = wanted ? matches(items(), wanted) : [];
    found = all.slice(0, MOST_SHOWN).map(({ item }) => item);
    const rows = all.slice(0, MOST_SHOWN).map(({ item, name }, index) => {
      const place = groupsAround(item).filter(({ kind }) => kind !== "run").reverse().map(({ title }) => title).join(" / ");
      const row = html("li", { id: `match-${index}`, role: "option" }, html("b", {}, item.title), html("span", {}, name === item.title ? place : name));
      row.addEventListener("mousedown", (event) => {
        event.preventDefault();
        choose(item);
      });
      return row;
    });
    const note = all.length > MOST_SHOWN ? `and ${counted(all.length - MOST_SHOWN, "other")}` : wanted && !all.length && "Nothing has that name.";
    list.replaceChildren(...rows, ...(note ? [html("li", { class: "quiet" }, note)] : []));
    activate(0);
  };
  input.addEventListener("input", fill);
  input.addEventListener("focus", fill);
  input.addEventListener("blur", () => list.replaceChildren());
  input.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") activate(active + (event.key === "ArrowUp" ? -1 : 1));
    else if (event.key === "Enter" && found[active]) choose(found[active]!);
    else if (event.key === "Escape") leave();
    else return;
    event.preventDefault();
  });
  return { element: html("div", { class: "search" }, input, list), input };
}
