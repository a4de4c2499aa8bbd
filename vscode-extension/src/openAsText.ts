// PIR: Open Model as Text.
import * as vscode from "vscode";
import { convertOrReveal } from "./conversion";
import { isModel, nameOf } from "./documents";
import { showOutcome } from "./messages";
import type { Server } from "./server";

const origins = new WeakMap<vscode.TextDocument, vscode.Uri>();

/** The model that an unsaved text came from. */
export function originOf(document: vscode.TextDocument): vscode.Uri | undefined {
  return origins.get(document);
}

export async function openAsText(server: Server, log: vscode.OutputChannel, model: vscode.TextDocument) {
  if (!isModel(model)) throw new Error(`${nameOf(model.uri)} is not a PIR model in JSON.`);
  const { text, warnings } = await convertOrReveal(server, model, "pirls.convertToText");
  const document = await vscode.workspace.openTextDocument({ language: "pir", content: text });
  if (model.uri.scheme === "file") origins.set(document, model.uri);
  await vscode.window.showTextDocument(document);
  if (warnings.length > 0) void showOutcome(`Opened ${nameOf(model.uri)}`, warnings, log);
}
