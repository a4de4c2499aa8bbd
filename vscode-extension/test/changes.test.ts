import assert from "node:assert/strict";
import { test } from "node:test";
import { requestFor, withChange } from "../page/changes";
import type { Change } from "../src/view/protocol";

const gathered = (...changes: Change[]) => changes.reduce((all, change) => withChange(all, change, ["x", "y"]), [] as Change[]);

void test("a new name is none that the model or another change has, and a value is added once", () => {
  const changes = gathered(...["%1", "%2", "%1"].map((value): Change => ({ kind: "addOutput", value, node: value, name: "y" })));
  assert.deepEqual(requestFor(changes, ["y"]), { edits: { add_outputs: [["y_2", "%1"], ["y_3", "%2"]] } });
});

void test("removing an output keeps the others, before the new ones", () => {
  const changes = gathered({ kind: "addOutput", value: "%1", node: "", name: "boxes" }, { kind: "removeOutput", old: "y" });
  assert.deepEqual(requestFor(changes, ["y", "z"]), { edits: { outputs: [[null, "z"], ["boxes", "%1"]] } });
});

void test("removing every output is no request to keep them all", () => {
  assert.match(requestFor(gathered({ kind: "removeOutput", old: "y" }), ["y"]) as string, /No output is left/);
});

void test("a later format replaces the earlier one", () => {
  const changes = gathered({ kind: "convert", title: "", format: { target: "onnx" } }, { kind: "convert", title: "", format: { paddle: "3.0" } });
  assert.deepEqual(requestFor(changes, []), { edits: {}, paddle: "3.0" });
});
