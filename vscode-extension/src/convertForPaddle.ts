// PIR: Convert for Paddle Version…
import * as vscode from "vscode";
import RELEASES from "../../pirls/dialects/data/releases.json";
import TARGETS from "../../pirls/targets/data/targets.json";
import { findingsOf, saveModel } from "./conversion";
import { isModel, nameOf, originOf } from "./documents";
import { mayReplace } from "./drafts";
import { saveJson, sibling } from "./export";
import { messageOf, showOutcome, showRefusal } from "./messages";
import { onDisk } from "./openAsText";
import type { Server } from "./server";

const TITLE = "Convert for Paddle Version";

interface Job {
  server: Server;
  log: vscode.OutputChannel;
  document: vscode.TextDocument;
  source: vscode.Uri; // the file beside which the weights lie
}

/** Asks for the release or the target, unless `target` names one. Gives the file that it wrote. */
export async function convertForPaddle(
  server: Server,
  log: vscode.OutputChannel,
  document: vscode.TextDocument,
  target?: string,
): Promise<vscode.Uri | undefined> {
  const name = nameOf(document.uri);
  if (document.languageId !== "pir" && !isModel(document)) throw new Error(`${name} is neither PIR text nor a model.`);
  const job = { server, log, document, source: originOf(document.uri) ?? document.uri };
  const choices = [
    ...RELEASES.map(({ name }) => ({ name, label: `Paddle ${name}`, write: () => forRelease(job, name) })),
    ...TARGETS.map((each) => ({
      name: each.name,
      label: each.title,
      description: `${each.suffix}, with its weights`,
      write: () => forTarget(job, each),
    })),
  ];
  const choice =
    choices.find((each) => each.name === target) ??
    (await vscode.window.showQuickPick(choices, { title: TITLE, placeHolder: "The release or the runtime that will load the model" }));
  if (!choice) return;
  try {
    return await choice.write();
  } catch (error) {
    const reasons = findingsOf(error).map(({ line, column, message }) => `${name}:${line}:${column}: ${message}`);
    if (reasons.length === 0) throw error;
    void showRefusal(`Cannot convert for ${choice.label}: ${messageOf(error)}`, reasons, log);
  }
}

async function forRelease({ server, log, document, source }: Job, paddle: string) {
  // Bad weights fail before the question for a file name.
  await saveModel(server, document, { source: onDisk(source), paddle });
  const defaultUri = sibling(source, `-paddle${paddle}.json`);
  const saved = await saveJson(server, document, { title: TITLE, defaultUri }, paddle);
  if (!saved) return;
  void showOutcome(`Wrote ${nameOf(saved.target)} for Paddle ${paddle}`, saved.warnings, log);
  return saved.target;
}

async function forTarget({ server, log, document, source }: Job, { name, title, suffix }: (typeof TARGETS)[number]) {
  const request = { target: name, source: onDisk(source) };
  // Fail before asking for a file name.
  await saveModel(server, document, request);
  const defaultUri = sibling(source, `-${name}${suffix}`);
  const filters = { [title]: [suffix.slice(1)] };
  const output = await vscode.window.showSaveDialog({ title: TITLE, defaultUri, filters });
  if (!output || !(await mayReplace(document.uri, output))) return;
  const { warnings } = await saveModel(server, document, { ...request, output });
  void showOutcome(`Wrote ${nameOf(output)} for ${title}`, warnings, log);
  return output;
}
