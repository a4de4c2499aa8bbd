// Makes elements. Strings become text nodes, so nothing from a model is ever read as markup.
export type Content = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | undefined>;

function filled<T extends Element>(element: T, attributes: Attributes, contents: Content[]): T {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const content of contents) if (content) element.append(content);
  return element;
}

export function html<K extends keyof HTMLElementTagNameMap>(tag: K, attributes: Attributes = {}, ...contents: Content[]) {
  return filled(document.createElement(tag), attributes, contents);
}

export function svg<K extends keyof SVGElementTagNameMap>(tag: K, attributes: Attributes = {}, ...contents: Content[]) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, contents);
}

export function button(text: string, onClick: () => void, attributes: Attributes = {}): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", onClick);
  return element;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
