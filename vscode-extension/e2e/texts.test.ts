// A model's text, its export and its preview.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { scenariosIn } from "./scenario.ts";
import { example, inRuntime, pirls, Session } from "./session.ts";
import { eventually } from "./wait.ts";
import type { Editor, Workbench } from "./workbench.ts";

const MODEL = example("model.pir");
const EXPORT = "PIR: Export to JSON";

const session = new Session();
const NET = session.file("ocr/net.json");
let code: Workbench;
let original: string;

const paddle = (command: "save" | "run") => inRuntime("3.3.1", "paddle_model.py", command, session.file("ocr/net"));

const scenario = scenariosIn(session, async () => {
  paddle("save");
  original = fs.readFileSync(NET, "utf8");
  const unclosed = MODEL.replace("(%3, %0)", "(%3, %0");
  code = await session.start({ "model.pir": MODEL, "moving.pir": MODEL, "unclosed.pir": unclosed, "old.json": example("model.json") });
  return code;
});

const dirtyTabs = () => code.page.locator(".tab.dirty");
const dialog = (text: RegExp) => code.page.locator(".monaco-dialog-box", { hasText: text });
const shows = (editor: Editor, text: string) => eventually(async () => assert.ok((await editor.text()).includes(text)));

async function openText(): Promise<Editor> {
  await code.open("ocr/net.json");
  await code.run("PIR: Open Model as Text");
  await code.activeTab("ocr/net.pir").waitFor();
  return code.activeEditor();
}

async function exportOverModel(): Promise<void> {
  await code.run(EXPORT);
  await eventually(async () => assert.equal(await code.proposedPath(), NET));
  await code.saveAs(NET);
}

scenario("a model's text has its name and folder, starts clean, and remembers it over a reload", async () => {
  await openText();
  await code.page.locator(".monaco-breadcrumbs", { hasText: /ocr.*net\.pir/ }).waitFor();
  assert.equal(await dirtyTabs().count(), 0);
  await code.activeEditor().replace('name:"x"', 'name:"kept"');
  // VS Code writes its backup a second after an edit and drops it after the save, and either can trail the save.
  await eventually(() => assert.ok(session.hasBackup));
  await code.page.keyboard.press("Control+S");
  await code.statusBar("Draft saved").waitFor();
  await code.statusBar("Draft of net.json").waitFor();
  await eventually(() => assert.ok(!session.hasBackup));
  assert.equal(fs.readFileSync(NET, "utf8"), original);
  await code.reload();
  await shows(code.activeEditor(), 'name:"kept"');
  await code.activeTab("ocr/net.pir").waitFor();
  assert.equal(await dirtyTabs().count(), 0);
  await code.run(EXPORT);
  await eventually(async () => assert.equal(await code.proposedPath(), NET));
  await code.saveAs(session.file("copy.json"));
  await code.notification("Exported copy.json").waitFor();
  assert.deepEqual(fs.readFileSync(session.file("copy.pdiparams")), fs.readFileSync(session.file("ocr/net.pdiparams")));
  const editor = await openText();
  await code.notification("draft").getByText("Discard Draft").click();
  await shows(editor, 'name:"x"');
});

scenario("a model's text follows the model, and Save As writes a real file", async () => {
  const editor = await openText();
  await code.page.keyboard.press("Control+S");
  await code.notification("changes no file").waitFor();
  fs.writeFileSync(NET, original.replace('"D":"x"', '"D":"newer"'));
  await shows(editor, 'name:"newer"');
  fs.writeFileSync(NET, original);
  await shows(editor, 'name:"x"');
  await code.run("File: Save As...");
  await code.saveAs(session.file("ocr/mine.pir"));
  await eventually(() => assert.equal(fs.readFileSync(session.file("ocr/mine.pir"), "utf8"), pirls("convert", NET)));
  await code.editor().element.and(code.page.locator('[data-uri$="/mine.pir"]:not([data-uri^="pirls-text"])')).waitFor();
  await eventually(async () => assert.equal(await code.page.locator(".tab", { hasText: "mine.pir" }).count(), 1));
  assert.equal(await code.notification("keeps mine.pir").count(), 0);
});

scenario("Export asks before it writes errors, and refuses unfitting weights before it asks for a name", async () => {
  const editor = await openText();
  await editor.replace("-> tensor<2x2xf32>", "-> tensor<2x2xf64>");
  await code.run(EXPORT);
  await code.notification(/holds tensor<2x2xf32>/).waitFor();
  await editor.replace("-> tensor<2x2xf64>", "-> tensor<2x2xf32>");
  await editor.replace("-> tensor<1x2xf32>", "-> tensor<1x7xf32>");
  await exportOverModel();
  await dialog(/has \d problems?\. Overwrite net\.json\?/).locator(".monaco-button", { hasText: "Cancel" }).click();
  assert.equal(fs.readFileSync(NET, "utf8"), original);
});

scenario("a quick fix and a renamed parameter are exported, and Paddle runs the result", async () => {
  const editor = await openText();
  await editor.replace('parameter_name:"w"', 'parameter_name:"z"');
  await editor.replace("pd_op.relu", "pd_op.sqaure");
  await editor.errors.first().waitFor();
  await editor.select("sqaure");
  await code.page.keyboard.press("Control+.");
  await code.page.locator(".action-widget .monaco-list-row", { hasText: "square" }).first().waitFor();
  await code.page.keyboard.press("Enter");
  await shows(editor, '"pd_op.square"');
  await exportOverModel();
  await code.notification("Exported net.json").waitFor();
  await dirtyTabs().waitFor({ state: "detached" });
  assert.deepEqual(JSON.parse(paddle("run")), [[25, 36]]);
  await eventually(async () => assert.equal(await editor.text(), pirls("convert", NET)));
});

