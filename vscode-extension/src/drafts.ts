// What is kept of a model's text between windows: its draft, and the digest of the model that it was made from.
import { createHash } from "node:crypto";
import { realpath } from "node:fs/promises";
import * as vscode from "vscode";
import { exists, nameOf, originOf } from "./documents";

const { fs } = vscode.workspace;
const changed = new vscode.EventEmitter<vscode.Uri>();
/** This window's own, since another may show the same model. */
const bases = new Map<string, string>();
let storage: vscode.Uri;

/** A text's draft or its model has changed. */
export const onDidChangeDraft = changed.event;

export function keepDraftsIn(folder: vscode.Uri): void {
  storage = folder;
}

export function noteChange(text: vscode.Uri): void {
  changed.fire(text);
}

export function draftOf(text: vscode.Uri, suffix = "pir"): vscode.Uri {
  return vscode.Uri.joinPath(storage, "drafts", `${createHash("sha256").update(text.fsPath).digest("hex")}.${suffix}`);
}

export async function digestOf(model: vscode.Uri): Promise<string> {
  return fs.readFile(model).then((bytes) => createHash("sha256").update(bytes).digest("hex"), () => "none");
}

export async function noteBase(text: vscode.Uri, digest: string): Promise<void> {
  bases.set(text.path, digest);
  await fs.writeFile(draftOf(text, "base"), Buffer.from(digest));
  noteChange(text);
}

/** A draft of 0.2.0 has none. */
export async function baseOf(text: vscode.Uri): Promise<string | undefined> {
  return bases.get(text.path) ?? fs.readFile(draftOf(text, "base")).then((bytes) => Buffer.from(bytes).toString(), () => undefined);
}

/** Says so if the model is not known to be the one that the text was made from. */
export async function changeOfModel(text: vscode.Uri): Promise<string | undefined> {
  const model = originOf(text);
  if (!model) return undefined;
  if (!(await exists(model))) return `${nameOf(model)} no longer exists`;
  const base = await baseOf(text);
  if (base === (await digestOf(model))) return undefined;
  return `${nameOf(model)} ${base ? "has" : "may have"} changed since this text was made`;
}

export async function isModelOf(text: vscode.Uri, file: vscode.Uri): Promise<boolean> {
  const model = originOf(text);
  const real = (uri: vscode.Uri) => realpath(uri.fsPath).catch(() => uri.fsPath);
  return !!model && (await real(model)) === (await real(file));
}

/** Asks before a text replaces a newer model than its own. */
export async function mayReplace(text: vscode.Uri, file: vscode.Uri): Promise<boolean> {
  const change = (await isModelOf(text, file)) && (await exists(file)) && (await changeOfModel(text));
  if (!change) return true;
  const detail = "The program that is now on disk would be lost. To keep both, export under another name.";
  return !!(await vscode.window.showWarningMessage(`${change}. Replace it?`, { modal: true, detail }, "Replace"));
}
