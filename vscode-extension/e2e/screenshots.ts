// Takes the pictures in docs/images.
import path from "node:path";
import { classifier, example, inRuntime, ROOT, Session } from "./session.ts";

const MODEL = example("model.pir");
const session = new Session();
try {
  session.configure({
    "editor.occurrencesHighlight": "off",
    "editor.stickyScroll.enabled": false,
    "workbench.activityBar.location": "hidden",
  });
  const code = await session.start(
    {
      ...classifier(),
      "model.pir": MODEL,
      "edited.pir": MODEL.replace("(%3, %0)", "(%3, %1)"),
      "passes.log": example("passes.log"),
    },
    { width: 1300, height: 600 },
  );
  const shoot = (name: string) =>
    code.page.screenshot({ path: path.join(ROOT, "docs/images", `${name}.png`), animations: "disabled" });
  await code.run("View: Toggle Primary Side Bar Visibility");

  let editor = await code.open("model.pir");
  await editor.element.getByText("axis:").waitFor();
  await editor.hover("matmul", /pd_op\.matmul/);
  await shoot("hover");

  await code.run("PIR: Preview JSON");
  await code.editor(1).element.getByText("base_code").waitFor();
  await code.page.mouse.move(0, 0);
  await code.statusBar("Activating").waitFor({ state: "hidden" });
  await shoot("preview");

  await code.reset();
  editor = await code.open("edited.pir");
  await editor.errors.waitFor();
  await code.run("Go to Next Problem (Error, Warning, Info)");
  await editor.element.locator(".marker-widget").getByText("is defined as").waitFor();
  await shoot("diagnostic");

  await code.reset();
  editor = await code.open("passes.log");
  await code.run("PIR: Open as PIR Log");
  await editor.lenses.first().click();
  await code.diff("modified").element.locator(".char-insert").first().waitFor();
  await shoot("pass-diff");

  await code.run("View: Close Editor");
  await code.page.setViewportSize({ width: 1300, height: 810 });
  await editor.select("pd_op.softmax");
  await code.run("PIR: Show Graph");
  await code.node("softmax").click();
  await editor.lenses.first().waitFor();
  await shoot("graph");

  await code.reset();
  await code.view();
  await code.aside(/OpenVINO: once converted/).waitFor();
  await code.node("Stem").click();
  await code.page.mouse.move(0, 0);
  await shoot("model-view");

  await code.reset();
  inRuntime("3.3.1", "detector.py", "save", session.file("detector"));
  await code.view("detector/inference.json");
  await code.press("Set shapes…");
  await code.answer("Shapes of the inputs", "image: 1, 3, 320, 320; scale_factor: 1, 2");
  await code.press("Convert…");
  await code.choose("ONNX");
  await code.find("nms");
  await code.press("End before this op");
  await code.changes(/Gives\s*bboxes/).waitFor();
  await code.page.mouse.move(0, 0);
  await shoot("changes");
} finally {
  await session.stop();
}
