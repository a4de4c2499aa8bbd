// The model view, as a way to read a model.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import type { Locator } from "playwright-core";
import { scenariosIn } from "./scenario.ts";
import { chainOf, classifier, example, pirls, python, Session } from "./session.ts";
import { eventually } from "./wait.ts";
import type { Workbench } from "./workbench.ts";

const FILES = classifier();
const SPOILING = `import sys, numpy, pirls
program = pirls.load(sys.argv[1])
first = numpy.array(program.weights["conv2d_0.w_0"])
first.flat[-2:] = numpy.nan, numpy.inf
program.weights["conv2d_0.w_0"] = first
program.weights["linear_0.w_0"] = numpy.zeros_like(program.weights["linear_0.w_0"])
pirls.save(program, sys.argv[2])`;

const session = new Session();
let code: Workbench;

const scenario = scenariosIn(session, async () => {
  const others = { "model.pir": example("model.pir"), "other/inference.json": '{"engine": "another"}' };
  code = await session.start({ ...FILES, ...others, "long.pir": chainOf(120, "tensor<2xf32>") });
  pirls("convert", session.file("long.pir"), "-o", session.file("long/"));
  python(SPOILING, session.file("inference.json"), session.file("odd"));
  return code;
});

const selected = () => code.webview().locator(".selected > .label .title");
const isSelected = (title: string) => eventually(async () => assert.equal(await selected().textContent(), title));
const styleOf = (element: Locator, name: string) => element.first().evaluate((each, name) => getComputedStyle(each).getPropertyValue(name), name);

scenario("a model opens with its overview, and layers open and close in place", async () => {
  await code.view();
  await code.aside(/1 warning.*weights.*image.*float32 \[N, 3, H, W\].*ONNX: once converted.*Paddle Lite: once converted/s).waitFor();
  await code.press("Close all");
  await code.webview().locator(".item.layer.warning", { hasText: "Residual_1" }).waitFor();
  assert.equal(await code.node("hardswish").count(), 0);
  await code.node("Stem").click();
  await code.node(/^conv2d.*\[8, 3, 3, 3\]/).waitFor();
  await code.node("Stem").click();
  await code.node("hardswish").waitFor({ state: "detached" });
});

scenario("Open all shows every op in its family's colour, the counts add up, and the picture can be saved", async () => {
  await code.view();
  await code.press("Open all");
  await code.webview().locator('.item[aria-expanded="false"]').first().waitFor({ state: "detached" });
  const counts = (await code.aside("51 ops").locator(".counts dd").allTextContents()).map(Number);
  assert.equal(counts.reduce((a, b) => a + b), 51);
  assert.equal(await code.webview().locator(".item:is(.op, .input, .output)").count(), 51 - counts.at(-1)!);
  const fillOf = (op: string) => styleOf(code.webview().locator(`[data-key="pd_op.${op}"] > .frame`), "fill");
  const fills = await Promise.all(["conv2d#0", "batch_norm_#0", "hardswish#0", "add#0", "matmul#0"].map(fillOf));
  assert.equal(new Set(fills).size, 4);
  assert.equal(fills[0], fills[4]);

  await code.press("SVG");
  await code.saveAs(session.file("picture.svg"));
  await code.notification("Wrote picture.svg").waitFor();
  const alone = await code.page.context().browser()!.newPage();
  await alone.goto(`file://${session.file("picture.svg")}`);
  assert.equal(await alone.locator("text", { hasText: /^conv2d$/ }).count(), 5);
  assert.ok(new Set(await alone.locator("rect").evaluateAll((all) => all.map((each) => getComputedStyle(each).fill))).size > 5);
  await alone.close();
});

