// Dims bookkeeping attributes. A token's colour is up to the theme, but a decoration can fade any colour.
import * as vscode from "vscode";
import { bookkeepingIn } from "./bookkeeping";

const LINES_AHEAD = 100; // so that lines are dim before they scroll into view
const COLUMNS_DRAWN = 10_000;

export function dimBookkeeping(): vscode.Disposable {
  const dim = vscode.window.createTextEditorDecorationType({
    opacity: "0.4",
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  const update = (editor: vscode.TextEditor) =>
    editor.setDecorations(dim, editor.document.languageId === "pir" ? rangesNearView(editor) : []);
  const updateEditorsOf = (document: vscode.TextDocument) =>
    vscode.window.visibleTextEditors.filter((editor) => editor.document === document).forEach(update);
  vscode.window.visibleTextEditors.forEach(update);
  return vscode.Disposable.from(
    dim,
    vscode.window.onDidChangeVisibleTextEditors((editors) => editors.forEach(update)),
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => update(textEditor)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => updateEditorsOf(document)),
    vscode.workspace.onDidOpenTextDocument(updateEditorsOf), // also when its language changes
  );
}

function rangesNearView({ document, visibleRanges }: vscode.TextEditor): vscode.Range[] {
  const lines = new Set<number>();
  for (const { start, end } of visibleRanges) {
    const last = Math.min(end.line + LINES_AHEAD, document.lineCount - 1);
    for (let line = Math.max(start.line - LINES_AHEAD, 0); line <= last; line++) lines.add(line);
  }
  return [...lines].flatMap((line) =>
    bookkeepingIn(document.lineAt(line).text.slice(0, COLUMNS_DRAWN)).map(
      ([start, end]) => new vscode.Range(line, start, line, end),
    ),
  );
}
