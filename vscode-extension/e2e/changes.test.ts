// Gathering changes in the model view, and writing them once.
import assert from "node:assert/strict";
import fs from "node:fs";
import { scenariosIn } from "./scenario.ts";
import { classifier, inRuntime, pirls, Session } from "./session.ts";
import { eventually } from "./wait.ts";
import type { Workbench } from "./workbench.ts";

const SUM = `{
(%0) = "pd_op.data" () {dtype:float32,name:"a",place:Place(undefined:0),shape:[-1,2]} : () -> tensor<-1x2xf32>
(%1) = "pd_op.data" () {dtype:float32,name:"b",place:Place(undefined:0),shape:[-1,2]} : () -> tensor<-1x2xf32>
(%2) = "pd_op.add" (%0, %1) {} : (tensor<-1x2xf32>, tensor<-1x2xf32>) -> tensor<-1x2xf32>
(%3) = "pd_op.fetch" (%2) {col:0,name:"y"} : (tensor<-1x2xf32>) -> tensor<-1x2xf32>
}
`;
const session = new Session();
let code: Workbench;

const scenario = scenariosIn(session, async () => (code = await session.start({ ...classifier(), "sum.pir": SUM })));
const writeButton = () => code.changes().getByRole("button", { name: "Write…" });

scenario("a detector with two inputs becomes a static ONNX model without its NMS, which ONNX Runtime runs", async () => {
  inRuntime("3.3.1", "detector.py", "save", session.file("detector"));
  await code.view("detector/inference.json");
  await code.press("Set shapes…");
  await code.answer("Shapes of the inputs", "scale_factor: 1, 2; image: 1, 3, 32, 32");
  await code.changes("Set image").waitFor();
  await code.press("Convert…");
  await code.choose("ONNX");
  await code.changes("Convert for ONNX").waitFor();
  await code.find("nms");
  await code.press("End before this op");
  await code.changes(/Remove the output.*Gives\s*bboxes.*scores/).getByRole("textbox").first().fill("boxes");
  await code.changes(/Gives\s*boxes \[1,\s64,\s4\]\s*scores \[1,\s5,\s64\]/).waitFor();
  await code.webview().locator(".item.faded", { hasText: "multiclass_nms3" }).waitFor();
  fs.utimesSync(session.file("detector/inference.json"), new Date(), new Date()); // which changes no program
  await code.press("Write…");
  const folder = session.file("detector/inference-onnx");
  await eventually(async () => assert.equal(await code.proposedPath(), folder));
  await code.saveAs(folder);
  await code.notification("Wrote detector/inference-onnx/inference.onnx").waitFor();

  const printed = inRuntime("onnxruntime", "detector.py", "compare", session.file("detector"), `${folder}/inference.onnx`);
  const { shapes, error } = JSON.parse(printed) as { shapes: object; error: number };
  assert.deepEqual(shapes, { image: [1, 3, 32, 32], scale_factor: [1, 2], boxes: [1, 64, 4], scores: [1, 5, 64] });
  assert.ok(error < 1e-5, printed);
  assert.ok(!fs.readFileSync(`${folder}/inference.onnx`).includes("NonMaxSuppression"));
});

scenario("changes are refused before a name is asked for, outlast a reload, and give what the command line does", async () => {
  await code.view();
  await code.press("Set shapes…");
  await code.answer("Shape of image", "1, 4, 32, 32");
  await code.changes("channels").waitFor();
  assert.ok(await writeButton().isDisabled());
  await code.press("Set shapes…");
  await code.answer("Shape of image", "1, 3, 32, 32");
  await code.changes("It will have").waitFor();
  await code.press("Simplify");
  await code.press("image");
  await code.press("Rename");
  await code.page.keyboard.insertText("图像");
  await code.find("fetch_name_0");
  await code.press("Remove");
  await code.changes("No output is left").waitFor();
  await code.find("matmul");
  await code.press("Add as output");
  await code.find("conv2d_1.w_0");
  await code.press("End before this op"); // which takes the later output back
  await code.changes(/Gives\s*hardswish/).waitFor();
  assert.equal(await code.changes("matmul").count(), 0);
  await code.find("hardswish");
  await code.press("Add as output");
  await code.changes().locator("li", { hasText: "Simplify" }).getByRole("button").click();
  const outcome = /Takes\s*图像 \[1,\s3,\s32,\s32\]\s*Gives\s*hardswish \[1,\s8,\s16,\s16\]/;
  await code.changes(outcome).waitFor();
  await code.press("Write…");
  await code.saveAs(session.file("stem.json"));
  await code.aside(/stem\.json.*hardswish\s*float32 \[1, 8, 16, 16\]/s).waitFor();

  const model = session.file("inference.json");
  const value = /(%\d+) = hardswish/.exec(pirls("convert", model, "--style", "brief"))?.[1] ?? "";
  pirls("edit", model, "--shape", "image=1,3,32,32", "--rename", "image=图像", "--outputs", `hardswish=${value}`, "-o", session.file("expected.json"));
  for (const suffix of ["json", "pdiparams"]) {
    assert.deepEqual(fs.readFileSync(session.file(`stem.${suffix}`)), fs.readFileSync(session.file(`expected.${suffix}`)));
  }
  await code.page.locator(".tab", { hasText: "inference.json" }).click();
  await code.changes(outcome).waitFor();
  await code.reload();
  await code.changes(outcome).waitFor();
  await code.press("Write…");
  await code.saveAs(session.file("stem.bin"));
  await code.notification(/Nothing was written.*not a PIR program/).waitFor();
});

scenario("a change that points at a value goes when the program changes, and the palette acts on the focused graph", async () => {
  const editor = await code.open("sum.pir");
  await editor.select("pd_op.add");
  await code.run("PIR: Show Graph");
  await code.press("Start here");
  await code.press("← Overview");
  await code.press("Prune");
  await code.changes(/as the input.*Prune.*Takes\s*features/).waitFor();
  await editor.replace("pd_op.add", "pd_op.multiply");
  await code.changes(/the cuts that you chose were taken back.*Takes\s*a/).waitFor();
  await code.press("Write…");
  await eventually(async () => assert.equal(await code.proposedPath(), session.file("sum-edited")));
  await code.saveAs(session.file("sum-edited"));
  await code.activeTab("inference.json").waitFor();
  assert.match(pirls("convert", session.file("sum-edited")), /pd_op\.multiply/);
  await code.aside(/inference\.json.*is sound/).waitFor();
  await code.page.locator(".tab", { hasText: "Graph of sum.pir" }).click();
  await code.run("PIR: Export to JSON");
  await eventually(async () => assert.equal(await code.proposedPath(), session.file("sum.json")));
});
