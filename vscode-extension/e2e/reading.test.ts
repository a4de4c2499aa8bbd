// What makes a real model, or a log, easy to read.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import type { Locator } from "playwright-core";
import { scenariosIn } from "./scenario.ts";
import { example, ROOT, Session } from "./session.ts";
import { eventually } from "./wait.ts";
import type { Workbench } from "./workbench.ts";

const LENET = fs.readFileSync(path.join(ROOT, "tests/data/pairs/3.3.1/lenet.json"), "utf8");

const session = new Session();
let code: Workbench;

const scenario = scenariosIn(session, async () => {
  code = await session.start({
    "inference.json": LENET,
    "model.pir": example("model.pir"),
    "passes.log": example("passes.log"),
    "predictor.log": fs.readFileSync(path.join(ROOT, "tests/data/logs/predictor.log")),
  });
  await code.page.locator(".pane-header", { hasText: "Outline" }).click();
  return code;
});

function line(text: string): Locator {
  return code.activeEditor().element.locator(".view-lines .view-line", { hasText: text });
}

function outlineTop(): Promise<string[]> {
  return code.page.locator('.outline-tree [aria-level="1"] .label-name').allTextContents();
}

function opacityOf(text: Locator): Promise<number> {
  return text.first().evaluate((element) => Number(getComputedStyle(element).opacity));
}

scenario("a model opens with its parameters folded, and shapes and names beside its values", async () => {
  await code.view();
  await code.run("PIR: Open Model as Text");
  await eventually(async () => {
    const shown = (await line("pd_op.conv2d").first().innerText()).replace(/\s/g, " ");
    assert.match(shown, /\(%\d+: f32\[[^\]]+\]\) = "pd_op.conv2d" \(input: %\d+, filter: %\d+ = conv2d_\d+\.w_0\)/);
    assert.equal(await line("builtin.parameter").count(), 1);
  });
  await code.run("Unfold All");
  await eventually(async () => assert.equal(await line("builtin.parameter").count(), 10));
});

scenario("bookkeeping is dim, also when it has just been typed", async () => {
  const editor = await code.open("model.pir");
  await eventually(async () => assert.ok((await opacityOf(line("builtin.parameter").getByText("persistable"))) < 1));
  await eventually(async () => assert.equal(await opacityOf(line("matmul").getByText("transpose_x")), 1));
  await editor.replace("transpose_y:", 'op_namescope:"/Head/",transpose_y:');
  await eventually(async () => assert.ok((await opacityOf(line("matmul").getByText("/Head/"))) < 1));
});

scenario("the outline starts with inputs and outputs, which lead to their ops", async () => {
  await code.open("model.pir");
  await eventually(async () => assert.deepEqual((await outlineTop()).slice(0, 3), ["Inputs", "Outputs", "Parameters"]));
  await code.page.locator('.outline-tree [aria-level="2"]').nth(1).click();
  const fetchLine = example("model.pir").split("pd_op.fetch")[0]?.split("\n").length;
  await code.statusBar(`Ln ${fetchLine},`).waitFor();
});

scenario("a log's outline leads with the passes, and marks those that changed the program", async () => {
  await code.open("passes.log");
  await code.run("PIR: Open as PIR Log");
  await code.page.locator(".outline-tree").getByText("matmul_transpose_fuse_pass (before)").hover();
  await code.page.locator(".pane", { has: code.page.locator(".outline-tree") }).getByLabel("Collapse All").click();
  await eventually(async () =>
    assert.deepEqual(await outlineTop(), [
      "matmul_transpose_fuse_pass (before)",
      "matmul_transpose_fuse_pass (after its change)",
      "dead_code_elimination_pass (before)",
      "dead_code_elimination_pass (after)",
    ]),
  );
});

scenario("a fused op in a predictor's log leads back to its parts", async () => {
  const editor = await code.open("predictor.log");
  await code.run("PIR: Open as PIR Log");
  await editor.lenses.first().waitFor();
  await editor.select("fc(phi_kernel)");
  await code.run("PIR: Go to This Op in the Previous Dump That Differs");
  await code.statusBar("Ln 186,").waitFor();
  await code.run("Show or Focus Hover");
  const told = /matmul_add_act_fuse_pass made fc from matmul and add/;
  await code.page.locator(".monaco-hover:visible", { hasText: told }).waitFor({ state: "attached" });
  await code.run("PIR: Go to This Op in the Previous Dump That Differs");
  await code.choose("pd_op.add");
  await code.statusBar("Ln 12,").waitFor();
  await code.run("PIR: Go to This Op in the Next Dump That Differs");
  await code.statusBar("Ln 29,").waitFor();
  await code.run("PIR: List Passes That Changed the Program");
  await code.choose("6 replace_fetch_with_shadow_output_pass");
  await code.activeTab("replace_fetch_with_shadow_output_pass (predictor.log)").waitFor();
});
