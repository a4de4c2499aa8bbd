// The side panel while nothing is selected.
import type { Family, Mark, Overview, Port, Summary, Verdict } from "../src/view/protocol";
import { button, type Content, counted, html } from "./dom";
import { type Controls, link, problemList, rows, section, status, worded } from "./panel";
import { isGroup, type Item } from "./tree";

const MOST_PORTS = 12;
const MOST_RULES = 12;
const FAMILIES: Record<Family, string> = {
  product: "Convolutions and products",
  norm: "Norms",
  activation: "Activations",
  resampling: "Pools and resizes",
  arranging: "Shapes and indexing",
  detection: "Boxes",
  other: "Arithmetic and others",
};

/** What the page has heard of the model. The targets and the suspect weights come later than the rest. */
export interface Known {
  name: string;
  overview: Overview;
  targets?: Verdict[];
  suspects?: Mark[];
}

/** A model without weights can be written, but not one whose weights are damaged or another's. */
export function canWrite({ summary, dump, problems }: Overview): boolean {
  const hasBadWeights = problems.some(({ rule, severity }) => severity === "error" && ["damaged-weights", "weights-mismatch"].includes(rule));
  return !!summary && !dump && summary.version !== null && !hasBadWeights;
}

export function overviewOf({ name, overview, targets, suspects = [] }: Known, items: Item[], controls: Controls): Content[] {
  const { summary, weights, dump, complaint, problems } = overview;
  const grave = problems.filter(({ severity }) => severity !== "hint");
  const lacksWeights = weights?.severity === "error";
  const hasOddNumbers = suspects.some(({ severity }) => severity === "warning");
  const runtimes = (summary: Summary) =>
    lacksWeights
      ? [html("p", {}, "Nothing, until it has its own weights.")]
      : [rows([["Paddle", releases(summary)]]), controls.canWrite && targetList(targets, controls)];
  return [
    html("h1", {}, name),
    dump && html("p", { class: "quiet" }, dump),
    complaint && status("error", ...worded(complaint)),
    lacksWeights && status("error", `The model cannot be loaded. ${weights.text}`),
    verdictOn(overview),
    !lacksWeights && weights && status(weights.severity === "sound" && hasOddNumbers ? "hint" : weights.severity, weights.text),
    controls.canWrite && actions(controls),
    ...suspectList(suspects, controls),
    section("Problems", ...problemList(grave, (node) => controls.reveal(node))),
    summary && section("Inputs", ports(summary.inputs, controls)),
    summary && section("Outputs", ports(summary.outputs, controls)),
    summary && section("Input sizes", ...sizeRules(summary, controls)),
    summary && !dump && section("Runs on", ...runtimes(summary)),
    summary && section("Size", size(summary, controls)),
    summary && section(counted(summary.ops, "op"), opCounts(summary.ops, items)),
    section("Hints", ...problemList(problems.filter((problem) => !grave.includes(problem)), (node) => controls.reveal(node))),
  ];
}

function verdictOn({ problems, summary, weights }: Overview): HTMLElement {
  const own = problems.filter(({ rule }) => !rule.includes("weights"));
  const [errors, warnings] = ["error", "warning"].map((wanted) => own.filter(({ severity }) => severity === wanted).length);
  if (!summary) return status("error", "This cannot be read as a model.");
  if (errors) return status("error", `The program has ${counted(errors, "error")}${warnings ? ` and ${counted(warnings, "warning")}` : ""}.`);
  if (summary.version === null) return status("hint", "This is a part of a program, so it cannot be judged.");
  if (!warnings && weights && weights.severity !== "sound") return html("p", { class: "quiet" }, "The program itself has no errors.");
  return warnings ? status("warning", `The program has no errors, and ${counted(warnings, "warning")}.`) : status("sound", "The program is sound.");
}

function suspectList(suspects: Mark[], controls: Controls): Content[] {
  const reveal = (node: string) => controls.reveal(node);
  const of = (severity: string, fault: string) => {
    const listed = suspects.filter((each) => each.severity === severity);
    if (listed.length <= 1) return problemList(listed, reveal);
    return [status(severity, html("details", {}, html("summary", {}, `${counted(listed.length, "weight")} ${fault}.`), ...problemList(listed, reveal)))];
  };
  return [...of("warning", "have NaN or infinite numbers"), ...of("hint", "are all zeros")];
}

/** The key to the colours. It also says why the layers' counts do not add up to the whole. */
function opCounts(total: number, items: Item[]): Content {
  const drawn = items.filter((item) => !isGroup(item));
  const row = (count: number, look: string, title: string): [Content, Content][] =>
    count > 0 ? [[html("span", { class: `key ${look}` }, title), count.toLocaleString("en")]] : [];
  const families = Object.entries(FAMILIES).flatMap(([family, title]) =>
    row(drawn.filter((item) => item.kind === "op" && item.family === family).length, family, title),
  );
  const ends = row(drawn.filter(({ kind }) => kind !== "op").length, "ends", "Inputs and outputs");
  const hidden = row(total - drawn.length, "inside", "Parameters, constants and lists: shown inside ops, and not counted in layers");
  return drawn.length > 0 && html("div", { class: "counts" }, rows([...families, ...ends, ...hidden]));
}

