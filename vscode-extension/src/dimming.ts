// Dims bookkeeping attributes. A token's colour is up to the theme, but a decoration can fade any colour.
import * as vscode from "vscode";
import { bookkeepingIn } from "./bookkeeping";
import type { Server } from "./server";

const LINES_AHEAD = 100; // so that lines are dim before they scroll into view
const COLUMNS_DRAWN = 10_000;

export function dimBookkeeping(server: Server): vscode.Disposable {
  const dim = vscode.window.createTextEditorDecorationType({
    opacity: "0.4",
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  let names: string[] | undefined;
  const mark = async (editor: vscode.TextEditor) => {
    const { document } = editor;
    if (document.languageId !== "pir") return editor.setDecorations(dim, []);
    const textDocument = { uri: document.uri.toString() };
    names ??= (await (await server.clientFor(document)).sendRequest<string[] | null>("pirls/bookkeeping", { textDocument })) ?? undefined;
    if (names) editor.setDecorations(dim, rangesNearView(editor, names));
  };
  // A server that fails is reported where it is started.
  const update = (editor: vscode.TextEditor) => void mark(editor).catch(() => undefined);
  const updateEditorsOf = (document: vscode.TextDocument) =>
    vscode.window.visibleTextEditors.filter((editor) => editor.document === document).forEach(update);
  vscode.window.visibleTextEditors.forEach(update);
  return vscode.Disposable.from(
    dim,
    server.onDidChange(() => names ?? vscode.window.visibleTextEditors.forEach(update)),
    vscode.window.onDidChangeVisibleTextEditors((editors) => editors.forEach(update)),
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => update(textEditor)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => updateEditorsOf(document)),
    vscode.workspace.onDidOpenTextDocument(updateEditorsOf), // also when its language changes
  );
}

function rangesNearView({ document, visibleRanges }: vscode.TextEditor, names: string[]): vscode.Range[] {
  const lines = new Set<number>();
  for (const { start, end } of visibleRanges) {
    const last = Math.min(end.line + LINES_AHEAD, document.lineCount - 1);
    for (let line = Math.max(start.line - LINES_AHEAD, 0); line <= last; line++) lines.add(line);
  }
  return [...lines].flatMap((line) =>
    bookkeepingIn(document.lineAt(line).text.slice(0, COLUMNS_DRAWN), names).map(
      ([start, end]) => new vscode.Range(line, start, line, end),
    ),
  );
}
