// What the model view's buttons do.
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { findingsOf } from "../conversion";
import { askForFormat } from "../convertForPaddle";
import { askForFolder, sibling } from "../destinations";
import { MODEL_EDITOR, nameOf, onDisk, originOf, targetOf } from "../documents";
import { showOpInText } from "../jumps";
import { messageOf, showOutcome, showRefusal } from "../messages";
import { openAsText } from "../openAsText";
import { askForShapes } from "./askForShapes";
import type { Host, ModelView } from "./modelView";
import type { Action, Edited, EditRequest, Summary } from "./protocol";

interface Subject extends Host {
  view: ModelView;
  summary?: Summary | null;
}

export async function act(subject: Subject, action: Action): Promise<unknown> {
  const { view, summary } = subject;
  switch (action.name) {
    case "json":
      return vscode.commands.executeCommand("vscode.openWith", view.uri, "default", { preview: false });
    case "text":
      return showText(subject, await targetOf(view.uri), action.node);
    case "convert": {
      const choice = await askForFormat();
      return choice && view.post({ kind: "change", change: { kind: "convert", title: choice.label, format: choice.format } });
    }
    case "shapes": {
      const shapes = summary && (await askForShapes(summary, action.added, action.chosen));
      return shapes && view.post({ kind: "change", change: { kind: "shapes", shapes } });
    }
    case "write":
      return write(subject, action.request, action.digest);
    case "savePicture":
      return savePicture(subject, action.svg);
  }
}

/** The reasons for which the server refused an edit. */
export function refusalsIn(error: unknown): string[] {
  const reasons = findingsOf(error).map(({ message }) => message);
  return reasons.length > 0 ? reasons : [messageOf(error)];
}

async function showText({ server, log, view }: Subject, document: vscode.TextDocument, node?: string) {
  if (document.languageId !== "pir") {
    const [, name, nth] = /^(.*)#(\d+)$/s.exec(node ?? "") ?? [];
    return name ? showOpInText(server, log, document, { name, nth: Number(nth) }) : openAsText(server, log, document);
  }
  const start = node ? (await view.ask<{ range: lsp.Range }>("Details", { node }))?.range.start : undefined;
  const selection = start && new vscode.Range(start.line, start.character, start.line, start.character);
  return vscode.window.showTextDocument(document, { viewColumn: view.editor()?.viewColumn, selection });
}

/** `digest` is that of the graph to which the changes were made. */
async function write({ view, log }: Subject, request: EditRequest, digest: string): Promise<void> {
  const title = "Write the Model";
  const output = await askForFolder(title, view.uri, endingFor(request));
  if (!output) return;
  try {
    const own = [view.uri, originOf(view.uri), vscode.Uri.joinPath(view.uri, "..")].some((each) => each?.fsPath === output.fsPath);
    if (own) throw new Error("that would replace the model itself. Choose another name.");
    if (digest !== (await view.graph()).digest) throw new Error(`${nameOf(view.uri)} has changed in the meantime.`);
    const done = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () =>
      view.ask<Edited>("Edit", { ...request, output: output.toString() }),
    );
    if (!done?.path) throw new Error('"PIR: Show Log" says why.');
    log.appendLine(done.report ?? "");
    void showOutcome(`Wrote ${vscode.workspace.asRelativePath(done.path)}`, done.warnings, log);
    await open(vscode.Uri.file(done.path));
  } catch (error) {
    const reasons = refusalsIn(error);
    void showRefusal(`Nothing was written: ${reasons[0]}`, reasons, log);
  }
}

function endingFor({ target, paddle, edits }: EditRequest): string {
  const isCut = edits.outputs ?? edits.inputs;
  return target ?? (paddle ? `paddle${paddle}` : isCut ? "cut" : edits.shape ? "shaped" : "edited");
}

async function savePicture({ view, log }: Subject, svg: string): Promise<void> {
  const dialog = { title: "Save the Picture", defaultUri: sibling(view.uri, ".svg"), filters: { SVG: ["svg"] } };
  const file = await vscode.window.showSaveDialog(dialog);
  if (!file) return;
  if (!/\.svg$/i.test(file.path)) throw new Error(`Nothing was written: ${nameOf(file)} does not end in .svg.`);
  await vscode.workspace.fs.writeFile(onDisk(file), Buffer.from(svg));
  void showOutcome(`Wrote ${vscode.workspace.asRelativePath(file)}`, [], log);
}

/** pirls does not read `.onnx` or `.pdmodel`, so those are shown in their folder. */
function open(uri: vscode.Uri): Thenable<unknown> {
  return /\.(json|pir)$/i.test(uri.path)
    ? vscode.commands.executeCommand("vscode.openWith", uri, MODEL_EDITOR, { preview: false })
    : vscode.commands.executeCommand("revealInExplorer", uri);
}
