// The model view, from opening a model to cutting it and converting the result.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { scenariosIn } from "./scenario.ts";
import { classifier, example, pirls, Session } from "./session.ts";
import { eventually } from "./wait.ts";
import type { Workbench } from "./workbench.ts";

const FILES = classifier();
const SUM = `{
(%0) = "pd_op.data" () {dtype:float32,name:"a",place:Place(undefined:0),shape:[-1,2]} : () -> tensor<-1x2xf32>
(%1) = "pd_op.data" () {dtype:float32,name:"b",place:Place(undefined:0),shape:[-1,2]} : () -> tensor<-1x2xf32>
(%2) = "pd_op.add" (%0, %1) {} : (tensor<-1x2xf32>, tensor<-1x2xf32>) -> tensor<-1x2xf32>
(%3) = "pd_op.fetch" (%2) {col:0,name:"y"} : (tensor<-1x2xf32>) -> tensor<-1x2xf32>
}
`;
const session = new Session();
let code: Workbench;

const scenario = scenariosIn(session, async () => {
  const others = { "model.pir": example("model.pir"), "sum.pir": SUM, "other/inference.json": '{"engine": "another"}' };
  code = await session.start({ ...FILES, ...others });
  return code;
});

const press = (name: string) => code.webview().getByRole("button", { name }).first().click();
const selected = () => code.webview().locator(".selected > .label .title");

async function find(name: string): Promise<void> {
  const box = code.webview().getByRole("combobox");
  await box.fill(name);
  await box.press("Enter");
}

scenario("a model opens with its overview, and layers open and close in place", async () => {
  await code.view();
  await code.aside(/1 warning.*weights.*image.*float32 \[N, 3, H, W\].*ONNX: once converted.*Paddle Lite: once converted/s).waitFor();
  await press("Close all");
  await code.webview().locator(".item.layer.warning", { hasText: "Residual_1" }).waitFor();
  assert.equal(await code.node("hardswish").count(), 0);
  await code.node("Stem").click();
  await code.node(/^conv2d.*\[8, 3, 3, 3\]/).waitFor();
  await code.node("Stem").click();
  await code.node("hardswish").waitFor({ state: "detached" });
});

scenario("a model is given a shape and cut, and the result is converted, as the command line does", async () => {
  await code.view();
  await press("Set input shapes…");
  await code.answer("Shape of image", "1, 3, 32, 32");
  await code.saveAs(session.file("shaped.json"));
  await code.aside(/shaped\.json.*float32 \[1, 3, 32, 32\]/s).waitFor();
  await find("hardswish");
  await code.aside("pd_op.hardswish").waitFor();
  await press("End here…");
  await code.saveAs(session.file("shaped.json"));
  await code.notification(/Nothing was written.*this model's weights/).waitFor();
  await press("End here…");
  await code.saveAs(session.file("stem.json"));
  await code.aside(/stem\.json.*float32 \[1, 8, 16, 16\]/s).waitFor();
  await code.webview().locator(".status", { hasText: "OpenVINO" }).getByRole("button").click();
  await code.saveAs(session.file("deployed.pdmodel"));
  await code.notification("Wrote deployed.pdmodel").waitFor();

  const [shaped, cut, converted] = ["a.json", "b.json", "c.pdmodel"].map((name) => session.file(name)) as [string, string, string];
  pirls("edit", session.file("inference.json"), "--shape", "image=1,3,32,32", "-o", shaped);
  const value = /(%\d+) = hardswish/.exec(pirls("convert", shaped, "--style", "brief"))?.[1] ?? "";
  pirls("edit", shaped, "--outputs", value, "-o", cut);
  pirls("convert", cut, "--target", "openvino", "-o", converted);
  for (const suffix of ["pdmodel", "pdiparams"]) {
    assert.deepEqual(fs.readFileSync(session.file(`deployed.${suffix}`)), fs.readFileSync(session.file(`c.${suffix}`)));
  }
});

scenario("the view follows the weights on disk, and keeps its place over a reload", async () => {
  await code.view();
  fs.writeFileSync(session.file("inference.pdiparams"), FILES["inference.pdiparams"]!.subarray(0, 5000));
  await code.webview().locator("aside .error", { hasText: "inference.pdiparams" }).first().waitFor();
  fs.writeFileSync(session.file("inference.pdiparams"), FILES["inference.pdiparams"]!);
  await code.webview().locator("aside .error").first().waitFor({ state: "detached" });
  await find("conv2d_3.w_0");
  await code.aside(/pd_op\.conv2d in Residual_1.*conv2d_3\.w_0/s).waitFor();
  await code.reload();
  await code.aside(/pd_op\.conv2d in Residual_1/).waitFor();
  await press("Show in the text");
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
  await eventually(async () => assert.equal(await selected().textContent(), "add"));
  await editor.element.locator(".active-line-number", { hasText: String(example("model.pir").split("pd_op.add")[0]?.split("\n").length) }).waitFor();
  for (const key of ["ArrowUp", "x", "0"]) await code.page.keyboard.press(key);
  await code.aside("pd_op.matmul").waitFor();
  assert.equal(await editor.text(), example("model.pir"));
});

scenario("the raw JSON is a click away, and JSON that is not PIR opens as text", async () => {
  await code.view();
  await press("JSON");
  await code.activeEditor().element.getByText("base_code").first().waitFor();
  await code.reset();
  await code.open("other/inference.json");
  await code.activeEditor().element.getByText("another").waitFor();
});

// These come last, since Quick Open would offer the `inference.json` of each first.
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
  await press("JSON");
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

scenario("one question takes all shapes, the result goes to a folder, and the palette acts on the focused graph", async () => {
  await code.open("sum.pir");
  await code.run("PIR: Show Graph");
  await press("Set input shapes…");
  await code.answer("Shapes of the inputs", "a: 3, 2; b: 3, 2");
  await eventually(async () => assert.equal(await code.proposedPath(), session.file("sum-shaped")));
  await code.saveAs(session.file("sum-shaped"));
  await code.notification("Wrote sum-shaped/inference.json").waitFor();
  assert.match(pirls("info", session.file("sum-shaped")), /\[3, 2\]/);
  fs.rmSync(session.file("sum-shaped"), { recursive: true });
  await code.activeTab("inference.json").waitFor();
  await code.page.locator(".tab", { hasText: "Graph of sum.pir" }).click();
  await code.run("PIR: Export to JSON");
  await eventually(async () => assert.equal(await code.proposedPath(), session.file("sum.json")));
});
