// PIR: Export to JSON.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { convertOrReveal } from "./conversion";
import { nameOf } from "./documents";
import { showOutcome } from "./messages";
import { originOf } from "./openAsText";
import type { Server } from "./server";

export async function exportJson(server: Server, log: vscode.OutputChannel, document: vscode.TextDocument) {
  if (document.languageId !== "pir") throw new Error(`${nameOf(document.uri)} is not PIR text.`);
  // Fail before asking for a file name.
  await convertOrReveal(server, document, "pirls.convertToJson");
  const target = await vscode.window.showSaveDialog({
    title: "Export to JSON",
    defaultUri: originOf(document) ?? suggestedTarget(document.uri),
    filters: { JSON: ["json"] },
  });
  if (!target) return;
  const { text, warnings, parameterChange } = await convertOrReveal(server, document, "pirls.convertToJson", target);
  if (parameterChange) {
    const question = `Overwrite ${nameOf(target)}? Its weights may no longer match.`;
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail: parameterChange }, "Overwrite"))) {
      return;
    }
  }
  await vscode.workspace.fs.writeFile(target, Buffer.from(text));
  void showOutcome(`Exported ${nameOf(target)}`, warnings, log);
}

function suggestedTarget(source: vscode.Uri): vscode.Uri {
  const name = `${nameOf(source).replace(/\.pir$/i, "")}.json`;
  if (source.scheme === "file") return vscode.Uri.joinPath(source, "..", name);
  return vscode.Uri.joinPath(vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir()), name);
}
