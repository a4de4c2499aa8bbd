// PIR: Open Model as Text.
import * as vscode from "vscode";
import { convertOrReveal } from "./conversion";
import { exists, isModel, nameOf, onDisk, originOf, TEXT_SCHEME } from "./documents";
import { digestOf, isModelOf, noteBase } from "./drafts";
import { messageOf, showOutcome, showWarning } from "./messages";
import type { Server } from "./server";

/** The texts that Export is saving, which is no request for a file. */
const exported = new Set<vscode.TextDocument>();

/** The address of a model's text. It names the model, so nothing else has to be remembered over a reload. */
export function textOf(model: vscode.Uri): vscode.Uri {
  return model.with({ scheme: TEXT_SCHEME, path: model.path.replace(/\.json$/, ".pir") });
}

export async function openAsText(
  server: Server,
  log: vscode.OutputChannel,
  model: vscode.TextDocument,
): Promise<vscode.TextEditor> {
  const name = nameOf(model.uri);
  if (!isModel(model)) throw new Error(`${name} is not a PIR model in JSON.`);
  const { text, warnings } = await convertOrReveal(server, model, "pirls.convertToText");
  // Only a JSON file on disk has an address to come back to.
  const document = await (model.uri.scheme === "file" && name.endsWith(".json")
    ? vscode.workspace.openTextDocument(textOf(model.uri))
    : vscode.workspace.openTextDocument({ language: "pir", content: text }));
  if (originOf(document.uri)) await openWithFolder(document.uri);
  const editor = await vscode.window.showTextDocument(document, { preview: false });
  if (warnings.length > 0) void showOutcome(`Opened ${name}`, warnings, log);
  if (originOf(document.uri) && !document.isDirty) void offerToDropDraft(document, text, name);
  return editor;
}

/** Most models are called `inference`, so the tab names the folder too. Only this command takes a label. */
async function openWithFolder(text: vscode.Uri): Promise<void> {
  const label = text.path.split("/").slice(-2).join("/");
  await vscode.commands.executeCommand("vscode.open", text, { preview: false }, label);
}

/** Once a model holds its text's edits, the text is clean and follows the model again. */
export async function noteExported(server: Server, document: vscode.TextDocument, target: vscode.Uri) {
  if (!(await isModelOf(document.uri, target))) return;
  await noteBase(document.uri, await digestOf(target));
  exported.add(document);
  await document.save();
  exported.delete(document);
  const { text } = await convertOrReveal(server, document, "pirls.convertToText");
  // The model has no room for comments and names of values, so a draft that has some stays.
  const withoutRecord = (each: string) => each.replace(/^\/\/ weights-record:.*/m, ""); // the model's own is newer
  if (withoutRecord(text) === withoutRecord(document.getText())) await vscode.workspace.fs.delete(document.uri);
}

/** VS Code turns Save As under a text's own name into Save, so either may have been meant to write a file. */
export async function offerToWriteFile(document: vscode.TextDocument): Promise<vscode.Uri | undefined> {
  if (exported.has(document)) return;
  const file = onDisk(document.uri);
  const name = nameOf(file);
  const action = `${(await exists(file)) ? "Overwrite" : "Write"} ${name}`;
  const message = `Saving keeps ${name} inside VS Code, and changes no file in the model's folder.`;
  if (!(await vscode.window.showInformationMessage(message, action))) return;
  try {
    await vscode.workspace.fs.writeFile(file, Buffer.from(document.getText()));
    const shown = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
    await vscode.window.showTextDocument(file, { preview: false, viewColumn: shown?.viewColumn });
    return file;
  } catch (error) {
    void showWarning(`Could not write ${name}: ${messageOf(error)}`);
  }
}

async function offerToDropDraft(document: vscode.TextDocument, modelText: string, name: string): Promise<void> {
  const saved = Buffer.from(await vscode.workspace.fs.readFile(document.uri)).toString();
  if (saved === modelText) return;
  if (await showWarning(`This is the draft that you saved. It differs from ${name}.`, "Discard Draft")) {
    await vscode.workspace.fs.delete(document.uri);
  }
}
