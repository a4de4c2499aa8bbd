// The parts that the overview and the details share.
import type { Action, Change, Mark, Problem } from "../src/view/protocol";
import { button, type Content, counted, html } from "./dom";
import type { Item } from "./tree";

const MOST_PROBLEMS = 50;

export interface Controls {
  act(action: Action): void;
  reveal(node: string): void;
  /** The outputs that earlier changes added go again, if they are at or behind `end`, or if that is "everywhere". */
  change(changes: Change[], end?: Item | "everywhere"): void;
  askForShapes(): void;
  /** A log's dumps, a program with unreadable lines and one with bad weights are no models to write. */
  canWrite: boolean;
}

export function section(title: string, ...contents: Content[]): Content {
  return contents.some(Boolean) && html("section", {}, html("h2", {}, title), ...contents);
}

export function rows(entries: [Content, Content, quiet?: boolean][]): Content {
  const cells = entries.flatMap(([name, value, isQuiet]) => {
    const look = { class: isQuiet ? "quiet" : undefined };
    return [html("dt", look, name), html("dd", look, value)];
  });
  return cells.length > 0 && html("dl", {}, ...cells);
}

export function link(text: string, onClick: () => void): HTMLElement {
  return button(text, onClick, { class: "link" });
}

export function status(severity: string, ...contents: Content[]): HTMLElement {
  return html("p", { class: `status ${severity}` }, html("span", {}, ...contents));
}

/** What a message has between backticks is code. */
export function worded(message: string): Content[] {
  return message.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? html("code", {}, piece) : piece));
}

export function problemList(problems: (Mark & Partial<Problem>)[], reveal?: (node: string) => void): Content[] {
  const listed = problems.slice(0, MOST_PROBLEMS).map(({ severity, message, rule, count = 1, node }) =>
    status(
      severity,
      ...worded(message),
      html("span", { class: "quiet" }, ` ${count > 1 ? `(and ${(count - 1).toLocaleString("en")} more) ` : ""}${rule ? `[${rule}] ` : ""}`),
      node && reveal && link("Show", () => reveal(node)),
    ),
  );
  const rest = problems.length - listed.length;
  return [...listed, rest > 0 && html("p", { class: "quiet" }, `And ${counted(rest, "other")}.`)];
}
