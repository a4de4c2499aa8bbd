// PIR: Preview JSON.
import * as vscode from "vscode";
import { convert } from "./conversion";
import { nameOf, PREVIEW_SCHEME } from "./documents";
import { indent } from "./indent";
import { messageOf } from "./messages";
import type { Server } from "./server";

const PAUSE_MS = 300;

export class Preview implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly timers = new WeakMap<vscode.TextDocument, NodeJS.Timeout>();
  private readonly lastGood = new WeakMap<vscode.TextDocument, string>();

  constructor(private readonly server: Server) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, this),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.languageId !== "pir") return;
        clearTimeout(this.timers.get(document));
        // VS Code ignores this unless the preview is open.
        this.timers.set(document, setTimeout(() => this.changed.fire(previewOf(document.uri)), PAUSE_MS));
      }),
    );
  }

  async show(source: vscode.TextDocument): Promise<void> {
    if (source.languageId !== "pir") throw new Error(`${nameOf(source.uri)} is not PIR text.`);
    await vscode.window.showTextDocument(source, { preview: false });
    const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
    await vscode.window.showTextDocument(previewOf(source.uri), options);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const source = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri.query));
    try {
      const json = indent((await convert(this.server, source, "pirls.convertToJson")).text);
      this.lastGood.set(source, json);
      return json;
    } catch (error) {
      const earlier = this.lastGood.get(source);
      const reason = messageOf(error).replace(/\s+/g, " ");
      return earlier ? `// Out of date: ${reason}\n${earlier}` : `// ${reason}\n`;
    }
  }
}

function previewOf(source: vscode.Uri): vscode.Uri {
  return vscode.Uri.from({ scheme: PREVIEW_SCHEME, path: `/${nameOf(source)}.jsonc`, query: source.toString() });
}
