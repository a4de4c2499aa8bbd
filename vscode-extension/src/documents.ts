// Which documents are PIR, and which one a command means.
import { existsSync } from "node:fs";
import { posix } from "node:path";
import * as vscode from "vscode";
import { textOnDisk } from "./modelFiles";
import { isPir, WINDOW } from "./sniff";

export const PREVIEW_SCHEME = "pirls-preview";
export const PASS_SCHEME = "pirls-pass";
export const TEXT_SCHEME = "pirls-text";
export const MODEL_EDITOR = "pirls.model";
const SYNC_LIMIT = 50 * 1024 * 1024;

/** The file of each graph that is no editor of its own. */
export const graphed = new Map<vscode.WebviewPanel, vscode.Uri>();

/** The model that a text was opened from. */
export function originOf(text: vscode.Uri): vscode.Uri | undefined {
  if (text.scheme !== TEXT_SCHEME || !text.path.endsWith(".pir")) return undefined;
  return text.with({ scheme: "file", path: text.path.replace(/\.pir$/, ".json") });
}

export function onDisk(uri: vscode.Uri): vscode.Uri {
  return uri.scheme === TEXT_SCHEME ? uri.with({ scheme: "file" }) : uri;
}

export function isJsonFile(uri: vscode.Uri): boolean {
  return uri.scheme === "file" && /\.json$/i.test(uri.path);
}

export function ifOpen(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}

/** Also for a damaged file in a model's place, about which the server has the last word. */
export function isModel(document: vscode.TextDocument): boolean {
  if (!["json", "jsonc"].includes(document.languageId) || document.uri.scheme === PREVIEW_SCHEME) return false;
  return holdsPir(document) || isPlaceOfModel(document.uri);
}

/** Sound JSON that only has a model's name. */
export function isOtherJson(uri: vscode.Uri): boolean {
  if (!isJsonFile(uri) || hasWeights(uri)) return false;
  try {
    const text = textOnDisk(uri);
    if (isPir(text.slice(0, WINDOW), text.slice(-WINDOW))) return false;
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function holdsPir(document: vscode.TextDocument): boolean {
  const length = document.offsetAt(new vscode.Position(document.lineCount, 0));
  const slice = (start: number) =>
    document.getText(new vscode.Range(document.positionAt(start), document.positionAt(start + WINDOW)));
  return isPir(slice(0), slice(Math.max(0, length - WINDOW)));
}

function hasWeights(uri: vscode.Uri): boolean {
  return existsSync(uri.fsPath.replace(/json$/i, "pdiparams"));
}

function isPlaceOfModel(uri: vscode.Uri): boolean {
  return isJsonFile(uri) && (nameOf(uri) === "inference.json" || hasWeights(uri));
}

export function nameOf(uri: vscode.Uri): string {
  return posix.basename(uri.path);
}

/** Menus pass a file. From the palette it is the active tab, which extensions see even when it is huge. */
export async function targetOf(argument: unknown): Promise<vscode.TextDocument> {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const isFile = tab instanceof vscode.TabInputText || tab instanceof vscode.TabInputCustom;
  const graph = [...graphed].find(([panel]) => panel.active)?.[1];
  const active = isFile ? tab.uri : graph ?? vscode.window.activeTextEditor?.document.uri;
  const uri = argument instanceof vscode.Uri ? argument : active;
  if (!uri) throw new Error("Open a PIR file first.");
  if (uri.scheme === "file") {
    const size = await vscode.workspace.fs.stat(uri).then((stat) => stat.size, () => 0);
    if (size > SYNC_LIMIT) {
      throw new Error(`VS Code keeps the text of files over 50 MB from extensions. The model view can still change and convert ${nameOf(uri)}, and "pirls convert" prints it.`);
    }
  }
  return vscode.workspace.openTextDocument(uri);
}

export async function exists(uri: vscode.Uri): Promise<boolean> {
  return vscode.workspace.fs.stat(uri).then(() => true, () => false);
}
