// PIR: Open as PIR Log.
import * as vscode from "vscode";
import { isModel, nameOf } from "./documents";

const keyOf = ({ uri }: vscode.TextDocument) => `log:${uri.toString()}`;

export async function openAsLog(memory: vscode.Memento, document: vscode.TextDocument): Promise<void> {
  if (isModel(document)) throw new Error(`${nameOf(document.uri)} is no log. Run "PIR: Open Model as Text".`);
  await vscode.window.showTextDocument(document, { preview: false });
  await vscode.languages.setTextDocumentLanguage(document, "pir");
  await memory.update(keyOf(document), true);
}

/** VS Code forgets over a reload which language an extension gave to a file. */
export function restoreLogs(memory: vscode.Memento): vscode.Disposable {
  const restore = (document: vscode.TextDocument) => {
    if (memory.get(keyOf(document))) void vscode.languages.setTextDocumentLanguage(document, "pir");
  };
  vscode.workspace.textDocuments.forEach(restore);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(restore),
    // Also when the user picks another language.
    vscode.workspace.onDidCloseTextDocument((document) => {
      if (document.languageId === "pir" && memory.get(keyOf(document))) void memory.update(keyOf(document), undefined);
    }),
  );
}
