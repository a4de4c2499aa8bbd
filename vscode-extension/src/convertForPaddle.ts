// PIR: Convert for Paddle Version…
import * as vscode from "vscode";
import RELEASES from "../../pirls/dialects/data/releases.json";
import { findingsOf } from "./conversion";
import { isModel, nameOf } from "./documents";
import { saveJson, sibling } from "./export";
import { messageOf, showOutcome, showRefusal } from "./messages";
import { originOf } from "./openAsText";
import type { Server } from "./server";

const TITLE = "Convert for Paddle Version";
const PARAMETER = '"#":"p"'; // within a string, these quotes would be escaped

export async function convertForPaddle(server: Server, log: vscode.OutputChannel, document: vscode.TextDocument) {
  const name = nameOf(document.uri);
  if (document.languageId !== "pir" && !isModel(document)) throw new Error(`${name} is neither PIR text nor a model.`);
  const choice = await vscode.window.showQuickPick(
    RELEASES.map((release) => ({ label: `Paddle ${release.name}`, paddle: release.name })),
    { title: TITLE, placeHolder: "The release that will load the model" },
  );
  if (!choice) return;
  const source = originOf(document.uri) ?? document.uri;
  const defaultUri = sibling(source, `-paddle${choice.paddle}.json`);
  try {
    const saved = await saveJson(server, document, { title: TITLE, defaultUri }, choice.paddle);
    if (!saved) return;
    const advice = saved.text.includes(PARAMETER) ? await weightsAdvice(source, saved.target) : "";
    void showOutcome(`Wrote ${nameOf(saved.target)} for ${choice.label}`, saved.warnings, log, advice);
  } catch (error) {
    const reasons = findingsOf(error).map(({ line, column, message }) => `${name}:${line}:${column}: ${message}`);
    if (reasons.length === 0) throw error;
    void showRefusal(`Cannot convert for ${choice.label}: ${messageOf(error)}`, reasons, log);
  }
}

/** Paddle finds the weights by the model's name, and they are the same in every release. */
async function weightsAdvice(source: vscode.Uri, target: vscode.Uri): Promise<string> {
  const present = sibling(source, ".pdiparams");
  const needed = sibling(target, ".pdiparams");
  if (present.toString() === needed.toString()) return "";
  const exists = await vscode.workspace.fs.stat(present).then(() => true, () => false);
  return `Copy ${exists ? nameOf(present) : "the model's weights"} beside it as ${nameOf(needed)}.`;
}
