// PIR: Export to JSON.
import * as vscode from "vscode";
import { convertOrReveal, type Saved, saveModel } from "./conversion";
import { sibling } from "./destinations";
import { exists, nameOf } from "./documents";
import { mayReplace } from "./drafts";
import { showOutcome } from "./messages";
import { noteExported } from "./openAsText";
import { previewed } from "./preview";
import type { Server } from "./server";
import type { Format } from "./view/protocol";

export async function exportJson(server: Server, log: vscode.OutputChannel, focused: vscode.TextDocument) {
  const document = await previewed(focused);
  if (document.languageId !== "pir") throw new Error(`${nameOf(document.uri)} is not PIR text.`);
  await saveModel(server, document, {}); // which fails before the question for a name
  const dialog = { title: "Export to JSON", defaultUri: sibling(document.uri, ".json"), filters: { JSON: ["json"] } };
  const output = await vscode.window.showSaveDialog(dialog);
  const saved = output && (await writeModel(server, document, output, {}));
  if (!saved) return;
  const errors = saved.errors ? `, which has ${countOf(saved.errors)}` : "";
  void showOutcome(`Exported ${nameOf(output)}${errors}`, saved.warnings, log);
  await noteExported(server, document, output);
}

/** Writes a document with its weights. Undefined if the user, on being warned, does not want that. */
export async function writeModel(
  server: Server,
  document: vscode.TextDocument,
  output: vscode.Uri,
  format: Format,
): Promise<(Saved & { errors?: string[] }) | undefined> {
  // A target refuses a program with errors.
  const { errors } = format.target ? {} : await convertOrReveal(server, document, "pirls.convertToJson", { ...format, replaces: output });
  if (errors && !(await isWanted(errors, output))) return;
  if (!(await mayReplace(document.uri, output))) return;
  return { ...(await saveModel(server, document, format, output)), errors };
}

/** Asks before a model that may not work is written. */
async function isWanted(errors: string[], target: vscode.Uri): Promise<boolean> {
  const verb = (await exists(target)) ? "Overwrite" : "Write";
  const question = `The program has ${countOf(errors)}. ${verb} ${nameOf(target)}?`;
  return !!(await vscode.window.showWarningMessage(question, { modal: true, detail: errors[0] }, verb));
}

function countOf(errors: string[]): string {
  return errors.length === 1 ? "1 problem" : `${errors.length} problems`;
}
