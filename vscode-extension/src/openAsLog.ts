// PIR: Open as PIR Log.
import * as vscode from "vscode";
import { isModel, nameOf } from "./documents";

export async function openAsLog(document: vscode.TextDocument): Promise<void> {
  if (isModel(document)) throw new Error(`${nameOf(document.uri)} is a model. Run "PIR: Open Model as Text".`);
  await vscode.window.showTextDocument(document, { preview: false });
  await vscode.languages.setTextDocumentLanguage(document, "pir");
}
