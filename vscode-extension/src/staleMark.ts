// Marks a preview that is out of date, wherever it is scrolled to.
import * as vscode from "vscode";
import { PREVIEW_SCHEME } from "./documents";

/** Starts the first line of such a preview. The reason follows. */
export const STALE = "// Out of date: ";

export function markStalePreviews(): vscode.Disposable {
  const dimmed = vscode.window.createTextEditorDecorationType({ opacity: "0.4" });
  const status = vscode.window.createStatusBarItem("pirls.preview", vscode.StatusBarAlignment.Left);
  status.name = "PIR Preview";
  status.text = "$(warning) Preview is out of date";
  status.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
  const mark = () => {
    status.hide();
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      if (document.uri.scheme !== PREVIEW_SCHEME) continue;
      const isStale = document.lineAt(0).text.startsWith(STALE);
      editor.setDecorations(dimmed, isStale ? [new vscode.Range(1, 0, document.lineCount, 0)] : []);
      if (!isStale) continue;
      status.tooltip = document.lineAt(0).text.slice(STALE.length);
      status.show();
    }
  };
  return vscode.Disposable.from(
    dimmed,
    status,
    vscode.window.onDidChangeVisibleTextEditors(mark),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === PREVIEW_SCHEME && mark()),
  );
}
