// Opens model views: in the place of a model's JSON, and beside a text for Show Graph.
import * as vscode from "vscode";
import { graphed, isModel, isOtherJson, MODEL_EDITOR, nameOf } from "../documents";
import { type Host, ModelView } from "./modelView";
import type { Place } from "./protocol";

const PANEL = "pirls.graph";

export class Views implements vscode.CustomReadonlyEditorProvider, vscode.WebviewPanelSerializer {
  /** Panels are no editors of the text, so that closing one never asks to save it. */
  private readonly panels = new Map<string, ModelView>();

  constructor(private readonly host: Host) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.window.registerCustomEditorProvider(MODEL_EDITOR, this, { supportsMultipleEditorsPerDocument: true }),
      vscode.window.registerWebviewPanelSerializer(PANEL, this),
      vscode.languages.registerCodeLensProvider({ language: "json", scheme: "file" }, { provideCodeLenses: linkToView }),
    );
  }

  /** It is no text document, since VS Code has none for a file that is binary or large. */
  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose: () => undefined };
  }

  resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
    if (isOtherJson(uri)) void openAsJson(uri, panel);
    else new ModelView(this.host, panel, uri);
  }

  deserializeWebviewPanel(panel: vscode.WebviewPanel, state?: { place?: Place }): Promise<void> {
    if (state?.place) this.keep(new ModelView(this.host, panel, vscode.Uri.parse(state.place.uri), state.place.program));
    else panel.dispose();
    return Promise.resolve();
  }

  async showGraph(document: vscode.TextDocument): Promise<void> {
    const { uri } = document;
    if (document.languageId !== "pir" && !isModel(document)) {
      throw new Error(`${nameOf(uri)} is not PIR. If it is a log, run "PIR: Open as PIR Log" first.`);
    }
    if (!vscode.window.visibleTextEditors.some((editor) => editor.document === document)) {
      return vscode.commands.executeCommand("vscode.openWith", uri, MODEL_EDITOR);
    }
    const open = this.panels.get(uri.toString());
    if (open) {
      open.panel.reveal(undefined, true);
      return open.follow();
    }
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel = vscode.window.createWebviewPanel(PANEL, `Graph of ${nameOf(uri)}`, beside);
    this.keep(new ModelView(this.host, panel, uri, 0, true));
  }

  private keep(view: ModelView): void {
    this.panels.set(view.uri.toString(), view);
    graphed.set(view.panel, view.uri);
    view.panel.onDidDispose(() => {
      this.panels.delete(view.uri.toString());
      graphed.delete(view.panel);
    });
  }
}

/** VS Code chooses an editor by name alone, so a model of any other name opens as JSON. */
function linkToView(document: vscode.TextDocument): vscode.CodeLens[] {
  const open = { title: "Open in the model view", command: "vscode.openWith", arguments: [document.uri, MODEL_EDITOR] };
  return isModel(document) ? [new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), open)] : [];
}

async function openAsJson(uri: vscode.Uri, panel: vscode.WebviewPanel): Promise<void> {
  await vscode.window.showTextDocument(uri, { viewColumn: panel.viewColumn });
  panel.dispose();
}
