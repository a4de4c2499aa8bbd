// PIR: Export to JSON.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { type Conversion, convertOrReveal, saveModel } from "./conversion";
import { exists, nameOf, originOf } from "./documents";
import { mayReplace } from "./drafts";
import { showOutcome } from "./messages";
import { noteExported, onDisk } from "./openAsText";
import { previewed } from "./preview";
import type { Server } from "./server";

type Saved = Pick<Conversion, "warnings" | "errors"> & { target: vscode.Uri };

export async function exportJson(server: Server, log: vscode.OutputChannel, focused: vscode.TextDocument) {
  const document = await previewed(focused);
  if (document.languageId !== "pir") throw new Error(`${nameOf(document.uri)} is not PIR text.`);
  const defaultUri = sibling(document.uri, ".json");
  const saved = await saveJson(server, document, { title: "Export to JSON", defaultUri });
  if (!saved) return;
  const errors = saved.errors ? `, which has ${countOf(saved.errors)}` : "";
  void showOutcome(`Exported ${nameOf(saved.target)}${errors}`, saved.warnings, log);
  await noteExported(server, document, saved.target);
}

/** Asks where to write a document as JSON, and writes it with its weights. Undefined if the user cancels. */
export async function saveJson(
  server: Server,
  document: vscode.TextDocument,
  dialog: { title: string; defaultUri: vscode.Uri },
  paddle?: string,
): Promise<Saved | undefined> {
  // Fail before asking for a file name.
  await convertOrReveal(server, document, "pirls.convertToJson", { paddle });
  const target = await vscode.window.showSaveDialog({ ...dialog, filters: { JSON: ["json"] } });
  if (!target) return;
  const { errors } = await convertOrReveal(server, document, "pirls.convertToJson", { paddle, replaces: target });
  if (errors && !(await isWanted(errors, target))) return;
  if (!(await mayReplace(document.uri, target))) return;
  const source = onDisk(originOf(document.uri) ?? document.uri);
  const { warnings } = await saveModel(server, document, { source, output: onDisk(target), paddle });
  return { warnings, errors, target };
}

/** Asks before a model that may not work is written. */
async function isWanted(errors: string[], target: vscode.Uri): Promise<boolean> {
  const verb = (await exists(target)) ? "Overwrite" : "Write";
  const question = `The program has ${countOf(errors)}. ${verb} ${nameOf(target)}?`;
  return !!(await vscode.window.showWarningMessage(question, { modal: true, detail: errors[0] }, verb));
}

function countOf(errors: string[]): string {
  return errors.length === 1 ? "1 problem" : `${errors.length} problems`;
}

/** The file beside `source` that has `ending` for its extension. For unsaved text, one in the workspace. */
export function sibling(source: vscode.Uri, ending: string): vscode.Uri {
  const name = nameOf(source).replace(/\.(pir|json)$/i, "") + ending;
  if (onDisk(source).scheme === "file") return vscode.Uri.joinPath(onDisk(source), "..", name);
  return vscode.Uri.joinPath(vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir()), name);
}
