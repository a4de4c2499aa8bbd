// Moves through a log: along one op's history, or to a pass that changed the program.
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import type { PassDiff } from "./passDiff";
import type { Server } from "./server";

interface Place {
  name: string;
  range: lsp.Range;
}

interface Step {
  text: string;
  before: Place[];
  after: Place[];
}

type Direction = "earlier" | "later";

export async function goToOpIn(server: Server, direction: Direction): Promise<void> {
  const editor = activeLog();
  const client = await server.clientFor(editor.document);
  const cursor = client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
  const history = await client.sendRequest<Record<Direction, Step[]> | null>("pirls/opHistory", cursor);
  if (!history) throw new Error("Put the cursor on an op in a log.");
  const step = direction === "earlier" ? history.earlier.at(-1) : history.later.at(0);
  if (!step) return void vscode.window.showInformationMessage(`No ${direction} pass in the log touches this op.`);
  const places = direction === "earlier" ? step.before : step.after;
  // A notification would make links of what the log says.
  if (places.length === 0) {
    const news = direction === "earlier" ? "A pass added this op" : "A pass removes this op";
    return void vscode.window.showInformationMessage(`${news}. Its hover says which.`);
  }
  const items = places.map(({ name, range }) => ({ label: name, description: `line ${range.start.line + 1}`, range }));
  const chosen = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { title: step.text });
  if (!chosen) return;
  vscode.window.setStatusBarMessage(step.text, 10_000);
  reveal(editor, chosen.range);
}

export async function listPasses(server: Server, passDiff: PassDiff): Promise<void> {
  const editor = activeLog();
  const uri = editor.document.uri.toString();
  const client = await server.clientFor(editor.document);
  const params = { textDocument: { uri } };
  const passes = await client.sendRequest<(Place & { pass: number; ops: string })[] | null>("pirls/passes", params);
  if (!passes?.length) return void vscode.window.showInformationMessage("No pass in this file changed its program.");
  const items = passes.map((each) => ({ ...each, label: `${each.pass} ${each.name}`, description: `${each.ops} ops` }));
  const chosen = await vscode.window.showQuickPick(items, { title: "Passes that changed the program" });
  if (!chosen) return;
  reveal(editor, chosen.range);
  await passDiff.show({ uri, pass: chosen.pass });
}

function activeLog(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== "pir") throw new Error("Open a log as PIR first.");
  return editor;
}

function reveal(editor: vscode.TextEditor, { start }: lsp.Range): void {
  editor.selection = new vscode.Selection(start.line, start.character, start.line, start.character);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