scenario("an op's edges light up, and an edge leads to either end", async () => {
  await code.view();
  await code.press("image");
  await isSelected("image");
  await code.press("Close all");
  const lit = code.webview().locator(".wire.lit");
  assert.equal(await lit.count(), 0);
  for (const [key, end] of [["ArrowUp", "hardswish"], ["ArrowDown", "conv2d"]] as const) {
    await code.press("Close all");
    await code.webview().locator(".wire text").nth(1).click();
    await code.aside(/2 edges.*from hardswish to conv2d.*from hardswish to add/).waitFor();
    assert.equal(await lit.count(), 1);
    await code.page.keyboard.press(key);
    await isSelected(end);
  }
  await code.press("Open all");
  await code.press("← Overview");
  await code.press("fetch_name_0");
  await isSelected("fetch_name_0");
  // One edge, drawn in two pieces: out of the last layer, and on to the output.
  await eventually(async () => assert.ok((await lit.count()) >= 2));
  assert.notEqual(await styleOf(lit.locator(".course"), "stroke"), await styleOf(code.webview().locator(".wire:not(.lit) .course"), "stroke"));
});

scenario("Ctrl+F finds a layer by its path as shown, F3 reaches every match, and the arrows scroll the panel", async () => {
  await code.view();
  await code.aside("ONNX").locator("h1").click();
  await code.page.keyboard.press("ArrowDown");
  await eventually(async () => assert.ok((await code.aside().evaluate((panel) => panel.scrollTop)) > 0));
  await code.find("Residual_1 / ConvNorm_1");
  await code.aside(/ConvNorm_1.*2 ops/).waitFor();
  await code.reset();
  await code.view("long/inference.json");
  await code.press("x");
  await code.page.keyboard.press("Control+F");
  await code.page.keyboard.insertText("relu");
  await code.webview().getByText("1 of 120").waitFor();
  await code.page.keyboard.press("ArrowUp");
  await code.webview().getByRole("option").nth(119).click();
  await code.aside(/Results.*%120\b/).waitFor();
  await code.page.keyboard.press("F3");
  await code.aside(/Results.*%1\b/).waitFor();
});

scenario("a weight shows its distribution, and NaN, infinite and zero weights are marked", async () => {
  await code.view("odd/inference.json");
  await code.aside(/conv2d_0\.w_0 has 1 NaN and 1 infinite among its 216 numbers.*linear_0\.w_0 is all zeros/).waitFor();
  await code.press("Close all");
  await code.webview().locator(".item.warning", { hasText: "Stem" }).waitFor();
  await code.aside().getByText("12 weights are all zeros").click();
  await code.aside().locator("details .status", { hasText: "linear_0.w_0" }).getByRole("button").click();
  await code.webview().locator(".item.hint.selected", { hasText: "matmul" }).waitFor();
  await code.aside("Every finite number is 0").waitFor();
  await code.find("conv2d_1.w_0");
  await code.aside(/conv2d_1\.w_0.*Mean .*deviation/).locator(".histogram rect").nth(20).waitFor({ state: "attached" });
  await code.find("linear_0.w_0");
  await code.aside("Every finite number is 0").waitFor();
  fs.writeFileSync(session.file("odd/inference.pdiparams"), FILES["inference.pdiparams"]!);
  await code.aside(/linear_0\.w_0.*Mean/).waitFor();
});

scenario("a model of over 50 MB is drawn and converted", async () => {
  fs.mkdirSync(session.file("large"));
  fs.writeFileSync(session.file("large/inference.json"), Buffer.concat([FILES["inference.json"]!, Buffer.alloc(51 << 20, " ")]));
  fs.writeFileSync(session.file("large/inference.pdiparams"), FILES["inference.pdiparams"]!);
  await code.view("large/inference.json");
  await code.aside().locator(".status", { hasText: "ONNX" }).getByRole("button").click();
  await code.press("Write…");
  await code.saveAs(session.file("large.onnx"));
  await code.notification("Wrote large.onnx").waitFor();
  pirls("convert", session.file("inference.json"), "-o", session.file("small.onnx"));
  assert.deepEqual(fs.readFileSync(session.file("large.onnx")), fs.readFileSync(session.file("small.onnx")));
  await code.reset();
  fs.rmSync(session.file("large"), { recursive: true });
});

