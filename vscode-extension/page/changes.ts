// The changes that a user has gathered, and the one edit that they amount to.
import type { Change, EditRequest } from "../src/view/protocol";

/** A later change with the same subject replaces an earlier one. */
function subjectOf(change: Change): string {
  if ("value" in change) return `${change.kind} ${change.value}`;
  return "old" in change ? `${change.kind} ${change.old}` : change.kind;
}

/** `taken` has the names of the model's own inputs and outputs, which a new one avoids. */
export function withChange(changes: Change[], change: Change, taken: string[]): Change[] {
  const same = changes.find((each) => subjectOf(each) === subjectOf(change));
  if (!("value" in change)) return same ? changes.map((each) => (each === same ? change : each)) : [...changes, change];
  const names = new Set([...taken, ...changes.flatMap((each) => ("name" in each ? each.name : []))]);
  let name = change.name;
  for (let count = 2; names.has(name); count++) name = `${change.name}_${count}`;
  return same ? changes : [...changes, { ...change, name }];
}

/** Or else what keeps the changes from being written. `outputs` are the model's own. */
export function requestFor(changes: Change[], outputs: string[]): EditRequest | string {
  const request: EditRequest = { edits: {} };
  const { edits } = request;
  const removed = new Set<string>();
  for (const change of changes) {
    const name = "name" in change ? change.name.trim() : undefined;
    if (name === "") return "A name is empty.";
    if (change.kind === "shapes") edits.shape = change.shapes;
    else if (change.kind === "addOutput") (edits.add_outputs ??= []).push([name!, change.value]);
    else if (change.kind === "addInput") (edits.inputs ??= []).push([name!, change.value]);
    else if (change.kind === "removeOutput") removed.add(change.old);
    else if (change.kind === "rename") (edits.rename ??= []).push([change.old, name!]);
    else if (change.kind === "convert") Object.assign(request, change.format);
    else edits[change.kind] = true;
  }
  if (removed.size === 0) return request;
  const { add_outputs: added = [], ...others } = edits;
  const left = [...outputs.filter((name) => !removed.has(name)).map((name): [null, string] => [null, name]), ...added];
  return left.length ? { ...request, edits: { ...others, outputs: left } } : "No output is left. Select an op, and add its result as one.";
}
