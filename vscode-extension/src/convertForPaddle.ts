// PIR: Convert for Paddle Version…
import * as vscode from "vscode";
import RELEASES from "../../pirls/dialects/data/releases.json";
import { findingsOf } from "./conversion";
import { isModel, nameOf } from "./documents";
import { saveJson, sibling, weightsAdvice } from "./export";
import { messageOf, showOutcome, showRefusal } from "./messages";
import { originOf } from "./openAsText";
import type { Server } from "./server";

const TITLE = "Convert for Paddle Version";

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
    const advice = await weightsAdvice(source, saved);
    void showOutcome(`Wrote ${nameOf(saved.target)} for ${choice.label}`, saved.warnings, log, advice);
  } catch (error) {
    const reasons = findingsOf(error).map(({ line, column, message }) => `${name}:${line}:${column}: ${message}`);
    if (reasons.length === 0) throw error;
    void showRefusal(`Cannot convert for ${choice.label}: ${messageOf(error)}`, reasons, log);
  }
}
