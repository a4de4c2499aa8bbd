// PIR: Show Graph.
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { isModel, nameOf } from "./documents";
import { emptyPage, graphPage } from "./graphPage";
import { messageOf } from "./messages";
import type { Server } from "./server";

const PAUSE_MS = 250;

interface Answer {
  dot: string;
  nodes: Record<string, lsp.Range>;
}

/** A neighbourhood, and the state of the document that it is true of. */
interface Drawing {
  document: vscode.TextDocument;
  version: number;
  column?: vscode.ViewColumn;
  dot: string;
  places: Map<string, vscode.Range>;
  page: string;
}

/** One panel, which follows the cursor in the document that it was last opened for. */
export class Graph {
  private panel?: vscode.WebviewPanel;
  private drawing?: Drawing;
  private timer?: NodeJS.Timeout;
  private requests = 0;

  constructor(
    private readonly server: Server,
    private readonly log: vscode.OutputChannel,
  ) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.followSoon(textEditor)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.followSoon(editorOf(document))),
    );
  }

  async show(document: vscode.TextDocument): Promise<void> {
    if (document.languageId !== "pir" && !isModel(document)) {
      throw new Error(`${nameOf(document.uri)} is not PIR. If it is a log, run "PIR: Open as PIR Log" first.`);
    }
    const editor = editorOf(document) ?? (await vscode.window.showTextDocument(document));
    this.requests++;
    const drawing = await this.draw(editor);
    if (!drawing.dot) throw new Error("Put the cursor on an op.");
    this.panel?.reveal(undefined, true);
    this.display((this.panel ??= this.openPanel()), drawing);
  }

  private openPanel(): vscode.WebviewPanel {
    const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel = vscode.window.createWebviewPanel("pirls.graph", "Graph", where, {
      enableScripts: true,
      enableForms: false,
      localResourceRoots: [],
    });
    panel.webview.onDidReceiveMessage((id: string) => this.goTo(id));
    panel.onDidDispose(() => (this.panel = this.drawing = undefined));
    return panel;
  }

  private async draw({ document, selection, viewColumn }: vscode.TextEditor): Promise<Drawing> {
    const client = await this.server.clientFor(document);
    const state = { document, version: document.version, column: viewColumn };
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.start);
    const answer = await client.sendRequest<Answer | null>("pirls/graph", params);
    if (!answer) return { ...state, dot: "", places: new Map(), page: emptyPage() };
    const places = Object.entries(answer.nodes).map(
      ([id, range]) => [id, client.protocol2CodeConverter.asRange(range)] as const,
    );
    const centre = places.filter(([, { start }]) => start.line <= selection.start.line).at(-1)?.[0];
    return { ...state, dot: answer.dot, places: new Map(places), page: await graphPage(answer.dot, centre) };
  }

  private display(panel: vscode.WebviewPanel, drawing: Drawing): void {
    panel.title = `Graph of ${nameOf(drawing.document.uri)}`;
    if (drawing.dot !== this.drawing?.dot) panel.webview.html = drawing.page;
    this.drawing = drawing;
  }

  private followSoon(editor: vscode.TextEditor | undefined): void {
    if (!editor || editor.document.uri.toString() !== this.drawing?.document.uri.toString()) return;
    clearTimeout(this.timer);
    const follow = () => this.follow(editor).catch((error) => this.log.appendLine(`Graph: ${messageOf(error)}`));
    this.timer = setTimeout(() => void follow(), PAUSE_MS);
  }

  private async follow(editor: vscode.TextEditor): Promise<void> {
    const request = ++this.requests;
    const drawing = await this.draw(editor);
    if (!this.panel || request !== this.requests) return;
    // Between ops the last picture stays, as long as its lines are still right.
    if (drawing.dot || drawing.version !== this.drawing?.version) this.display(this.panel, drawing);
  }

  private async goTo(id: string): Promise<void> {
    const start = this.drawing?.places.get(id)?.start;
    if (!this.drawing || !start) return;
    const options = { viewColumn: this.drawing.column, selection: new vscode.Range(start, start) };
    await vscode.window.showTextDocument(this.drawing.document.uri, options);
  }
}

function editorOf(document: vscode.TextDocument): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find((editor) => editor?.document === document);
}
