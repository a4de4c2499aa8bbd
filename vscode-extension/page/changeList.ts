// The foot of the side panel: the gathered changes, what they would give, and the button that writes them.
import type { Change, EditRequest, FromPage, Shapes, Summary, Tensors, Trial } from "../src/view/protocol";
import { requestFor, withChange } from "./changes";
import { button, type Content, counted, html } from "./dom";
import { link, rows, status, worded } from "./panel";

const MOST_LISTED = 8;
const TYPING_MS = 300;

export interface ChangeListState {
  changes: Change[];
  version?: string; // of the model, when they were made
}

export class ChangeList {
  private readonly list = html("ul");
  private readonly outcome = html("div", { class: "outcome", role: "status" });
  private readonly writeButton = button("Write…", () => this.write(), { class: "primary", title: "Write a new model with these changes" });
  readonly element = html(
    "section",
    { class: "changes", "aria-label": "Changes" },
    html("header", {}, html("h2", {}, "Changes"), link("Clear", () => this.set([])), this.writeButton),
    html("div", { class: "scrolled", tabindex: 0 }, this.list, this.outcome),
  );
  private summary?: Summary;
  private tried?: { request: EditRequest; trial: Trial };
  private dropped = 0;
  private timer?: number;

  constructor(
    private state: ChangeListState = { changes: [] },
    private readonly post: (message: FromPage) => void,
    private readonly save: (state: ChangeListState) => void,
  ) {
    this.element.hidden = true;
  }

  get shapes(): Shapes | undefined {
    return this.state.changes.find((change) => change.kind === "shapes")?.shapes;
  }

  add(...changes: Change[]): void {
    const taken = [...(this.summary?.inputs ?? []), ...(this.summary?.outputs ?? [])].map(({ name }) => name);
    this.set(changes.reduce((all, change) => withChange(all, change, taken), this.state.changes));
    if (changes[0]?.kind === "rename") this.list.querySelectorAll("input")[this.named().indexOf(changes[0])]?.select();
  }

  /** In another version of the model, a label such as `%7` may mean another value. */
  noteVersion(version: string | undefined): void {
    if (version === this.state.version) return;
    const changes = this.state.changes.filter((change) => !("value" in change));
    this.dropped += this.state.changes.length - changes.length;
    this.save((this.state = { changes, version }));
    this.tried = undefined;
    this.showList();
  }

  /** Undefined while the model cannot be written. The changes are kept for when it can. */
  noteSummary(summary: Summary | undefined): void {
    const wasHidden = !this.summary;
    this.summary = summary;
    if (wasHidden || !summary) this.showList();
    this.tryNow();
  }

  noteTrial(request: EditRequest, trial: Trial): void {
    this.tried = { request, trial };
    this.showOutcome();
  }

  private named(): Change[] {
    return this.state.changes.filter((change) => "name" in change);
  }

  private request(): EditRequest | string {
    return requestFor(this.state.changes, this.summary?.outputs.map(({ name }) => name) ?? []);
  }

  private set(changes: Change[]): void {
    this.dropped = 0;
    this.save((this.state = { ...this.state, changes }));
    this.showList();
    this.tryNow();
  }

  private tryNow(): void {
    clearTimeout(this.timer);
    const request = this.request();
    if (this.summary && this.state.changes.length && typeof request !== "string") this.post({ kind: "try", request });
  }

  private write(): void {
    const [request, { version = "" }] = [this.request(), this.state];
    if (typeof request !== "string") this.post({ kind: "act", action: { name: "write", request, version } });
  }

  private showList(): void {
    const { changes } = this.state;
    this.element.hidden = !this.summary || !(changes.length || this.dropped);
    const undo = (change: Change) => this.set(changes.filter((each) => each !== change));
    const look = { class: "undo", title: "Take this change back", "aria-label": "Take this change back" };
    this.list.replaceChildren(...changes.map((change) => html("li", {}, html("span", {}, ...this.words(change)), button("✕", () => undo(change), look))));
    this.showOutcome();
  }

  private words(change: Change): Content[] {
    const code = (text: string) => html("code", {}, text);
    switch (change.kind) {
      case "shapes":
        return ["Set ", ...change.shapes.flatMap(([name, dims], index) => [index > 0 && ", ", code(name), ` to ${spelled(dims)}`])];
      case "addOutput":
        return ["Output ", code(change.value), " as ", this.nameBox(change, change.value)];
      case "addInput":
        return ["Take ", code(change.value), " as the input ", this.nameBox(change, change.value)];
      case "removeOutput":
        return ["Remove the output ", code(change.old)];
      case "rename":
        return ["Rename ", code(change.old), " to ", this.nameBox(change, change.old)];
      case "prune":
        return ["Prune what no output needs"];
      case "simplify":
        return ["Simplify"];
      case "convert":
        return [`Convert for ${change.title}`];
    }
  }

  /** The list is not made anew while it is typed in. */
  private nameBox(change: Change & { name: string }, subject: string): HTMLElement {
    const box = html("input", { value: change.name, spellcheck: "false", "aria-label": `The name of ${subject}` });
    box.addEventListener("input", () => {
      change.name = box.value;
      this.save(this.state);
      this.showOutcome();
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.tryNow(), TYPING_MS);
    });
    return box;
  }

  private showOutcome(): void {
    const request = this.request();
    const isTried = JSON.stringify(request) === JSON.stringify(this.tried?.request);
    const trial = typeof request === "string" ? { refusals: [request] } : isTried ? this.tried?.trial : undefined;
    const hasChanges = this.state.changes.length > 0;
    this.writeButton.disabled = !(hasChanges && trial && "edited" in trial);
    const note = this.dropped > 0 && status("warning", `The model has changed, so ${counted(this.dropped, "change")} that pointed at its values had to go.`);
    this.outcome.replaceChildren(html("div", {}, note, ...(hasChanges ? outcomeOf(trial) : [])));
  }
}

function outcomeOf(trial: Trial | undefined): Content[] {
  if (!trial) return [html("p", { class: "quiet" }, "Trying them…")];
  if ("refusals" in trial) return trial.refusals.slice(0, MOST_LISTED).map((reason) => status("error", ...worded(reason)));
  const { ops, inputs, outputs, warnings } = trial.edited;
  const from = ops.after === ops.before ? "" : `, from ${ops.before.toLocaleString("en")}`;
  return [
    status("sound", `It will have ${counted(ops.after, "op")}${from}.`),
    rows([...tensorRows("Takes", inputs), ...tensorRows("Gives", outputs)]),
    ...warnings.slice(0, MOST_LISTED).map((warning) => status("warning", ...worded(warning))),
  ];
}

function tensorRows(title: string, tensors: Tensors): [Content, Content][] {
  const cells: Content[] = tensors.slice(0, MOST_LISTED).map(([name, type]) => html("span", {}, html("code", {}, name), type && ` ${spelled(type[1])}`));
  if (tensors.length > MOST_LISTED) cells.push(`and ${counted(tensors.length - MOST_LISTED, "other")}`);
  return cells.map((cell, index) => [index ? "" : title, cell]);
}

function spelled(dims: number[]): string {
  return `[${dims.map((dim) => (dim < 0 ? "?" : dim)).join(",\u00a0")}]`;
}
