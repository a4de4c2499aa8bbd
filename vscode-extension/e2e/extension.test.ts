// The commands and the language features.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { scenariosIn } from "./scenario.ts";
import { BarePython, classifier, example, pirls, Session } from "./session.ts";
import { eventually } from "./wait.ts";
import type { Workbench } from "./workbench.ts";

const MODEL = example("model.pir");
const BROKEN = MODEL.replace("(%3, %0)", "(%3, %missing)");
const BROKEN_LINE = BROKEN.split("\n").findIndex((line) => line.includes("%missing")) + 1;
const NEW_NAME = 'name:"输入🙂"';
const CONVERT = "PIR: Convert for Paddle Version…";
// Paddle 3.0 holds this slope in 32 bits.
const LEAKY = `// pir version=4
{
    (%0) = "builtin.parameter" () {parameter_name:"w",persistable:[true]} : () -> tensor<2xf32>
    (%1) = "pd_op.leaky_relu" (%0) {negative_slope:0.123456789012} : (tensor<2xf32>) -> tensor<2xf32>
}
`;
const TOO_STEEP = LEAKY.replace("0.123456789012", "1e+300");
const UNFINISHED = `// pir version=4
{
    (%x) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2,3]} : () -> tensor<2x3xf32>
    // first
    // second
}
`;
const LOG = example("passes.log");
const MARKUP = "<img src=x><b>输入</b>&amp;";

const session = new Session();
let code: Workbench;

const scenario = scenariosIn(session, async () => {
  code = await session.start({
    "model.pir": MODEL,
    "broken.pir": BROKEN,
    "inference.json": example("model.json"),
    "leaky.json": jsonFromCli(LEAKY),
    "net.json": classifier()["inference.json"]!,
    "net.pdiparams": classifier()["inference.pdiparams"]!,
    "steep.pir": TOO_STEEP,
    "unfinished.pir": UNFINISHED,
    "passes.log": LOG,
    "train.log": "epoch 1: loss 0.5\n",
    "issue.md": `It fails:\n\n\`\`\`\n${BROKEN}\`\`\`\n\nWhy?\n`,
    "markup.pir": MODEL.replace('name:"x"', `name:"${MARKUP}"`),
    "other.json": '{"program": "not PIR", "base_code": }',
  });
  return code;
});

function jsonFromCli(text: string): string {
  const source = path.join(session.scratch, "cli.pir");
  const target = path.join(session.scratch, "cli.json");
  fs.mkdirSync(session.scratch, { recursive: true }); // a failed test has removed it
  fs.writeFileSync(source, text);
  pirls("convert", source, "-o", target);
  return fs.readFileSync(target, "utf8");
}

scenario("logs, and JSON that is not PIR, start no Python", async () => {
  await code.open("train.log");
  const editor = await code.open("other.json");
  // VS Code's own JSON support still answers.
  await editor.errors.first().waitFor();
  // Once a command has run, the extension is active and has seen the file.
  await code.run("PIR: Show Log");
  await code.page.locator(".output-view").waitFor();
  await code.run("View: Toggle Panel Visibility");
  assert.equal(session.python.starts, 0);
  assert.equal(await code.notification(/./).count(), 0);
});

scenario("an error is shown with no set-up, and goes when it is fixed", async () => {
  const editor = await code.open("broken.pir");
  await editor.errors.waitFor();
  assert.notEqual(session.python.starts, 0);
  await editor.hover("%missing", /%missing.*pirls/s);
  await editor.replace("%missing", "%0");
  await editor.errors.waitFor({ state: "detached" });
});

scenario("hovering over an op says what it does", async () => {
  const editor = await code.open("model.pir");
  const hover = await editor.hover("matmul", /pd_op\.matmul/);
  assert.match(await hover.innerText(), /^Multiplies matrices/);
});