function ports(all: Port[], controls: Controls): Content {
  const typeOf = ({ dtype, shape, spelled, remarks }: Port) =>
    html("span", {}, shape ? `${dtype} ${spelled}` : "not a tensor", ...remarks.map((remark) => html("p", { class: "quiet" }, ...worded(remark))));
  const nameOf = ({ name, node }: Port) => (node ? link(name, () => controls.reveal(node)) : name);
  const listed = all.slice(0, MOST_PORTS).map((port): [Content, Content] => [nameOf(port), typeOf(port)]);
  return rows(all.length > MOST_PORTS ? [...listed, ["…", counted(all.length - MOST_PORTS, "other")]] : listed) || "none";
}

function sizeRules({ size_rules: rules, inputs }: Summary, controls: Controls): Content[] {
  if (!rules.length && !inputs.some(({ shape }) => shape?.includes(-1))) return [];
  const listed = rules.slice(0, MOST_RULES).map(({ text, title, node }) => html("p", {}, `${text}; set by `, node ? link(title, () => controls.reveal(node)) : title));
  return [
    ...listed,
    rules.length > MOST_RULES && html("p", {}, `and ${counted(rules.length - MOST_RULES, "other")}`),
    !rules.length && html("p", {}, "No op is known to restrict them."),
    html("p", { class: "quiet" }, ...worded("A letter is a dim that you choose. `⌈a⌉` rounds up, and `⌊a⌋` rounds down.")),
  ];
}

function amount(count: number, units: string[], step = 1000): string {
  const power = Math.min(units.length - 1, Math.floor(Math.log(Math.max(count, 1)) / Math.log(step)));
  return `${(count / step ** power).toLocaleString("en", { maximumFractionDigits: 1 })} ${units[power]}`.trim();
}

function size({ parameters, unused_parameters: unused, macs, inputs }: Summary, controls: Controls): Content {
  const COUNTS = ["", "K", "M", "G", "T"];
  const isDynamic = inputs.some(({ shape }) => shape?.includes(-1));
  const unknown = isDynamic && controls.canWrite ? link("depend on the input shapes…", () => controls.askForShapes()) : "unknown";
  const { elements, bytes, tensors } = parameters;
  const held = [elements !== null && amount(elements, COUNTS), bytes && amount(bytes, ["bytes", "KiB", "MiB", "GiB"], 1024)];
  return rows([
    ["Parameters", held.filter(Boolean).join(" in ") || "unknown"],
    ["Tensors", tensors.toLocaleString("en") + (unused.tensors ? `, of which ${unused.tensors.toLocaleString("en")} unused` : "")],
    ["Multiply-adds", macs === null ? unknown : amount(macs, COUNTS)],
  ]);
}

function releases({ loads_on, fails_with_onednn }: Summary): string {
  const named = loads_on.map((name) => (fails_with_onednn?.includes(name) ? `${name} (with oneDNN off)` : name));
  return named.join(", ") || "no release, as it is";
}

function targetList(targets: Verdict[] | undefined, controls: Controls): Content {
  if (!targets) return html("p", { class: "quiet" }, "Trying the other runtimes…");
  const listed = targets.map(({ name, title, status: verdict, blockedBy, reasons }) => {
    if (verdict === "works") return status("sound", `${title}: as it is`);
    if (verdict === "converts") return status("converts", `${title}: `, link("once converted", () => controls.change([{ kind: "convert", title, format: { target: name } }])));
    const why = verdict === "blocked" ? `blocked${blockedBy.length ? ` by ${blockedBy.join(", ")}` : ""}` : "cannot be judged";
    const reasonList = reasons.map((reason) => html("p", { class: "quiet" }, ...worded(reason)));
    return status(verdict === "blocked" ? "error" : "hint", html("details", {}, html("summary", {}, `${title}: ${why}`), ...reasonList));
  });
  return html("div", { class: "targets" }, ...listed);
}

function actions(controls: Controls): HTMLElement {
  return html(
    "div",
    { class: "buttons offers" },
    button("Set shapes…", () => controls.askForShapes(), { title: "Give the inputs other shapes" }),
    button("Prune", () => controls.change([{ kind: "prune" }]), { title: "Drop the ops and the weights that no output needs" }),
    button("Simplify", () => controls.change([{ kind: "simplify" }]), { title: "Fold what is constant, and drop what does nothing" }),
    button("Convert…", () => controls.act({ name: "convert" }), { title: "Write the model for another runtime or release" }),
  );
}
