// Marks a model's text that is a draft, or older than its model: on its tab and in the status bar.
import * as vscode from "vscode";
import { exists, nameOf, originOf } from "./documents";
import { changeOfModel, draftOf, onDidChangeDraft } from "./drafts";
import { showFailure } from "./messages";

const DISCARD = "pirls.discardDraft";

export function markDrafts(): vscode.Disposable {
  const { window } = vscode;
  const status = window.createStatusBarItem("pirls.draft", vscode.StatusBarAlignment.Left);
  status.name = "PIR Draft";
  status.tooltip = "Discard this text, and show the model as it is on disk";
  let latest = 0;
  const update = async () => {
    const [turn, text] = [++latest, window.activeTextEditor?.document.uri];
    const mark = text && (await markOf(text));
    if (turn !== latest) return;
    if (!mark) return status.hide();
    status.text = `$(${mark.color ? "warning" : "edit"}) ${mark.tooltip}`;
    status.backgroundColor = mark.color && new vscode.ThemeColor("statusBarItem.warningBackground");
    status.command = { title: "Discard Draft", command: DISCARD, arguments: [text] };
    status.show();
  };
  void update();
  return vscode.Disposable.from(
    status,
    window.registerFileDecorationProvider({ onDidChangeFileDecorations: onDidChangeDraft, provideFileDecoration: markOf }),
    window.onDidChangeActiveTextEditor(update),
    onDidChangeDraft(update),
    vscode.commands.registerCommand(DISCARD, (text: vscode.Uri) => discard(text).catch(showFailure)),
  );
}

async function markOf(text: vscode.Uri): Promise<vscode.FileDecoration | undefined> {
  const model = originOf(text);
  if (!model) return undefined;
  const change = await changeOfModel(text);
  if (change) return new vscode.FileDecoration("!", change, new vscode.ThemeColor("list.warningForeground"));
  return (await exists(draftOf(text))) ? new vscode.FileDecoration("✎", `Draft of ${nameOf(model)}`) : undefined;
}

async function discard(text: vscode.Uri): Promise<void> {
  const question = `Discard your edits to ${nameOf(text)}, and show the model as it is on disk?`;
  if (!(await vscode.window.showWarningMessage(question, { modal: true }, "Discard Draft"))) return;
  await vscode.workspace.fs.delete(text);
  await vscode.window.showTextDocument(text);
  await vscode.commands.executeCommand("workbench.action.files.revert");
}