scenario("completion writes Paddle's default, or a field that is an error until it is filled in", async () => {
  const editor = await code.open("unfinished.pir");
  await editor.hover("data", /An input of the model.*%x: tensor<2x3xf32>.*1\.data/s);
  for (const [line, op] of [["// first", "softmax"], ["// second", "fetch"]] as const) {
    await editor.replace(line, `pd_op.${op}`);
    await code.page.keyboard.press("Control+Space");
    await code.page.locator(".suggest-widget .monaco-list-row.focused", { hasText: `pd_op.${op}` }).waitFor();
    await code.page.keyboard.press("Enter");
    await editor.element.locator(".view-line", { hasText: `"pd_op.${op}"` }).waitFor();
    await code.page.keyboard.press("Escape");
  }
  const text = await editor.text();
  assert.match(text, /"pd_op\.softmax" \(%x\) \{axis:-1\}/);
  assert.match(text, /\{col:<#AttrNull>,name:<#AttrNull>\}/);
  await editor.errors.first().waitFor();
  await editor.replace("col:<#AttrNull>,name:<#AttrNull>", 'col:0,name:"out"');
  await editor.errors.first().waitFor({ state: "detached" });
});

scenario("Export to JSON writes the unsaved text as the command line does", async () => {
  const editor = await code.open("model.pir");
  await editor.replace('name:"x"', NEW_NAME);
  await code.run("PIR: Export to JSON");
  await code.saveAs(session.file("exported.json"));
  const expected = jsonFromCli(MODEL.replace('name:"x"', NEW_NAME));
  await eventually(() => assert.equal(fs.readFileSync(session.file("exported.json"), "utf8"), expected));
  await code.notification("exported.json").waitFor();
  assert.equal(fs.readFileSync(session.file("model.pir"), "utf8"), MODEL);
});

scenario("a failed export says why and jumps to the error", async () => {
  await code.open("broken.pir");
  const files = fs.readdirSync(session.workspace);
  await code.run("PIR: Export to JSON");
  await code.notification("%missing").waitFor();
  await code.statusBar(`Ln ${BROKEN_LINE},`).waitFor();
  assert.deepEqual(fs.readdirSync(session.workspace), files);
});

scenario("Open Model as Text shows what the command line prints", async () => {
  await code.view();
  await code.run("PIR: Open Model as Text");
  await code.statusBar(/^\s*PIR\s*$/).waitFor();
  assert.equal(await code.activeEditor().text(), pirls("convert", session.file("inference.json")));
});

scenario("Convert for Paddle Version writes a new model, and warns", async () => {
  await code.open("leaky.json");
  await code.run(CONVERT);
  await code.choose("Paddle 3.0");
  const folder = session.file("leaky-paddle3_0");
  await eventually(async () => assert.equal(await code.proposedPath(), folder));
  await code.saveAs(folder);
  await code.notification(/Wrote leaky-paddle3_0\/inference\.json.*negative_slope/).waitFor();
  const written = fs.readFileSync(path.join(folder, "inference.json"), "utf8");
  assert.equal(written, pirls("convert", session.file("leaky.json"), "--to", "json", "--paddle", "3.0"));
  assert.match(written, /"version":1\b/);
  assert.equal(fs.readFileSync(session.file("leaky.json"), "utf8"), jsonFromCli(LEAKY));
});

for (const [title, name, answer, file] of [
  ["Paddle Lite", "lite", "net-lite", "net-lite/inference.pdmodel"],
  ["ONNX", "onnx", "net.onnx", "net.onnx"],
] as const) {
  scenario(`Convert for Paddle Version writes for ${title} what the command line does`, async () => {
    await code.open("net.json");
    await code.run(CONVERT);
    await code.choose(title);
    await eventually(async () => assert.equal(await code.proposedPath(), session.file(`net-${name}`)));
    await code.saveAs(session.file(answer));
    await code.notification(`Wrote ${file} for ${title}`).waitFor();
    const expected = session.file(`expected${path.extname(file)}`);
    pirls("convert", session.file("net.json"), "--target", name, "-o", expected);
    assert.deepEqual(fs.readFileSync(session.file(file)), fs.readFileSync(expected));
  });
}

scenario("a refused conversion names the op and jumps to it", async () => {
  await code.open("steep.pir");
  const files = fs.readdirSync(session.workspace);
  await code.run(CONVERT);
  await code.choose("Paddle 3.0");
  await code.notification(/Cannot convert for Paddle 3\.0.*leaky_relu.*cannot hold/).waitFor();
  await code.statusBar("Ln 4,").waitFor();
  assert.deepEqual(fs.readdirSync(session.workspace), files);
});

scenario("Preview JSON follows an edit", async () => {
  const editor = await code.open("model.pir");
  await code.run("PIR: Preview JSON");
  const previews = (text: string) => {
    const expected: unknown = JSON.parse(jsonFromCli(text));
    return eventually(async () => assert.deepEqual(JSON.parse(await code.editor(1).text()), expected));
  };
  await previews(MODEL);
  await editor.replace('name:"x"', NEW_NAME);
  await previews(MODEL.replace('name:"x"', NEW_NAME));
});

scenario("a program in Markdown is checked after Open as PIR Log, and the prose is not", async () => {
  const editor = await code.open("issue.md");
  await code.run("PIR: Open as PIR Log");
  await editor.hover("%missing", /%missing.*pirls/s);
  assert.equal(await editor.errors.count(), 1);
});

scenario("a pass's lens opens a brief diff, and a full one, of only the ops that it touched", async () => {
  const editor = await code.open("passes.log");
  await code.run("PIR: Open as PIR Log");
  await editor.lenses.first().click();
  await code.activeTab("matmul_transpose_fuse_pass (passes.log)").waitFor();
  await code.diff("modified").element.locator(".view-line", { hasText: /matmul\(.*transpose_y=true/ }).waitFor();
  await code.run("PIR: Switch Between Brief and Full Diff");
  await code.diff("modified").element.getByText("pd_op.fetch").waitFor();
  const before = (await code.diff("original").text()).split("\n");
  const after = (await code.diff("modified").text()).split("\n");
  const onlyIn = (lines: string[], others: string[]) =>
    lines.filter((line) => !others.includes(line)).map((line) => /"(.*?)"/.exec(line)?.[1]);
  // In the log, every op after the fused one has a new number.
  assert.deepEqual(onlyIn(before, after), ["pd_op.transpose", "pd_op.matmul"]);
  assert.deepEqual(onlyIn(after, before), ["pd_op.matmul"]);
});

scenario("Show Graph draws the cursor's op, and a click on a node goes to its line", async () => {
  const editor = await code.open("passes.log");
  await code.run("PIR: Open as PIR Log");
  await editor.select("transpose_y:true");
  await code.run("PIR: Show Graph");
  await code.node("softmax").click();
  const lines = LOG.split("\n");
  const fused = lines.findIndex((line) => line.includes("transpose_y:true"));
  assert.match(lines[fused + 1] ?? "", /softmax/);
  await editor.element.locator(".active-line-number", { hasText: String(fused + 2) }).waitFor();
  assert.equal(await code.node(/^transpose/).count(), 0);
  // The graph follows the cursor into the dump before the fusion.
  await editor.select("pd_op.transpose");
  await code.node(/^transpose/).waitFor();
});

scenario("the graph shows names as text, runs no other script, and follows an edit", async () => {
  const editor = await code.open("markup.pir");
  await editor.select("pd_op.matmul");
  await code.run("PIR: Show Graph");
  await code.node(MARKUP).waitFor();
  assert.equal(await code.webview().locator("img, b").count(), 0);
  const ran = await code.node(MARKUP).evaluate(({ ownerDocument: page }) => {
    page.body.append(Object.assign(page.createElement("script"), { text: "document.title = 'ran'" }));
    return page.title === "ran";
  });
  assert.equal(ran, false);
  await editor.replace(MARKUP, "renamed");
  await code.node("renamed").waitFor();
});

scenario("Show Graph works in a model's JSON, from the cursor", async () => {
  const editor = await code.open("leaky.json");
  await editor.select("1.leaky_relu");
  await code.run("PIR: Show Graph");
  await code.aside("pd_op.leaky_relu").waitFor();
});

scenario("the Python in the setting is preferred, and the server can be restarted", async () => {
  const chosen = new BarePython(path.join(session.scratch, "chosen python"));
  const editor = await code.open("broken.pir");
  session.configure({ "pirls.pythonPath": chosen.executable });
  await eventually(() => assert.ok(chosen.starts > 0));
  await editor.hover("matmul", /pd_op\.matmul/);
  const starts = chosen.starts;
  await code.run("PIR: Restart Server");
  await eventually(() => assert.ok(chosen.starts > starts));
  await editor.hover("%missing", /%missing.*pirls/s);
});
