// VS Code draws only the start of a long line, so a jump to a problem in a model goes on to the op in its text.
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { isModel } from "./documents";
import { showFailure } from "./messages";
import { openAsText } from "./openAsText";
import type { Server } from "./server";

const DRAWN = 10_000;
const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;

export function followJumps(server: Server, log: vscode.OutputChannel): vscode.Disposable {
  let isFollowing = false; // a failure to open the text moves the cursor too
  const follow = async (editor: vscode.TextEditor | undefined) => {
    if (isFollowing || !editor || !isOnUndrawnProblem(editor)) return;
    isFollowing = true;
    await showInText(server, log, editor).catch((error: unknown) => void showFailure(error, "Cannot open as text: "));
    isFollowing = false;
  };
  // VS Code has no event for a jump to a problem. It shows as a cursor that a command has put there.
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.window.onDidChangeTextEditorSelection(
      ({ textEditor, kind }) => kind !== Keyboard && kind !== Mouse && follow(textEditor),
    ),
  );
}

function isOnUndrawnProblem({ document, selection: { start } }: vscode.TextEditor): boolean {
  if (document.lineAt(start).text.length <= DRAWN || !isModel(document)) return false;
  const problems = vscode.languages.getDiagnostics(document.uri);
  return problems.some(({ source, range }) => source === "pirls" && range.start.isEqual(start));
}

async function showInText(server: Server, log: vscode.OutputChannel, editor: vscode.TextEditor): Promise<void> {
  const { document, selection } = editor;
  const client = await server.clientFor(document);
  const place = client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.start);
  const op = await client.sendRequest<object | null>("pirls/opAt", place);
  if (!op) return;
  // Or coming back to the JSON would count as another jump.
  editor.selection = new vscode.Selection(0, 0, 0, 0);
  await showOpInText(server, log, document, op);
}

/** `op` is what `pirls/opAt` gives. */
export async function showOpInText(server: Server, log: vscode.OutputChannel, model: vscode.TextDocument, op: object) {
  const client = await server.clientFor(model);
  const { document: text } = await openAsText(server, log, model);
  const params = { textDocument: { uri: text.uri.toString() }, ...op };
  const range = await client.sendRequest<lsp.Range | null>("pirls/opRange", params);
  if (range) await vscode.window.showTextDocument(text, { selection: client.protocol2CodeConverter.asRange(range) });
}
