// A broken model never looks sound, and a log stays a log.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { scenariosIn } from "./scenario.ts";
import { chainOf, example, pirls, Session } from "./session.ts";
import { eventually } from "./wait.ts";
import type { Workbench } from "./workbench.ts";

const LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1234\n";
const SHOW_PROBLEMS = "Problems: Focus on Problems View";
const WEIGHTS = stored(3) + stored(4, 3);

const session = new Session();
let code: Workbench;

const scenario = scenariosIn(session, async () => {
  code = await session.start({
    "net.json": example("model.json"),
    "net.pdiparams": WEIGHTS,
    "inference.json": LFS,
    "page.json": "<!DOCTYPE html><html><title>Not Found</title></html>",
    "page.pdiparams": WEIGHTS,
    "long.pir": chainOf(100, "tensor<7xf32>"),
    "passes.log": example("passes.log"),
  });
  pirls("convert", session.file("long.pir"), "-o", session.file("long.json"));
  return code;
});

/** A float32 tensor of zeros, as a weights file holds it. */
function stored(...dims: number[]): string {
  const descriptor = String.fromCharCode(8, 5, ...dims.flatMap((dim) => [16, dim]));
  const data = "\0".repeat(dims.reduce((size, dim) => size * dim, 4));
  return "\0".repeat(16) + String.fromCharCode(descriptor.length, 0, 0, 0) + descriptor + data;
}

function problems(text: string | RegExp) {
  return code.page.locator(".markers-panel .monaco-list-row", { hasText: text });
}

scenario("weights are checked on the JSON and on its text, and again when they change", async () => {
  await code.open("net.json");
  await code.languageStatus(/PIR: checked for Paddle 3\.\d/);
  await code.run("PIR: Open Model as Text");
  await code.activeTab("net.pir").waitFor();
  await code.run(SHOW_PROBLEMS);
  fs.writeFileSync(session.file("net.pdiparams"), stored(3) + stored(5, 3));
  await eventually(async () => assert.equal(await problems(/net\.pdiparams holds .*5x3xf32/).count(), 2));
  fs.writeFileSync(session.file("net.pdiparams"), WEIGHTS);
  await eventually(async () => assert.equal(await problems("net.pdiparams").count(), 0));
});

scenario("weights outside the workspace are followed too", async () => {
  const model = path.join(session.scratch, "outside.json");
  fs.writeFileSync(model, example("model.json"));
  await code.open(model);
  await code.languageStatus(/PIR: checked/);
  fs.writeFileSync(model.replace(/json$/, "pdiparams"), LFS);
  await code.run(SHOW_PROBLEMS);
  await problems("outside.pdiparams is a Git LFS pointer").waitFor();
});

scenario("a failed download is named, by the check and by the commands", async () => {
  await code.view();
  await code.aside(/cannot be read as a model.*git lfs pull/).waitFor();
  await code.run(SHOW_PROBLEMS);
  await problems("run `git lfs pull`").waitFor();
  await code.run("PIR: Open Model as Text");
  await code.notification(/Cannot open as text.*git lfs pull/).waitFor();
  await code.open("page.json");
  await code.run("PIR: Show Graph");
  await code.aside("an HTML page").waitFor();
});

scenario("a jump to a problem in a long line of JSON ends at the op in the text", async () => {
  await code.open("long.json");
  const lines = pirls("convert", session.file("long.json")).split("\n");
  const arrival = code.statusBar(`Ln ${lines.findIndex((line) => line.includes("pd_op.tanh")) + 1},`);
  const problem = problems(/tanh.*Ln 1,/);
  await code.run(SHOW_PROBLEMS);
  await problem.click();
  await arrival.waitFor();
  // From another tab, too.
  await code.open("passes.log");
  await problem.click();
  await arrival.waitFor();
  // The way back is open, and the key for the next problem leads on again.
  // The text was already at that line, so the jump may still be under way, and take the focus once more.
  await eventually(async () => {
    await code.page.locator(".tab", { hasText: "long.json" }).click();
    await code.statusBar(/Ln 1, Col 1\b/).waitFor({ timeout: 3000 });
  });
  await code.page.keyboard.press("F8");
  await arrival.waitFor();
});

scenario("a PIR log is still one after a reload", async () => {
  const editor = await code.open("passes.log");
  await code.run("PIR: Open as PIR Log");
  await editor.lenses.first().waitFor();
  await code.reload();
  await code.statusBar(/^\s*PIR\s*$/).waitFor();
  await editor.lenses.first().waitFor();
});
