// What the model view's buttons do. Each edit writes a new model, and opens it.
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { findingsOf } from "../conversion";
import { convertForPaddle } from "../convertForPaddle";
import { exists, MODEL_EDITOR, nameOf, targetOf } from "../documents";
import { sibling } from "../export";
import { showOpInText } from "../jumps";
import { messageOf, showOutcome, showRefusal } from "../messages";
import { openAsText } from "../openAsText";
import { askForShapes } from "./askForShapes";
import type { Host, ModelView } from "./modelView";
import type { Action, Edited, Summary } from "./protocol";

interface Subject extends Host {
  view: ModelView;
  summary?: Summary | null;
}

export async function act(subject: Subject, action: Action): Promise<unknown> {
  const { server, log, view } = subject;
  switch (action.name) {
    case "json":
      return vscode.commands.executeCommand("vscode.openWith", view.uri, "default", { preview: false });
    case "text":
      return showText(subject, await targetOf(view.uri), action.node);
    case "convert": {
      const written = await convertForPaddle(server, log, await targetOf(view.uri), action.target);
      return written && open(written);
    }
    case "shapes": {
      const shape = subject.summary && (await askForShapes(subject.summary));
      return shape && edit(subject, "Set Input Shapes", "shaped", { shape });
    }
    case "prune":
      return edit(subject, "Prune", "pruned", { prune: true });
    case "simplify":
      return edit(subject, "Simplify", "simplified", { simplify: true });
    case "addOutput":
      return edit(subject, "Add an Output", "probed", { add_outputs: [[null, action.value]] });
    case "endHere":
      return edit(subject, "Cut the Model", "cut", { outputs: [[null, action.value]] });
    case "startHere": {
      const name = await vscode.window.showInputBox({ title: "Cut the Model", prompt: "The new input's name", value: "features" });
      return name && edit(subject, "Cut the Model", "cut", { inputs: [[name, action.value]] });
    }
  }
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

/** A model in a folder of its own is called `inference.json`, so it opens in the view. */
async function newFolder(model: vscode.Uri, ending: string): Promise<vscode.Uri> {
  for (let count = 1; ; count++) {
    const named = sibling(model, `-${ending}${count > 1 ? `-${count}` : ""}`);
    // With a dot, the name would be taken for a file's.
    const folder = vscode.Uri.joinPath(named, "..", nameOf(named).replaceAll(".", "_"));
    if (!(await exists(folder))) return folder;
  }
}

/** `edits` are named as in `pirls.edit`. */
async function edit({ view, log }: Subject, title: string, ending: string, edits: object): Promise<void> {
  const defaultUri = await newFolder(view.uri, ending);
  const output = await vscode.window.showSaveDialog({ title: `${title}: name a new folder, or a .json file`, defaultUri });
  if (!output) return;
  try {
    const stemOf = (uri: vscode.Uri) => uri.path.replace(/\.\w+$/, "");
    if (stemOf(output) === stemOf(view.uri)) throw new Error("that would replace this model's weights. Choose another name.");
    const done = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () =>
      view.ask<Edited>("Edit", { output: output.toString(), edits }),
    );
    if (!done) throw new Error('"PIR: Show Log" says why.');
    log.appendLine(done.report);
    const { before, after } = done.ops;
    const size = `${after.toLocaleString("en")} ops, ${after === before ? "as before" : `from ${before.toLocaleString("en")}`}`;
    void showOutcome(`Wrote ${vscode.workspace.asRelativePath(done.path)} (${size})`, done.warnings, log);
    await open(vscode.Uri.file(done.path));
  } catch (error) {
    const reasons = findingsOf(error).map(({ message }) => message);
    void showRefusal(`Nothing was written: ${reasons[0] ?? messageOf(error)}`, reasons, log);
  }
}

/** pirls does not read `.onnx` or `.pdmodel`, so those are shown in their folder. */
function open(uri: vscode.Uri): Thenable<unknown> {
  return /\.(json|pir)$/i.test(uri.path)
    ? vscode.commands.executeCommand("vscode.openWith", uri, MODEL_EDITOR, { preview: false })
    : vscode.commands.executeCommand("revealInExplorer", uri);
}
