// PIR: Export to JSON.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { type Conversion, convertOrReveal } from "./conversion";
import { exists, nameOf } from "./documents";
import { showOutcome } from "./messages";
import { noteExported, onDisk, originOf } from "./openAsText";
import { previewed } from "./preview";
import type { Server } from "./server";

const PARAMETER = '"#":"p"'; // within a string, these quotes would be escaped

type Saved = Conversion & { target: vscode.Uri };

export async function exportJson(server: Server, log: vscode.OutputChannel, focused: vscode.TextDocument) {
  const document = await previewed(focused);
  if (document.languageId !== "pir") throw new Error(`${nameOf(document.uri)} is not PIR text.`);
  const defaultUri = sibling(document.uri, ".json");
  const saved = await saveJson(server, document, { title: "Export to JSON", defaultUri });
  if (!saved) return;
  const advice = await weightsAdvice(originOf(document.uri) ?? document.uri, saved);
  const errors = saved.errors ? `, which has ${countOf(saved.errors)}` : "";
  void showOutcome(`Exported ${nameOf(saved.target)}${errors}`, saved.warnings, log, advice);
  await noteExported(server, document, saved.target);
}

/** Asks where to write a document as JSON, and writes it. Undefined if the user cancels. */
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
  const conversion = await convertOrReveal(server, document, "pirls.convertToJson", { paddle, replaces: target });
  if (!(await isWanted(conversion, target))) return;
  await vscode.workspace.fs.writeFile(target, Buffer.from(conversion.text));
  return { ...conversion, target };
}

/** Asks before a model that may not work is written. */
async function isWanted({ errors, parameterChange }: Conversion, target: vscode.Uri): Promise<boolean> {
  if (!errors && !parameterChange) return true;
  const verb = (await exists(target)) ? "Overwrite" : "Write";
  const question = [
    errors && `The program has ${countOf(errors)}.`,
    parameterChange && "The weights may no longer match.",
    `${verb} ${nameOf(target)}?`,
  ];
  const detail = [errors?.[0], parameterChange].filter(Boolean).join("\n\n");
  return !!(await vscode.window.showWarningMessage(question.filter(Boolean).join(" "), { modal: true, detail }, verb));
}

function countOf(errors: string[]): string {
  return errors.length === 1 ? "1 error" : `${errors.length} errors`;
}

/** Paddle finds the weights by the model's name and folder, and they are the same in every release. */
export async function weightsAdvice(source: vscode.Uri, { text, target }: Saved): Promise<string> {
  const present = sibling(source, ".pdiparams");
  const needed = sibling(target, ".pdiparams");
  if (!text.includes(PARAMETER) || present.fsPath === needed.fsPath) return "";
  if (await exists(present)) return `Copy ${present.fsPath} to ${needed.fsPath}.`;
  return (await exists(needed)) ? "" : `Copy the model's weights to ${needed.fsPath}.`;
}

/** The file beside `source` that has `ending` for its extension. For unsaved text, one in the workspace. */
export function sibling(source: vscode.Uri, ending: string): vscode.Uri {
  const name = nameOf(source).replace(/\.(pir|json)$/i, "") + ending;
  if (onDisk(source).scheme === "file") return vscode.Uri.joinPath(onDisk(source), "..", name);
  return vscode.Uri.joinPath(vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir()), name);
}
