// PIR: Convert for Paddle Version…
import * as vscode from "vscode";
import RELEASES from "../../pirls/dialects/data/releases.json";
import TARGETS from "../../pirls/targets/data/targets.json";
import { findingsOf, saveModel } from "./conversion";
import { askForFolder } from "./destinations";
import { isModel, nameOf } from "./documents";
import { writeModel } from "./export";
import { messageOf, showOutcome, showRefusal } from "./messages";
import type { Server } from "./server";
import type { Format } from "./view/protocol";

const TITLE = "Convert for Paddle Version";

export function askForFormat(): Thenable<{ label: string; format: Format } | undefined> {
  const choices = [
    ...TARGETS.map(({ name, title, suffix }) => ({ label: title, description: suffix, format: { target: name } })),
    ...RELEASES.map(({ name }) => ({ label: `Paddle ${name}`, description: ".json", format: { paddle: name } })),
  ];
  const placeHolder = "The runtime or the release that will load the model";
  return vscode.window.showQuickPick(choices, { title: TITLE, placeHolder, ignoreFocusOut: true });
}

export async function convertForPaddle(server: Server, log: vscode.OutputChannel, document: vscode.TextDocument): Promise<void> {
  const name = nameOf(document.uri);
  if (document.languageId !== "pir" && !isModel(document)) throw new Error(`${name} is neither PIR text nor a model.`);
  const choice = await askForFormat();
  if (!choice) return;
  const { label, format } = choice;
  try {
    await saveModel(server, document, format); // which fails before the question for a name
    const output = await askForFolder(TITLE, document.uri, format.target ?? `paddle${format.paddle}`);
    const saved = output && (await writeModel(server, document, output, format));
    if (saved) void showOutcome(`Wrote ${vscode.workspace.asRelativePath(saved.path)} for ${label}`, saved.warnings, log);
  } catch (error) {
    const reasons = findingsOf(error).map(({ line, column, message }) => `${name}:${line}:${column}: ${message}`);
    if (reasons.length === 0) throw error;
    void showRefusal(`Cannot convert for ${label}: ${messageOf(error)}`, reasons, log);
  }
}
