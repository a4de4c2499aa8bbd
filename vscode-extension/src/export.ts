// PIR: Export to JSON.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { type Conversion, convertOrReveal } from "./conversion";
import { nameOf } from "./documents";
import { showOutcome } from "./messages";
import { originOf } from "./openAsText";
import type { Server } from "./server";

export async function exportJson(server: Server, log: vscode.OutputChannel, document: vscode.TextDocument) {
  if (document.languageId !== "pir") throw new Error(`${nameOf(document.uri)} is not PIR text.`);
  const defaultUri = originOf(document.uri) ?? sibling(document.uri, ".json");
  const saved = await saveJson(server, document, { title: "Export to JSON", defaultUri });
  if (saved) void showOutcome(`Exported ${nameOf(saved.target)}`, saved.warnings, log);
}

/** Asks where to write a document as JSON, and writes it. Undefined if the user cancels. */
export async function saveJson(
  server: Server,
  document: vscode.TextDocument,
  dialog: { title: string; defaultUri: vscode.Uri },
  paddle?: string,
): Promise<(Conversion & { target: vscode.Uri }) | undefined> {
  // Fail before asking for a file name.
  await convertOrReveal(server, document, "pirls.convertToJson", { paddle });
  const target = await vscode.window.showSaveDialog({ ...dialog, filters: { JSON: ["json"] } });
  if (!target) return;
  const conversion = await convertOrReveal(server, document, "pirls.convertToJson", { paddle, replaces: target });
  const detail = conversion.parameterChange;
  const question = `Overwrite ${nameOf(target)}? Its weights may no longer match.`;
  if (detail && !(await vscode.window.showWarningMessage(question, { modal: true, detail }, "Overwrite"))) return;
  await vscode.workspace.fs.writeFile(target, Buffer.from(conversion.text));
  return { ...conversion, target };
}

/** The file beside `source` that has `ending` for its extension. For unsaved text, one in the workspace. */
export function sibling(source: vscode.Uri, ending: string): vscode.Uri {
  const name = nameOf(source).replace(/\.(pir|json)$/i, "") + ending;
  if (source.scheme === "file") return vscode.Uri.joinPath(source, "..", name);
  return vscode.Uri.joinPath(vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir()), name);
}