scenario("the view follows the weights on disk, and keeps its place over a reload", async () => {
  await code.view();
  fs.writeFileSync(session.file("inference.pdiparams"), FILES["inference.pdiparams"]!.subarray(0, 5000));
  await code.webview().locator("aside .error", { hasText: "inference.pdiparams" }).first().waitFor();
  fs.writeFileSync(session.file("inference.pdiparams"), FILES["inference.pdiparams"]!);
  await code.webview().locator("aside .error").first().waitFor({ state: "detached" });
  await code.find("conv2d_3.w_0");
  await code.aside(/pd_op\.conv2d in Residual_1.*conv2d_3\.w_0/s).waitFor();
  await code.reload();
  await code.aside(/pd_op\.conv2d in Residual_1/).waitFor();
  await code.press("Show in the text");
  const lines = pirls("convert", session.file("inference.json")).split("\n");
  const line = lines.findIndex((each) => each.includes('"pd_op.conv2d"') && each.includes("Residual_1"));
  await code.statusBar(`Ln ${line + 1},`).waitFor();
});

scenario("walking by keyboard moves the cursor, and types nothing into the text", async () => {
  const editor = await code.open("model.pir");
  await editor.select("pd_op.matmul");
  await code.run("PIR: Show Graph");
  await code.node("matmul").click();
  await code.page.keyboard.press("ArrowDown");
  await isSelected("add");
  await editor.element.locator(".active-line-number", { hasText: String(example("model.pir").split("pd_op.add")[0]?.split("\n").length) }).waitFor();
  for (const key of ["ArrowUp", "x", "0"]) await code.page.keyboard.press(key);
  await code.aside("pd_op.matmul").waitFor();
  assert.equal(await editor.text(), example("model.pir"));
});

scenario("the raw JSON is a click away, and JSON that is not PIR opens as text", async () => {
  await code.view();
  await code.press("JSON");
  await code.activeEditor().element.getByText("base_code").first().waitFor();
  await code.reset();
  await code.open("other/inference.json");
  await code.activeEditor().element.getByText("another").waitFor();
});

scenario("the verdict is about the bytes on disk, behind a link too", async () => {
  const store = path.join(session.scratch, "store");
  const [model, weights] = [path.join(store, "inference.json"), path.join(store, "inference.pdiparams")];
  fs.mkdirSync(store);
  fs.writeFileSync(model, Buffer.alloc(5000));
  fs.writeFileSync(weights, FILES["inference.pdiparams"]!);
  fs.symlinkSync(store, session.file("linked"));
  // A new VS Code does not watch its folder yet, and an old one may have another folder open.
  await code.run("Refresh Explorer");
  await code.run("Collapse Folders in Explorer");
  await code.page.locator(".explorer-folders-view").getByText("linked").click();
  await code.page.locator('.explorer-folders-view [aria-level="2"]', { hasText: "inference.json" }).click();
  await code.aside(/only zero bytes.*download or export it again/).waitFor();
  fs.writeFileSync(model, FILES["inference.json"]!);
  await code.aside("The weights fit").waitFor();

  // From here on VS Code has a text of it, which it does not keep up to date.
  await code.press("JSON");
  await code.activeEditor().element.getByText("base_code").first().waitFor();
  await code.activeEditor().lenses.getByText("Open in the model view").click();
  await code.aside("The weights fit").waitFor();
  fs.writeFileSync(model, FILES["inference.json"]!.subarray(0, 5000));
  await code.aside(/cut short, so download or export it again/).waitFor();
  fs.writeFileSync(model, FILES["inference.json"]!);
  fs.appendFileSync(weights, FILES["inference.pdiparams"]!);
  await code.aside(/cannot be loaded.*exported with this model.*Nothing, until/s).waitFor();
  assert.equal(await code.webview().locator("aside .sound, aside .buttons").count(), 0);
  fs.rmSync(model);
  await code.aside("inference.json no longer exists").waitFor();
  fs.rmSync(session.file("linked"));
});
