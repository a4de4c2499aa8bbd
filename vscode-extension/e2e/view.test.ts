// The model view, from opening a model to cutting it and converting the result.
import assert from "node:assert/strict";
import fs from "node:fs";
import { scenariosIn } from "./scenario.ts";
import { classifier, example, pirls, Session } from "./session.ts";
import { eventually } from "./wait.ts";
import type { Workbench } from "./workbench.ts";

const FILES = classifier();
const session = new Session();
let code: Workbench;

const scenario = scenariosIn(session, async () => {
  code = await session.start({ ...FILES, "model.pir": example("model.pir"), "other/inference.json": '{"engine": "another"}' });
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
