// What the model view's buttons do. Each edit writes a new model, and opens it.
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { findingsOf } from "../conversion";
import { convertForPaddle } from "../convertForPaddle";
import { MODEL_EDITOR, nameOf } from "../documents";
import { sibling } from "../export";
import { showOpInText } from "../jumps";
import { messageOf, showOutcome, showRefusal } from "../messages";
import { openAsText } from "../openAsText";
import type { Host, ModelView } from "./modelView";
import type { Action, Edited, Port } from "./protocol";

const MOST_QUESTIONS = 4; // a training program has many static inputs, such as its optimizer's

interface Subject extends Host {
  view: ModelView;
  inputs: Port[];
}

export async function act(subject: Subject, action: Action): Promise<unknown> {
  const { server, log, view } = subject;
  const document = await vscode.workspace.openTextDocument(view.uri);
  switch (action.name) {
    case "json":
      return vscode.window.showTextDocument(document, { preview: false });
    case "text":
      return showText(subject, document, action.node);
    case "convert": {
      const written = await convertForPaddle(server, log, document, action.target);
      return written && open(written);
    }
    case "shapes": {
      const shape = await askForShapes(subject.inputs);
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

async function askForShapes(inputs: Port[]): Promise<[string, number[]][] | undefined> {
  const shapes: [string, number[]][] = [];
  const shaped = inputs.filter(({ shape }) => shape?.length);
  const dynamic = shaped.filter(({ shape }) => shape?.includes(-1));
  const tensors = shaped.length > MOST_QUESTIONS && dynamic.length ? dynamic : shaped;
  if (tensors.length === 0) throw new Error("The model has no input with dims.");
  for (const [index, { name, shape }] of tensors.entries()) {
    const dimsIn = (text: string) => text.replace(/[[\]]/g, "").replaceAll("?", "-1").split(/[\s,x×]+/).filter(Boolean);
    const isShape = (dims: string[]) => dims.length === shape?.length && dims.every((dim) => /^(-1|[1-9]\d{0,14})$/.test(dim));
    const answer = await vscode.window.showInputBox({
      title: `Shape of ${name} (${index + 1} of ${tensors.length})`,
      prompt: "-1 or ? leaves a dim dynamic",
      value: shape?.join(", "),
      validateInput: (text) => (isShape(dimsIn(text)) ? undefined : `Give ${shape?.length} sizes from 1 up, with commas between them.`),
    });
    if (answer === undefined) return;
    shapes.push([name, dimsIn(answer).map(Number)]);
  }
  return shapes;
}

/** `edits` are named as in `pirls.edit`. */
async function edit({ view, log }: Subject, title: string, ending: string, edits: object): Promise<void> {
  const defaultUri = sibling(view.uri, `-${ending}.json`);
  const output = await vscode.window.showSaveDialog({ title, defaultUri, filters: { JSON: ["json"] } });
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
    void showOutcome(`Wrote ${nameOf(vscode.Uri.file(done.path))} (${size})`, done.warnings, log);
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