scenario("a preview follows an untitled text to its file, and offers Export", async () => {
  await code.run("File: New Untitled Text File");
  await code.page.evaluate((text) => navigator.clipboard.writeText(text), MODEL);
  await code.editor().focus();
  await code.page.keyboard.press("Control+V");
  await code.run("PIR: Open as PIR Log");
  await code.run("PIR: Preview JSON");
  await shows(code.editor(1), '"base_code"');
  await code.editor().focus();
  await code.page.keyboard.press("Control+S");
  await code.saveAs(session.file("saved.pir"));
  await code.activeTab("saved.pir.jsonc").waitFor();
  await code.editor().replace('name:"x"', 'name:"later"');
  await shows(code.editor(1), '"later"');
  assert.equal(await code.page.locator(".tab", { hasText: "Untitled" }).count(), 0);
  await code.run(EXPORT);
  await eventually(async () => assert.equal(await code.proposedPath(), session.file("saved.json")));
});

scenario("a preview follows its file on disk and through a rename, and says when it is gone", async () => {
  await code.open("moving.pir");
  await code.run("PIR: Preview JSON");
  await shows(code.editor(1), '"base_code"');
  fs.writeFileSync(session.file("moving.pir"), MODEL.replace('name:"x"', 'name:"disk"'));
  await shows(code.editor(1), '"disk"');
  await code.page.locator(".explorer-folders-view").getByText("moving.pir").click();
  await code.page.keyboard.press("F2");
  await code.page.locator(".explorer-folders-view input").fill("moved.pir");
  await code.page.keyboard.press("Enter");
  await code.activeTab("moved.pir.jsonc").waitFor();
  await shows(code.editor(1), '"disk"');
  fs.renameSync(session.file("moved.pir"), session.file("away.pir"));
  await code.statusBar("Preview is out of date").waitFor();
  fs.renameSync(session.file("away.pir"), session.file("moved.pir"));
  await code.statusBar("Preview is out of date").waitFor({ state: "hidden" });
});

scenario("Save As under the text's own name offers to write the file, which the preview then follows", async () => {
  await openText();
  await code.run("PIR: Preview JSON");
  await shows(code.editor(1), '"base_code"');
  await code.editor().focus();
  await code.run("File: Save As...");
  await code.saveAs(session.file("ocr/net.pir"));
  await code.notification("changes no file").getByText("Write net.pir").click();
  await eventually(() => assert.equal(fs.readFileSync(session.file("ocr/net.pir"), "utf8"), pirls("convert", NET)));
  await code.editor().element.and(code.page.locator(':not([data-uri^="pirls-text"])')).waitFor();
  await code.editor().replace('name:"x"', 'name:"written"');
  await shows(code.editor(1), '"written"');
});

scenario("a draft says that its model was replaced, also after a reload, and Export asks first", async () => {
  const editor = await openText();
  await editor.replace('name:"x"', 'name:"mine"');
  await code.page.keyboard.press("End");
  await code.page.keyboard.insertText(" // a note");
  await exportOverModel();
  await code.notification("Exported net.json").waitFor();
  await code.statusBar("Draft of net.json").waitFor();
  await eventually(() => assert.ok(!session.hasBackup));
  const newer = original.replace('"D":"x"', '"D":"newer"');
  fs.writeFileSync(NET, newer);
  const mark = code.statusBar("net.json has changed since this text was made");
  await mark.waitFor();
  await code.reload();
  await mark.waitFor();
  await exportOverModel();
  await dialog(/has changed since.*Replace it\?/).locator(".monaco-button", { hasText: "Cancel" }).click();
  await mark.click();
  await dialog(/Discard your edits/).locator(".monaco-button", { hasText: "Discard Draft" }).click();
  await shows(code.activeEditor(), 'name:"newer"');
  await mark.waitFor({ state: "hidden" });
  assert.equal(fs.readFileSync(NET, "utf8"), newer);

  await code.activeEditor().replace('name:"newer"', 'name:"wanted"');
  fs.writeFileSync(NET, original);
  await mark.waitFor();
  await exportOverModel();
  await dialog(/Replace it\?/).locator(".monaco-button", { hasText: "Replace" }).click();
  await mark.waitFor({ state: "hidden" });
  await dirtyTabs().waitFor({ state: "detached" });
  assert.match(fs.readFileSync(NET, "utf8"), /"D":"wanted"/);
});

scenario("a draft as 0.2.0 stored it opens, and is not taken for its model's", async () => {
  const drafts = path.join(session.scratch, "data/User/globalStorage/pirls.pirls/drafts");
  const name = createHash("sha256").update(session.file("old.pir")).digest("hex");
  fs.mkdirSync(drafts, { recursive: true });
  fs.writeFileSync(path.join(drafts, `${name}.pir`), MODEL.replace('name:"x"', 'name:"drafted"'));
  await code.open("old.json");
  await code.run("PIR: Open Model as Text");
  await code.statusBar("old.json may have changed since this text was made").waitFor();
  await shows(code.activeEditor(), 'name:"drafted"');
});

scenario("formatting a file with a syntax error says where it is", async () => {
  const editor = await code.open("unclosed.pir");
  await editor.errors.first().waitFor();
  await code.run("Format Document");
  await code.notification(/not formatted.*line 6/).waitFor();
});
