// One open model view: it keeps its page up to date with the document, and with the cursor in it.
import { createHash } from "node:crypto";
import { unwatchFile, watchFile } from "node:fs";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { ifOpen, isJsonFile, nameOf } from "../documents";
import { messageOf, showFailure } from "../messages";
import { stampOf } from "../modelFiles";
import type { Server } from "../server";
import { act, refusalsIn } from "./actions";
import { loadPage } from "./html";
import type { Details, Edited, EditRequest, FromPage, Graph, Mark, Overview, ToPage, Verdict } from "./protocol";

const PAUSE_MS = 200;
const WATCHING_MS = 1000;

export interface Host {
  server: Server;
  log: vscode.OutputChannel;
  extension: vscode.Uri;
}

export class ModelView {
  private drawn?: string; // the version and the program that the page has
  private overview?: Overview;
  private selected?: string;
  private isLoading = false; // the page waits for its first picture
  private timer?: NodeJS.Timeout;
  private work = Promise.resolve();
  private trials = Promise.resolve();
  private lastTried?: EditRequest;
  private isDisposed = false;

  /** With `followsCursor`, the first picture is centred on the cursor. */
  constructor(
    private readonly host: Host,
    readonly panel: vscode.WebviewPanel,
    readonly uri: vscode.Uri,
    private program = 0,
    private followsCursor = false,
  ) {
    const { window, workspace } = vscode;
    const isOwn = (other?: vscode.Uri) => other?.toString() === uri.toString();
    const listeners = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message)),
      // A page can be ready before the extension hears that it is visible.
      panel.onDidChangeViewState(() => this.isLoading && this.refresh()),
      host.server.onDidChange((checked) => (!checked || isOwn(checked)) && this.refreshSoon()),
      workspace.onDidChangeTextDocument(({ document }) => isOwn(document.uri) && this.refreshSoon()),
      window.onDidChangeTextEditorSelection(({ textEditor }) => {
        // The view moves the cursor too, while it has the focus.
        if (isOwn(textEditor.document.uri) && !panel.active) this.follow();
      }),
    );
    // The server has no word of a file that it never had, or of a text that is deleted.
    const onDisk = () => this.refreshSoon();
    if (uri.scheme === "file") watchFile(uri.fsPath, { interval: WATCHING_MS, persistent: false }, onDisk);
    panel.onDidDispose(() => {
      if (uri.scheme === "file") unwatchFile(uri.fsPath, onDisk);
      this.isDisposed = true;
      listeners.dispose();
      clearTimeout(this.timer);
      void this.work.then(() => host.server.release(uri));
    });
    loadPage(panel.webview, host.extension, /\.json$/i.test(uri.path));
  }

  follow(): void {
    this.followsCursor = true;
    this.refreshSoon();
  }

  /** Asks the server about this view's program. */
  async ask<T>(method: string, params: object = {}): Promise<T | null> {
    const client = await this.host.server.clientAt(this.uri);
    const about = { textDocument: { uri: this.uri.toString() }, program: this.program };
    return client.sendRequest<T | null>(`pirls/view${method}`, { ...about, ...params });
  }

  private receive(message: FromPage): void {
    if (message.kind === "ready") {
      this.drawn = this.overview = this.selected = undefined;
      this.isLoading = true;
      this.refresh();
    } else if (message.kind === "try") {
      const request = (this.lastTried = message.request);
      this.trials = this.trials.then(() => (request === this.lastTried ? this.tryEdit(request) : undefined));
    } else if (message.kind === "select") {
      this.select(message.node, message.isByUser).catch((error: unknown) => this.fail(error));
    } else {
      const subject = { ...this.host, view: this, summary: this.overview?.summary };
      act(subject, message.action).catch((error: unknown) => void showFailure(error));
    }
  }

  private refreshSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.refresh(), PAUSE_MS);
  }

  /** One at a time, so that an older answer never follows a newer one. */
  private refresh(): void {
    this.work = this.work.then(() => this.update()).catch((error: unknown) => this.fail(error));
  }

  private async update(): Promise<void> {
    if (this.isDisposed || !this.panel.visible) return; // a page that is shown again starts anew
    this.isLoading = false;
    const place = () => ({ uri: this.uri.toString(), program: this.program });
    const version = await this.version();
    if (version === undefined) {
      this.post({ kind: "graph", graph: null, place: place() });
      throw new Error(`${nameOf(this.uri)} no longer exists.`);
    }
    const reveal = await this.nodeAtCursor();
    const state = `${version} ${this.program}`;
    const isNew = state !== this.drawn;
    if (isNew) {
      this.post({ kind: "graph", ...(await this.graph()), place: place(), reveal });
    } else if (reveal) {
      if (reveal !== this.selected) this.post({ kind: "reveal", node: reveal });
      if (this.overview) return;
    }
    const overview = await this.ask<Overview>("Overview");
    if (!overview) throw new Error(`${nameOf(this.uri)} is JSON, but not a PIR program.`);
    this.post({ kind: "overview", overview: (this.overview = overview), name: nameOf(this.uri) });
    this.drawn = state;
    if (!isNew && this.selected) await this.select(this.selected, false); // whose weights may have changed
    if (!overview.summary || overview.dump) return;
    void this.findSuspects(overview);
    if (isNew) void this.judgeTargets(state);
  }

  /** While the digest is the same, each label means the same value. */
  async graph(): Promise<{ graph: Graph | null; digest: string }> {
    const graph = await this.ask<Graph>("Graph");
    return { graph, digest: createHash("sha1").update(JSON.stringify(graph)).digest("hex") };
  }

  /** Of the unsaved text, or else of the file. Undefined if there is neither. */
  private async version(): Promise<string | undefined> {
    const open = ifOpen(this.uri);
    if (isJsonFile(this.uri) && !open?.isDirty) return stampOf(this.uri);
    if (this.uri.scheme === "file" && !open?.isDirty && !stampOf(this.uri)) return undefined;
    return String((await vscode.workspace.openTextDocument(this.uri)).version);
  }

  /** It takes longest, so nothing waits for it. */
  private async judgeTargets(state: string): Promise<void> {
    const targets = await this.ask<Verdict[]>("Targets").catch((error: unknown) => this.fail(error));
    if (targets && state === this.drawn) this.post({ kind: "targets", targets });
  }

  /** It reads all the weights, so nothing waits for it either. */
  private async findSuspects(overview: Overview): Promise<void> {
    const suspects = await this.ask<Mark[]>("Suspects").catch((error: unknown) => this.fail(error));
    if (suspects && overview === this.overview) this.post({ kind: "suspects", suspects });
  }

  private async tryEdit(request: EditRequest): Promise<void> {
    const trial = await this.ask<Edited>("Edit", request).then(
      (edited) => (edited ? { edited } : { refusals: ['"PIR: Show Log" says why.'] }),
      (error: unknown) => ({ refusals: refusalsIn(error) }),
    );
    this.post({ kind: "tried", request, trial });
  }

  private async nodeAtCursor(): Promise<string | undefined> {
    const editor = this.followsCursor ? this.editor() : undefined;
    this.followsCursor = false;
    if (!editor) return;
    const { line, character } = editor.selection.start;
    const found = await this.ask<{ program: number; node: string | null }>("NodeAt", { position: { line, character } });
    this.program = found?.program ?? this.program;
    return found?.node ?? undefined;
  }

  private async select(node: string, isByUser: boolean): Promise<void> {
    this.selected = node;
    const details = await this.ask<Details & { range: lsp.Range }>("Details", { node });
    if (!details || node !== this.selected) return;
    this.post({ kind: "details", node, details });
    const editor = this.editor();
    if (!isByUser || editor?.document.languageId !== "pir") return;
    // The focus stays in the view, or the next key would land in the model.
    const start = new vscode.Position(details.range.start.line, details.range.start.character);
    editor.selection = new vscode.Selection(start, start);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  editor(): vscode.TextEditor | undefined {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    return [activeTextEditor, ...visibleTextEditors].find((each) => each?.document.uri.toString() === this.uri.toString());
  }

  private fail(error: unknown): undefined {
    // The edit that outdated the request brings another refresh.
    if (error instanceof lsp.ResponseError && error.code === lsp.LSPErrorCodes.ContentModified) return;
    this.drawn = this.overview = undefined;
    this.post({ kind: "failure", message: messageOf(error) });
  }

  post(message: ToPage): void {
    if (!this.isDisposed) void this.panel.webview.postMessage(message);
  }
}
