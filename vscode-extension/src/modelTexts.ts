// The file system of texts opened from models. Saving one keeps a draft: only Export writes a model.
import { createHash } from "node:crypto";
import * as vscode from "vscode";
import { convert } from "./conversion";
import { exists, nameOf } from "./documents";
import { messageOf, showWarning } from "./messages";
import { offerToWriteFile, onDisk, originOf, TEXT_SCHEME, textOf } from "./openAsText";
import type { Server } from "./server";
import { closeTabs, uriOf } from "./tabs";

const { fs } = vscode.workspace;

/** Save As stays within a scheme, so any path that is not a model's text stands for the file on disk. */
export class ModelTexts implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  /** When each text that was read last changed, by path. */
  private readonly times = new Map<string, number>();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(TEXT_SCHEME, this, { isCaseSensitive: process.platform === "linux" }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.follow(document.uri)),
      vscode.workspace.onWillSaveTextDocument(({ document, reason }) => {
        if (reason === vscode.TextDocumentSaveReason.Manual) void offerToWriteFile(document);
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ opened }) => opened.forEach((tab) => void this.handOver(tab))),
    );
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    if (!(await this.isText(uri))) return fs.stat(onDisk(uri));
    return { type: vscode.FileType.File, ctime: 0, mtime: this.times.get(uri.path) ?? 0, size: 0 };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const model = originOf(uri);
    if (!model || !(await this.isText(uri))) return fs.readFile(onDisk(uri));
    const isShown = this.times.has(uri.path);
    if (!isShown) this.watchModel(model, uri);
    if (await exists(this.draftOf(uri))) return fs.readFile(this.draftOf(uri));
    try {
      return await this.printed(model);
    } catch (error) {
      // VS Code would keep the earlier text without a word.
      if (isShown) void showWarning(`${nameOf(uri)} no longer shows ${nameOf(model)}: ${messageOf(error)}`);
      throw error;
    }
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const model = originOf(uri);
    if (!model || !(await this.isText(uri))) return fs.writeFile(onDisk(uri), content);
    // A draft without edits would only stop the text from following its model.
    const printed = await this.printed(model).catch(() => undefined);
    if (printed?.equals(content)) return this.dropDraft(uri);
    await fs.writeFile(this.draftOf(uri), content);
    vscode.window.setStatusBarMessage('Draft saved. "PIR: Export to JSON" writes the model.', 10_000);
  }

  /** Drops a text's draft, so that it shows the model again. */
  async delete(uri: vscode.Uri): Promise<void> {
    await this.dropDraft(uri);
    this.touch(uri);
  }

  readDirectory(uri: vscode.Uri): Thenable<[string, vscode.FileType][]> {
    return fs.readDirectory(onDisk(uri));
  }

  createDirectory(uri: vscode.Uri): Thenable<void> {
    return fs.createDirectory(onDisk(uri));
  }

  rename(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  /** A text is watched from its first reading on, whether or not VS Code asks. */
  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  /** After Save As, the file's own tab takes over. */
  private async handOver(tab: vscode.Tab): Promise<void> {
    const uri = uriOf(tab);
    if (uri?.scheme !== TEXT_SCHEME || (await this.isText(uri)) || !(await exists(onDisk(uri)))) return;
    await vscode.window.showTextDocument(onDisk(uri), { viewColumn: tab.group.viewColumn, preview: false });
    await closeTabs(uri);
  }

  private async isText(uri: vscode.Uri): Promise<boolean> {
    const model = originOf(uri);
    return !!model && (this.times.has(uri.path) || (await exists(model)) || exists(this.draftOf(uri)));
  }

  private async printed(model: vscode.Uri): Promise<Buffer> {
    const document = await vscode.workspace.openTextDocument(model);
    return Buffer.from((await convert(this.server, document, "pirls.convertToText")).text);
  }

  private async dropDraft(uri: vscode.Uri): Promise<void> {
    if (await exists(this.draftOf(uri))) await fs.delete(this.draftOf(uri));
  }

  private draftOf(uri: vscode.Uri): vscode.Uri {
    const name = createHash("sha256").update(uri.fsPath).digest("hex");
    return vscode.Uri.joinPath(this.context.globalStorageUri, "drafts", `${name}.pir`);
  }

  private watchModel(model: vscode.Uri, text: vscode.Uri): void {
    this.times.set(text.path, 0);
    const folder = vscode.Uri.joinPath(model, "..");
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, "*.json"));
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) {
      event((uri) => uri.fsPath === model.fsPath && this.touch(text));
    }
    this.context.subscriptions.push(watcher);
  }

  private follow(edited: vscode.Uri): void {
    if (edited.scheme === "file" && edited.path.endsWith(".json")) this.touch(textOf(edited));
  }

  private touch(uri: vscode.Uri): void {
    if (!this.times.has(uri.path)) return;
    this.times.set(uri.path, Date.now());
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }
}
