// The foot of the side panel: the gathered changes, what they would give, and the button that writes them.
import type { Change, EditRequest, FromPage, Shapes, Summary, Tensors, Trial } from "../src/view/protocol";
import { requestFor, withChange } from "./changes";
import { button, type Content, counted, html } from "./dom";
import { link, rows, status, worded } from "./panel";

const MOST_LISTED = 8;
const TYPING_MS = 300;

export interface ChangeListState {
  changes: Change[];
  digest?: string; // of the graph in which they were made
}

interface Surroundings {
  post(message: FromPage): void;
  save(state: ChangeListState): void;
  reveal(node: string): void;
  /** Shows which ops the changes would drop. */
  fade(nodes: string[]): void;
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
  private summary?: Summary | null;
  private tried?: { request: EditRequest; trial: Trial };
  private hasLostCuts = false;
  private timer?: number;

  constructor(
    private state: ChangeListState = { changes: [] },
    private readonly page: Surroundings,
  ) {
    this.element.hidden = true;
  }

  get shapes(): Shapes | undefined {
    return this.state.changes.find((change) => change.kind === "shapes")?.shapes;
  }

  /** The inputs that cuts make, as the last trial gave them. */
  get addedInputs(): Shapes {
    const inputs = this.tried && "edited" in this.tried.trial ? this.tried.trial.edited.inputs : [];
    const isAdded = (name: string) => this.state.changes.some((change) => change.kind === "addInput" && change.name.trim() === name);
    return inputs.flatMap(([name, type]): Shapes => (type && isAdded(name) ? [[name, type[1]]] : []));
  }

  /** Outputs that were added at the nodes for which `isCutOff` holds go again. */
  add(changes: Change[], isCutOff: (node: string) => boolean = () => false): void {
    const taken = [...(this.summary?.inputs ?? []), ...(this.summary?.outputs ?? [])].map(({ name }) => name);
    const isRepeated = (value: string) => changes.some((change) => change.kind === "addOutput" && change.value === value);
    const kept = this.state.changes.filter((change) => change.kind !== "addOutput" || !isCutOff(change.node) || isRepeated(change.value));
    this.set(changes.reduce((all, change) => withChange(all, change, taken), kept));
    if (changes[0]?.kind === "rename") this.list.querySelectorAll("input")[this.named().indexOf(changes[0])]?.select();
  }

  /** In another graph, a label such as `%7` may mean another value. Outputs were removed in favour of those values. */
  noteGraph(digest: string | undefined): void {
    if (digest === undefined || digest === this.state.digest) return;
    const hasCuts = this.state.changes.some((change) => "value" in change);
    const changes = this.state.changes.filter((change) => !(hasCuts && ("value" in change || change.kind === "removeOutput")));
    this.hasLostCuts ||= hasCuts;
    this.page.save((this.state = { changes, digest }));
    this.tried = undefined;
    this.showList();
  }

  /** Null while the model cannot be written. The changes are kept for when it can. */
  noteSummary(summary: Summary | null): void {
    const isFirst = this.summary === undefined;
    this.summary = summary;
    if (isFirst) this.showList();
    else this.showOutcome();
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
    if (!this.summary) return "The model cannot be written as it is now. The overview says why.";
    return requestFor(this.state.changes, this.summary.outputs.map(({ name }) => name));
  }

  private set(changes: Change[]): void {
    this.hasLostCuts = false;
    this.page.save((this.state = { ...this.state, changes }));
    this.showList();
    this.tryNow();
  }

  private tryNow(): void {
    clearTimeout(this.timer);
    const request = this.request();
    if (this.state.changes.length && typeof request !== "string") this.page.post({ kind: "try", request });
  }

  private write(): void {
    const [request, { digest = "" }] = [this.request(), this.state];
    if (typeof request !== "string") this.page.post({ kind: "act", action: { name: "write", request, digest } });
  }

  private showList(): void {
    const { changes } = this.state;
    this.element.hidden = this.summary === undefined || !(changes.length || this.hasLostCuts);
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
        return ["Output ", link(change.value, () => this.page.reveal(change.node)), " as ", this.nameBox(change, change.value)];
      case "addInput":
        return ["Take ", link(change.value, () => this.page.reveal(change.node)), " as the input ", this.nameBox(change, change.value)];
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
      this.page.save(this.state);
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
    const note = this.hasLostCuts && status("warning", "The program has changed, so the cuts that you chose were taken back.");
    if (trial || !hasChanges) this.page.fade(hasChanges && trial && "edited" in trial ? trial.edited.dropped : []);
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
