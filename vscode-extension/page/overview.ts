// The side panel while nothing is selected.
import type { Overview, Port, Summary, Verdict } from "../src/view/protocol";
import { button, type Content, counted, html } from "./dom";
import { type Controls, link, problemList, rows, section, status, worded } from "./panel";

const MOST_PORTS = 12;
const MOST_RULES = 12;

/** A model without weights can be written, but not one whose weights are damaged or another's. */
export function canWrite({ summary, dump, problems }: Overview): boolean {
  const hasBadWeights = problems.some(({ rule, severity }) => severity === "error" && ["damaged-weights", "weights-mismatch"].includes(rule));
  return !!summary && !dump && summary.version !== null && !hasBadWeights;
}

export function overviewOf(name: string, overview: Overview, targets: Verdict[] | undefined, controls: Controls): Content[] {
  const { summary, weights, dump, complaint, problems } = overview;
  const grave = problems.filter(({ severity }) => severity !== "hint");
  const lacksWeights = weights?.severity === "error";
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
    !lacksWeights && weights && status(weights.severity, weights.text),
    section("Problems", ...problemList(grave, (node) => controls.reveal(node))),
    summary && section("Inputs", ports(summary.inputs)),
    summary && section("Outputs", ports(summary.outputs)),
    summary && section("Input sizes", ...sizeRules(summary, controls)),
    summary && section("Size", size(summary, controls)),
    summary && !dump && section("Runs on", ...runtimes(summary)),
    controls.canWrite && section("Write a new model", actions(controls)),
    section("Hints", ...problemList(problems.filter((problem) => !grave.includes(problem)), (node) => controls.reveal(node))),
  ];
}

function verdictOn({ problems, summary, weights }: Overview): HTMLElement {
  const own = problems.filter(({ rule }) => !rule.includes("weights"));
  const [errors, warnings] = ["error", "warning"].map((wanted) => own.filter(({ severity }) => severity === wanted).length);
  if (!summary) return status("error", "This cannot be read as a model.");
  if (errors) return status("error", `The program has ${counted(errors, "error")}${warnings ? ` and ${counted(warnings, "warning")}` : ""}.`);
  if (summary.version === null) return status("hint", "This is a part of a program, so it cannot be judged.");
  if (!warnings && weights?.severity === "error") return html("p", { class: "quiet" }, "The program itself has no errors.");
  return warnings ? status("warning", `The program has no errors, and ${counted(warnings, "warning")}.`) : status("sound", "The program is sound.");
}

function ports(all: Port[]): Content {
  const typeOf = ({ dtype, shape, spelled, remarks }: Port) =>
    html("span", {}, shape ? `${dtype} ${spelled}` : "not a tensor", ...remarks.map((remark) => html("p", { class: "quiet" }, ...worded(remark))));
  const listed = all.slice(0, MOST_PORTS).map((port): [Content, Content] => [port.name, typeOf(port)]);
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

function size({ ops, parameters, unused_parameters: unused, macs, inputs }: Summary, controls: Controls): Content {
  const COUNTS = ["", "K", "M", "G", "T"];
  const isDynamic = inputs.some(({ shape }) => shape?.includes(-1));
  const unknown = isDynamic && controls.canWrite ? link("depend on the input shapes…", () => controls.act({ name: "shapes" })) : "unknown";
  const { elements, bytes, tensors } = parameters;
  const held = [elements !== null && amount(elements, COUNTS), bytes && amount(bytes, ["bytes", "KiB", "MiB", "GiB"], 1024)];
  return rows([
    ["Ops", ops.toLocaleString("en")],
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
    if (verdict === "converts") return status("converts", `${title}: `, link("once converted…", () => controls.act({ name: "convert", target: name })));
    const why = verdict === "blocked" ? `blocked${blockedBy.length ? ` by ${blockedBy.join(", ")}` : ""}` : "cannot be judged";
    const reasonList = reasons.map((reason) => html("p", { class: "quiet" }, ...worded(reason)));
    return status(verdict === "blocked" ? "error" : "hint", html("details", {}, html("summary", {}, `${title}: ${why}`), ...reasonList));
  });
  return html("div", { class: "targets" }, ...listed);
}

function actions(controls: Controls): HTMLElement {
  const titles = { shapes: "Set input shapes…", prune: "Prune…", simplify: "Simplify…", convert: "Convert…" };
  const names = Object.keys(titles) as (keyof typeof titles)[];
  return html("div", { class: "buttons" }, ...names.map((name) => button(titles[name], () => controls.act({ name }))));
}
